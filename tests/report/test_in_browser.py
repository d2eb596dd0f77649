"""The report as Chromium lays it out, on a desk and on a phone."""

import browser
import pictured
import pytest

from nearbest._report.course import Course
from nearbest._report.page import page
from nearbest._report.story import Story

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="needs chromium on PATH, or named by CHROMIUM")

DESK, PHONE = 1000, 375
CLASH = '<svg role="img" width="99" height="40"><text y="20">one</text><text y="22">two</text></svg>'


def _page(kind):
    result = pictured.result(kind)
    gaps = [(result.trials // share, result.gap * share**0.5) for share in (16, 4, 2)]
    course = Course(gaps, [0, 1] * 50, range(100))
    return page(Story(pictured.HOSTILE[0], result, course))


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    pages = {kind: (_page(kind), DESK) for kind in pictured.KINDS}
    pages |= {f"{kind} on a phone": (pages[kind][0], PHONE) for kind in ("three", "hostile", "commands")}
    pages |= {"notebook": (pictured.result("hostile")._repr_html_(), DESK), "clash": (CLASH, DESK)}
    return browser.inspect_pages(pages, tmp_path_factory.mktemp("browser"))


# One test, so that parallel workers do not each start a browser.
def test_every_kind_of_result_reads_well(seen):
    assert seen.pop("clash")["unreadable"] == ["two"]
    assert {kind: found["unreadable"] for kind, found in seen.items() if found["unreadable"]} == {}
    assert [kind for kind, found in seen.items() if found["sideways"] or found["fetched"]] == []
    assert [kind for kind, found in seen.items() if {"img", "script"} & set(found["tags"])] == []

    assert seen["three"]["headings"][1:] == [
        "The means",
        "Where the trials went",
        "How the gap closed",
        "Drift",
    ]
    assert {"fifo", "lru", "arc"} <= set(seen["three"]["labels"])
    assert {"fitted curve", "band", "could still be best"} <= set(seen["concave"]["labels"])
    assert "Around the best" in seen["billion"]["headings"]
    assert "fitted curve" not in seen["refuted"]["labels"]

    assert seen["many"]["headings"][1:3] == ["The leading 20 of 3,000 options", "All 3,000 options"]
    assert "forecast" in seen["many"]["labels"]
    assert seen["many"]["height"] < 4000
    assert sum(cell.startswith("caption number") for cell in seen["many"]["cells"]) >= 3000

    assert set(pictured.HOSTILE) <= set(seen["hostile"]["cells"])
    for kind in ("hostile", "notebook"):
        assert set(pictured.HOSTILE[:3]) <= set(seen[kind]["labels"])
    assert len({label for label in seen["commands"]["labels"] if "level" in label}) == 3
