"""The verdict on results that are already in hand."""
