"""What to try next. All of it is heuristic: it may cost trials, but cannot grant a certificate."""
