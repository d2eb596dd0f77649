"""`python -m nearbest` is the `nearbest` program."""

from nearbest._cli.main import main

main()
