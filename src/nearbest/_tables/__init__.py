"""From a file or a frame to tidy records, for `certify` and `tell`. No statistics."""
