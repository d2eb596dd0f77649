"""What each picture shows, apart from how it is drawn: `svg` and `plot` draw a `Chart`."""
