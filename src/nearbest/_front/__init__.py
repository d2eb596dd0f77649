"""The public functions. Wiring only."""
