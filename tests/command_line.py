"""Call the command line in this process."""

import json
import shlex
from functools import cache
from unittest.mock import patch

import pytest
import typer
from typer.testing import CliRunner

from nearbest._cli.main import app

_built = cache(typer.main.get_command)  # building every command's flags takes longer than most tests


def nearbest(line, text=None, status=None, **more):
    """Run a line, or a list of words, with `text` as its input. Check the exit status if one is given."""
    with patch("typer.testing._get_command", _built):
        words = shlex.split(line) if isinstance(line, str) else line
        ran = CliRunner().invoke(app, words, input=text, catch_exceptions=False, **more)
    assert status in (None, ran.exit_code), ran.output
    return ran


def answer(ran):
    return json.loads(ran.stdout, parse_constant=pytest.fail)
