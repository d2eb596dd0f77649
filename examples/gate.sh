#!/bin/sh
# A CI job: fail if HEAD is slower than BASE. Run it in a repository, as: gate.sh BASE HEAD [FLAGS]
# BUILD and BENCH are the commands that build and run the benchmark.
set -eu
base=$(git rev-parse --verify "$1^{commit}")
head=$(git rev-parse --verify "$2^{commit}")
shift 2
builds=$(mktemp -d)
trap 'rm -rf "$builds"' EXIT

build() {
    mkdir "$builds/$1"
    git archive "$2" | tar -x -C "$builds/$1"
    (cd "$builds/$1" && sh -c "${BUILD:-make}")
}
build base "$base"
build head "$head"

# The exit status is 5 if head is slower, 0 if it is the same or faster, and 3 if the time ran out first.
nearbest compare --name base "cd '$builds/base' && ${BENCH:-./bench}" \
                 --name head "cd '$builds/head' && ${BENCH:-./bench}" \
    --within 5% --max-time 5m --markdown "${GITHUB_STEP_SUMMARY:-summary.md}" "$@"
