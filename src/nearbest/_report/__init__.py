"""A study or a log as one web page."""
