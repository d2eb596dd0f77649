"""Confidence sets for a whole curve of means."""
