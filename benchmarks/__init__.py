"""Measurements of nearbest. `python -m benchmarks --help` lists the main ones."""
