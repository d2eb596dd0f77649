"""Certificates: what the evidence rules out, given the shape of the means."""
