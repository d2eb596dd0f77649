"""One function for each table of docs/benchmarks.md. Each takes a `Bench` and returns `Findings`."""
