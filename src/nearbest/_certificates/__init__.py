"""One file for each question: the claims that it needs, and which of them hold."""
