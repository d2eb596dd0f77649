"""Results for the eye: the live display, charts and the HTML report."""
