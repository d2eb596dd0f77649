"""nearbest inside other tools. Each module needs its own extra."""
