"""Write an output file: whole, or not at all."""

import os
import secrets
import shutil
from pathlib import Path

import typer

from nearbest._problem.errors import NearbestError


def write(name: str | Path, text: str) -> None:
    """Replace a file's text, or leave the file as it was. The name `-` means standard output."""
    data, path = text.encode(errors="backslashreplace"), Path(name)
    if str(name) == "-":
        typer.echo(data, nl=False)
        return
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise NearbestError(f"{name} could not be written, and is unchanged: {error.strerror}.") from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".nearbest-{secrets.token_hex(8)}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
