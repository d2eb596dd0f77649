"""Put values into a command. Only `{name}` with a known name is replaced, and a value is always text."""

import re
import shlex
from collections.abc import Iterable, Mapping

from nearbest._problem.errors import UsageError

SHELL = "/bin/sh"

# How to mention a variable as one piece of text, by the quote that is open at that place.
_MENTIONS = {"": '"${%s}"', '"': "${%s}", "'": "'\"${%s}\"'"}


def mentions(template: str, name: str) -> bool:
    return _places([name]).search(template) is not None


def filled(template: str, values: Mapping[str, str]) -> str:
    """The template with its values put in as they are."""
    return _places(values).sub(lambda place: values[place[1]], template)


def for_shell(template: str, values: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The words that run the template in a shell, and the environment variables that they need.

    A value with any character special to the shell travels in a variable, so it is never read as code.
    An empty value leaves nothing, so outside quotes it is no argument at all.
    """
    variables: dict[str, str] = {}

    def put(place: re.Match[str]) -> str:
        value = values[place[1]]
        if not value or shlex.quote(value) == value:
            return value
        variable = f"NEARBEST_VALUE_{len(variables)}"
        variables[variable] = value
        return _MENTIONS[_open_quote(template[: place.start()])] % variable

    return [SHELL, "-c", _places(values).sub(put, template)], variables


def without_shell(template: str, values: Mapping[str, str]) -> list[str]:
    """The template's words, split as a shell would before any value goes in."""
    emptied = _places(values).sub(lambda place: place[0] if values[place[1]] else "", template)
    try:
        return [filled(word, values) for word in shlex.split(emptied)] or [""]
    except ValueError as error:
        raise UsageError(f"The command {template!r} cannot be split into words. {error}.") from None


def _places(names: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\$)\{{({'|'.join(map(re.escape, names))})\}}")


def _open_quote(before: str) -> str:
    """The quote that is still open after some shell text. Inside `$(` quoting starts afresh."""
    quotes = [""]
    for token in re.findall(r"\$\(|.", before, flags=re.DOTALL):
        quote = quotes[-1]
        if quote == "\\" or (token == ")" and not quote and len(quotes) > 1):
            quotes.pop()
        elif token in ("'", '"') and quote in ("", token):
            quotes[-1] = "" if quote else token
        elif token in ("\\", "$(") and quote != "'":
            quotes.append("\\" if token == "\\" else "")
    return quotes[-1].strip("\\")
