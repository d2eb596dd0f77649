#!/bin/sh
# Run the tests with every dependency at the lowest version that pyproject.toml allows.
set -eu
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${PYTHON:-python3}" -m venv "$scratch"
"$scratch/bin/python" - > "$scratch/lowest.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
for requirements in (project["dependencies"], *project["optional-dependencies"].values()):
    print(*(line.replace(">=", "==") for line in requirements if ">=" in line), sep="\n")
PYTHON
"$scratch/bin/pip" install --quiet --disable-pip-version-check --requirement "$scratch/lowest.txt" '.[dev]'
"$scratch/bin/pytest" -q "$@"
