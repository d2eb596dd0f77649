"""Lay pages out in headless Chromium, and say what a reader would see."""

import json
import os
import re
import shutil
import subprocess
from html import escape, unescape

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]

# A report forbids scripts, so each is put in a frame and measured from outside.
_INSPECT = """
const overlap = (a, b) =>
  a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 1 && b.top < a.bottom - 1;
const holds = (a, b) =>
  a.left <= b.left + 1 && b.right <= a.right + 1 && a.top <= b.top + 1 && b.bottom <= a.bottom + 1;
function inspect(frame) {
  const page = frame.contentDocument, all = (query, root = page) => [...root.querySelectorAll(query)];
  const charts = all("svg[role=img]").filter(chart => chart.getBoundingClientRect().width);
  const unreadable = charts.flatMap(chart => {
    const texts = all("text", chart).filter(text => text.textContent);
    const boxes = texts.map(text => text.getBoundingClientRect());
    return texts.filter((_, i) => !holds(chart.getBoundingClientRect(), boxes[i])
      || boxes.slice(0, i).some(box => overlap(box, boxes[i]))).map(text => text.textContent);
  });
  return {
    unreadable,
    headings: all("h1, h2").map(heading => heading.textContent),
    labels: charts.flatMap(chart => all("text", chart)).map(text => text.textContent),
    cells: all("td").map(cell => cell.textContent),
    tags: [...new Set(all("body *").map(element => element.localName))],
    fetched: frame.contentWindow.performance.getEntriesByType("resource").map(entry => entry.name),
    sideways: page.documentElement.scrollWidth > page.documentElement.clientWidth,
    beyond: [...charts, ...all("td")].filter(
      part => part.getBoundingClientRect().right > page.documentElement.clientWidth).length,
    shrunk: Math.min(1, ...charts.map(c => c.getBoundingClientRect().width / (c.viewBox.baseVal.width || 1))),
    decision: page.querySelector("header")?.getBoundingClientRect().bottom,
    height: page.documentElement.scrollHeight,
  };
}
onload = () => {
  const seen = [...document.querySelectorAll("iframe")].map(inspect);
  document.body.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
"""


def inspect_pages(pages, folder):
    """`pages` maps a key to some HTML and a window's width. Returns what is seen, under the same keys."""
    frames = "".join(
        f'<iframe scrolling="no" width="{width}" srcdoc="{escape(html)}"></iframe>'
        for html, width in pages.values()
    )
    host = folder / "host.html"
    host.write_text(f'<meta charset="utf-8"><script>{_INSPECT}</script><body>{frames}', encoding="utf-8")
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={folder / 'profile'}", "--dump-dom", host.as_uri()]
    dumped = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout
    return dict(
        zip(pages, json.loads(unescape(re.search(r"<pre>(\[.*)</pre>", dumped, re.DOTALL)[1])), strict=True)
    )
