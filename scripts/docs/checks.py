"""scripts/docs/checks.py: finds links that lead nowhere, and settings that are not described."""

import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from scripts.docs import markdown

SETTINGS_TABLE = Path("osc/impl/settings/table.h")
SETTINGS_PAGE = Path("docs/running.md")


def broken_links(page: Path) -> Iterator[str]:
    for link in markdown.links(page):
        url = urlsplit(link)
        if url.scheme or url.netloc:
            continue
        target = page.parent / unquote(url.path) if url.path else page
        if not target.exists():
            yield f"{page}: the link {link} leads to no file"
        elif target.suffix == ".md" and url.fragment not in {"", *markdown.anchors(target)}:
            yield f"{page}: the link {link} leads to no heading"


def missing_variables() -> Iterator[str]:
    variables = re.findall(r'\{"(OSC_\w+)",', SETTINGS_TABLE.read_text("utf-8"))
    rows = re.findall(r"^\| `(OSC_\w+)` \|", markdown.prose(SETTINGS_PAGE), re.MULTILINE)
    if not variables:
        yield f"{SETTINGS_TABLE}: no variable was recognised"
    for variable in variables:
        if variable not in rows:
            yield f"{SETTINGS_PAGE}: has no row for {variable}"
