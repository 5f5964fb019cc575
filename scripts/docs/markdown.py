"""scripts/docs/markdown.py: finds the code blocks, links and anchors of a page."""

import re
from pathlib import Path

CODE_BLOCK = re.compile(r"^```(?P<language>\S*)\n(?P<code>.*?)^```$", re.MULTILINE | re.DOTALL)


def code_blocks(page: Path) -> list[tuple[int, str, str]]:
    """The first line's number, the language and the code of each."""
    text = page.read_text("utf-8")
    return [
        (text.count("\n", 0, block.start("code")) + 1, block["language"], block["code"])
        for block in CODE_BLOCK.finditer(text)
    ]


def prose(page: Path) -> str:
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def links(page: Path) -> list[str]:
    return re.findall(r"\]\(([^)\s]+)[^)]*\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page: Path) -> set[str]:
    """As GitHub derives them from the headings."""
    headings = re.findall(r"^#+ +(.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
