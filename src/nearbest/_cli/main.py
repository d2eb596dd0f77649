"""The `nearbest` program: its commands, and how errors become exit statuses."""

import typer

app = typer.Typer(no_args_is_help=True)


def main() -> None:
    app()
