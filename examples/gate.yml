# For GitHub Actions. Copy this to .github/workflows/ and gate.sh to ci/, and set BUILD and BENCH.
# NEARBEST_REPOSITORY is the address of a clone of nearbest.
name: Performance
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: pipx install "git+${{ vars.NEARBEST_REPOSITORY }}"
      - run: sh ci/gate.sh "origin/$GITHUB_BASE_REF" HEAD
        env:
          BUILD: make bench
          BENCH: ./bench
