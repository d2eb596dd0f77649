"""A condition on the knobs, given as text. It is parsed and interpreted here, and never run as code."""

import ast
import operator
import warnings
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from typing import Any

from nearbest._problem.errors import UsageError

MOST_CHARACTERS = 5_000
MOST_DEPTH = 100  # well inside Python's own limit on recursion
MOST_BITS = 1_024  # of a power: the range of a float

Term = Callable[[Mapping[str, Any]], Any]

_ALLOWED = "Use the knobs' names, numbers, quoted text, + - * / // % **, comparisons, in, and, or and not."


class Condition:
    """Arithmetic and comparisons on knobs. A setting at which it divides by zero is not allowed."""

    def __init__(self, text: str, names: Iterable[str]) -> None:
        self.text = text
        # A hyphen would read as a minus, so the knob block-size is written block_size.
        self._names = {name.replace("-", "_"): name for name in names} | {name: name for name in names}
        if len(text) > MOST_CHARACTERS:
            raise self._error(f"is over {MOST_CHARACTERS:,} characters long. Shorten it.")
        self._line = " ".join(text.splitlines()).strip()
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._line, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._error(f"cannot be read. Write it like 'a * b <= 32 and c == 1'. {_ALLOWED}") from None
        if not isinstance(tree, ast.Compare | ast.BoolOp) and not _is_not(tree):
            self._term(tree, 0)
            raise self._error("compares nothing. Write it like 'a * b <= 32'.")
        self._holds, self._form = self._term(tree, 0), ast.dump(tree)

    def __call__(self, values: Mapping[str, Any]) -> bool:
        try:
            return bool(self._holds(values))
        except ZeroDivisionError:
            return False
        except OverflowError:
            raise self._error(
                f"reaches a number that is too large at {values}. Use smaller powers."
            ) from None
        except TypeError as error:
            raise self._error(f"fails at {values}: {error}. Compare such a value with == or !=.") from None

    def __eq__(self, other: object) -> bool:
        """Spacing and brackets that change nothing are ignored."""
        return isinstance(other, Condition) and self._form == other._form

    def __hash__(self) -> int:
        return hash(self._form)

    def __reduce__(self) -> tuple[Any, ...]:
        return Condition, (self.text, list(self._names.values()))

    def _term(self, node: ast.expr, depth: int) -> Term:
        if depth > MOST_DEPTH:
            raise self._error(f"is nested over {MOST_DEPTH} deep. Simplify it.")

        def terms(*nodes: ast.expr) -> list[Term]:
            return [self._term(part, depth + 1) for part in nodes]

        match node:
            case ast.Constant(value=int() | float() | str() | None as constant):
                return lambda _: constant
            case ast.Name(id=name) if name in self._names:
                return operator.itemgetter(self._names[name])
            case ast.Name(id=name):
                known = ", ".join(known for known in self._names if "-" not in known)
                raise self._error(f"names {name}, which is not a knob. Use {known}, and put text in quotes.")
            case ast.Tuple(elts=parts) | ast.List(elts=parts) | ast.Set(elts=parts):
                items = terms(*parts)
                return lambda values: [item(values) for item in items]
            case ast.UnaryOp(op=op, operand=operand) if type(op) in _UNARY:
                unary, [only] = _UNARY[type(op)], terms(operand)
                return lambda values: unary(only(values))
            case ast.BinOp(op=op, left=left, right=right) if type(op) in _ARITHMETIC:
                binary, [first, second] = _ARITHMETIC[type(op)], terms(left, right)
                return lambda values: binary(_number(first(values)), _number(second(values)))
            case ast.BoolOp(op=op, values=parts):
                join, clauses = all if isinstance(op, ast.And) else any, terms(*parts)
                return lambda values: join(clause(values) for clause in clauses)
            case ast.Compare(left=left, ops=ops, comparators=rest) if all(
                type(o) in _COMPARISONS for o in ops
            ):
                sides = terms(left, *rest)
                links = [(_COMPARISONS[type(o)], sides[i], sides[i + 1]) for i, o in enumerate(ops)]
                return lambda values: all(holds(a(values), b(values)) for holds, a, b in links)
        raise self._error(f"holds {ast.get_source_segment(self._line, node)!r:.60}. {_ALLOWED}")

    def _error(self, fault: str) -> UsageError:
        return UsageError(f"The condition {self.text!r:.200} {fault}")


def _is_not(node: ast.expr) -> bool:
    return isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)


def _number(value: object) -> Any:
    """A plain number. Text such as 1e-3, which the command line keeps as typed, counts as one."""
    if type(value) in (int, float):
        return value
    if isinstance(value, Integral):
        return int(value)
    try:
        if isinstance(value, Real | str):
            return float(value)
    except ValueError:
        pass
    raise TypeError(f"{value!r:.60} is not a number")


def _power(base: float, exponent: float) -> float:
    if isinstance(base, int) and (abs(base).bit_length() - 1) * exponent > MOST_BITS:
        raise OverflowError
    return base**exponent  # type: ignore[no-any-return]


def _equal(left: object, right: object) -> bool:
    if isinstance(left, str) == isinstance(right, str):
        return left == right
    try:
        return bool(_number(left) == _number(right))
    except TypeError:
        return False


def _among(value: object, items: object) -> bool:
    if not isinstance(items, list):
        raise TypeError("'in' needs a list, such as (1, 2)")
    return any(_equal(value, item) for item in items)


_UNARY: dict[type, Callable[[Any], Any]] = {
    ast.Not: operator.not_,
    ast.USub: lambda value: -_number(value),
    ast.UAdd: _number,
}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
}
_COMPARISONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: _equal,
    ast.NotEq: lambda a, b: not _equal(a, b),
    ast.Lt: lambda a, b: _number(a) < _number(b),
    ast.LtE: lambda a, b: _number(a) <= _number(b),
    ast.Gt: lambda a, b: _number(a) > _number(b),
    ast.GtE: lambda a, b: _number(a) >= _number(b),
    ast.In: _among,
    ast.NotIn: lambda a, b: not _among(a, b),
}
