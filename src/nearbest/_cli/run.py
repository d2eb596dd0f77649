"""`nearbest run`."""


def run() -> None:
    """Find the fastest command, or the best setting of a command's knob."""
    raise NotImplementedError
