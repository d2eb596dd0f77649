"""What a verdict rests on, in words."""

from nearbest._problem.assumptions import Bernoulli, Bounded, Curved, Deterministic, Normal, SubGaussian
from nearbest._result.view import View


def assumed(view: View) -> str:
    problem, level = view.problem, view.notation.level
    planned = view.origin is not None and view.origin.planned
    parts = [_shape(view)] if view.baseline is None else []
    if problem.best_mean is not None:
        parts.append(f"a best mean of {level(problem.best_mean, 12)}")
    if problem.best_outcome is not None:
        parts.append(
            f"no outcome {'above' if problem.sign > 0 else 'below'} {level(problem.best_outcome, 12)}"
        )
    if problem.periods:
        parts.append("random assignment within each period")
    if planned:
        parts.append("sample sizes fixed beforehand")
        if problem.noise is None:
            parts.append("means that are about normal")
    words = "; ".join([*parts, _noise(view)])
    if view.result.guarantee == "exact":
        return words
    estimated = problem.noise is None and problem.quantile is None
    return words + (", so" if estimated else ";") + " the confidence is approximate"


def _shape(view: View) -> str:
    shape = view.problem.shape
    if shape is None:
        return "no shape"
    words = f"a {type(shape).__name__.lower()} shape"
    if isinstance(shape, Curved):
        return words if shape.lipschitz is None else f"{words} with slopes of at most {shape.lipschitz:g}"
    if shape.min_step is None:
        return words
    return f"{words} with steps of at least {view.notation.amount(shape.min_step)}"


def _noise(view: View) -> str:
    notation = view.notation
    match view.problem.noise:
        case SubGaussian(sigma):
            return f"subgaussian noise with sigma {notation.amount(sigma, 6)}"
        case Bounded(low, high):
            return f"outcomes from {notation.level(low, 12)} to {notation.level(high, 12)}"
        case Bernoulli():
            return "outcomes of 0 or 1"
        case Normal():
            return "normal noise"
        case Deterministic():
            return "a setting always gives the same outcome"
    return "noise estimated from the data" if view.problem.quantile is None else "independent trials"
