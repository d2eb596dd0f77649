"""Evidence from outcomes. Everything here maximizes."""
