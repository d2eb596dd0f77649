"""Figures as the cells of a table."""

from benchmarks.pool import geometric_mean


def count(number):
    """To three significant figures."""
    return f"{float(f'{number:.3g}'):,.0f}"


def ratio(number):
    return count(number) if number >= 100 else f"{number:.{2 if number < 10 else 1}f}"


def trials(figures):
    """Mean trials with their standard error, and the runs that ended with no certificate, if any did."""
    text = count(figures.trials) + (f" ± {figures.error:,.0f}" if figures.error > 0 else "")
    return text + (f", {figures.uncertified} uncertified" if figures.uncertified else "")


def wrong(figures):
    return f"{figures.wrong}/{figures.runs}"


def brief(figures):
    """Mean trials, then the rate of wrong certificates in brackets."""
    return f"{trials(figures)} ({round(100 * figures.wrong / figures.runs, 1):g}%)"


def ours(figures, limit=None):
    """The columns that describe nearbest."""
    against = {} if limit is None else {"÷ limit": ratio(figures.trials / limit)}
    return {"nearbest": trials(figures), "Wrong": wrong(figures), **against, "CPU, s": f"{figures.cpu:.2f}"}


def typical(column):
    """The geometric mean of the trials in a column of figures."""
    return geometric_mean(figures.trials for figures in column)


def ratios(column, others):
    return [figures.trials / other.trials for figures, other in zip(column, others, strict=True)]


def complete(*columns):
    """Whether every run ended in a certificate. A mean cut short by a budget meets no target."""
    return not any(figures.uncertified for column in columns for figures in column)


def markdown(rows):
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings), *([row.get(name, "") for name in headings] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
