"""The algorithms of Szögi and of Mannor and Tsitsiklis. docs/papers.md gives each departure from print."""
