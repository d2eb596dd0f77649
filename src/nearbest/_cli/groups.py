"""Let commands share groups of flags. Typer reads one flat signature, so the groups are spread into it."""

import copy
import functools
import inspect
from collections.abc import Callable
from dataclasses import is_dataclass
from typing import Annotated, Any, get_args

Function = Callable[..., None]


def grouped(*, hidden: tuple[str, ...] = ()) -> Callable[[Function], Function]:
    """Each field of a parameter that is a dataclass becomes a flag. The help leaves out the `hidden` ones."""

    def decorate(command: Function) -> Function:
        own = inspect.signature(command).parameters
        groups: dict[str, Any] = {
            name: it.annotation for name, it in own.items() if is_dataclass(it.annotation)
        }

        @functools.wraps(command)
        def call(**given: Any) -> None:
            for name, group in groups.items():
                given[name] = group(**{flag: given.pop(flag) for flag in inspect.signature(group).parameters})
            command(**given)

        flat = [
            flag.replace(
                kind=flag.KEYWORD_ONLY,
                annotation=_hide(flag.annotation) if flag.name in hidden else flag.annotation,
            )
            for name, parameter in own.items()
            for flag in (
                inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
            )
        ]
        vars(call)["__signature__"] = inspect.Signature(flat)
        call.__annotations__ = {flag.name: flag.annotation for flag in flat}
        return call

    return decorate


def _hide(annotation: Any) -> Any:
    kind, option = get_args(annotation)
    option = copy.copy(option)
    option.hidden = True
    return Annotated[kind, option]
