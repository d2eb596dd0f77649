# For GitHub Actions. Copy this to .github/workflows/ and gate.sh to ci/, and set BUILD and BENCH.
name: Performance
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: pipx install nearbest
      - run: sh ci/gate.sh "origin/$GITHUB_BASE_REF" HEAD
        env:
          BUILD: make bench
          BENCH: ./bench
