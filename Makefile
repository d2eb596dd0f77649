PYTHON ?= python3
BIN := .venv/bin

# The matrices are small: threads in the linear algebra only get in each other's way.
export OPENBLAS_NUM_THREADS := 1

.PHONY: test

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n 2

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
