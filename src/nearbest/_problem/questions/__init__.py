"""The keywords that change the question: how each is read, and what it goes with."""

from nearbest._problem.questions import baseline, items, limits, periods, prices, quantile, top

__all__ = ["SCOPES", "baseline", "items", "limits", "periods", "prices", "quantile", "top"]

SCOPES = [question.SCOPE for question in (quantile, baseline, periods, items, limits, prices, top)]
