"""scripts/docs/reference.py: makes the reference from the public headers.

It relies on their format: a declaration and its comment start in the first column, and a
function's braces stand alone there.
"""

import re
import textwrap
from collections.abc import Iterator
from os.path import commonprefix
from pathlib import Path

PAGE = Path("docs/reference.md")
UMBRELLA = "osc/osc.h"
WIDTH = 100

SECTIONS = {
    "Errors": ["osc/base/status.h", "osc/errors.h"],
    "Options": ["osc/base/options.h"],
    "Handles and constants": ["osc/base/handles.h"],
    "The job": ["osc/job.h", "osc/abort.h"],
    "Teams": ["osc/team.h"],
    "Windows": ["osc/window.h"],
    "Synchronisation": ["osc/sync.h"],
    "Operations on contiguous memory": ["osc/rma.h"],
    "Elements and reductions": ["osc/base/elements.h"],
    "Derived datatypes": ["osc/type.h"],
    "Typed operations and requests": ["osc/typed.h"],
    "Notified access": ["osc/notify.h"],
    "Lists of elements": ["osc/list.h"],
    "Queues": ["osc/queue.h"],
    "Version": ["osc/version.h"],
    "Debugging": ["osc/debug.h"],
    "For layers on top of osc": ["osc/report.h"],
}

COMMENT = r"/\*(?:(?!\*/).)*\*/\n"
ITEM = re.compile(
    rf"^(?P<comment>{COMMENT})?"
    r"(?:(?P<signature>(?:static |OSC__|__attribute__)[^{;]*)\n\{\n.*?^\}\n"
    r"|(?P<declaration>(?:typedef |enum |#define (?!\w+_H\n)).*?)\n\n)",
    re.MULTILINE | re.DOTALL,
)
CODE_IN_PROSE = re.compile(r"`[^`]*`|(\*\w+(?: == \w+)?|\w+\[\w+\]|\w+_[\w*<>]*)")


class HeaderError(Exception):
    """A header from which no complete reference can be made."""


def fill(paragraph: str) -> str:
    marked = CODE_IN_PROSE.sub(lambda match: f"`{match[1]}`" if match[1] else match[0], paragraph)
    indent = "  " if marked.startswith("- ") else ""
    return textwrap.fill(marked, WIDTH, subsequent_indent=indent, break_on_hyphens=False)


def prose(comment: str) -> Iterator[str]:
    text = re.sub(r"^/\* |\s*\*/\n$", "", comment)
    for paragraph in re.sub(r"\n \* ?", "\n", text).split("\n\n"):
        lead, *bullets = (fill(" ".join(part.split())) for part in re.split(r"\n(?=- )", paragraph))
        yield lead
        if bullets:
            yield "\n".join(bullets)


def code(text: str) -> str:
    return f"```c\n{text}\n```"


def function(header: str, signature: str, comment: str | None) -> Iterator[str]:
    head, parameters = signature.rsplit("(", 1)
    name = re.split(r"[ *]", head)[-1]
    if name.startswith("osc__"):
        return
    if comment is None:
        raise HeaderError(f"{header}: {name} needs a comment, for {PAGE}")
    lines = [re.sub(r"\bOSC__API(_INLINE)? ", "", head) + "("]
    indent = " " * len(lines[0])
    for parameter in re.findall(r"\S[^,]*,?", parameters + ";"):
        if lines[-1].endswith("("):
            lines[-1] += parameter
        elif len(lines[-1]) + 1 + len(parameter) <= WIDTH:
            lines[-1] += " " + parameter
        else:
            lines.append(indent + parameter)
    yield f"### {name}"
    yield code("\n".join(lines))
    yield from prose(comment)


def heading(declaration: str) -> str:
    """The types that it declares, or else what its constants' names have in common."""
    bare = re.sub(r"/\*.*?\*/", "", declaration, flags=re.DOTALL)
    if function_pointer := re.match(r"typedef [\w *]+\(\*(\w+)\)\(", bare):
        return function_pointer[1]
    if types := re.findall(r"^\S.*?(\w+);$", bare, re.MULTILINE):
        return ", ".join(types)
    constants: list[str] = re.findall(r"\bOSC_\w+", bare)
    return constants[0] if len(constants) == 1 else commonprefix(constants) + "*"


def declaration(text: str, comment: str | None) -> Iterator[str]:
    if re.match(r"#define OSC__", text):
        return
    text = re.sub(r"(?m)^(#define \w+\(.*?\)) .*", r"\1", text)  # a macro's body is internal
    yield f"### {heading(text)}"
    yield code(re.sub(r"osc__\w+", "/* opaque */", text))
    if comment is not None:
        yield from prose(comment)


def introduction(header: str) -> Iterator[str]:
    """The comment at the top of a header, without the path."""
    head = re.match(rf"/\* {re.escape(header)}: (.)(.*?\*/\n)", read(header), re.DOTALL)
    if head is None:
        raise HeaderError(f"{header}: must start with a comment that names the file")
    return prose(f"/* {head[1].upper()}{head[2]}")


def read(header: str) -> str:
    return Path(header).read_text("utf-8")


def contents(header: str) -> Iterator[str]:
    for item in ITEM.finditer(read(header)):
        if item["signature"]:
            yield from function(header, item["signature"], item["comment"])
        else:
            yield from declaration(item["declaration"], item["comment"])


def check_sections() -> None:
    listed = {UMBRELLA, *(header for headers in SECTIONS.values() for header in headers)}
    for header in Path("osc").glob("*.h"):
        if str(header) not in listed:
            raise HeaderError(f"{header}: add it to SECTIONS in scripts/docs/reference.py")


def render() -> str:
    check_sections()
    blocks = [
        "# Reference",
        "<!-- Made by ./dev docs. To change it, edit the comments in the headers. -->",
        code(f"#include <{UMBRELLA}>"),
        *introduction(UMBRELLA),
        "\n".join(f"- [{title}](#{title.lower().replace(' ', '-')})" for title in SECTIONS),
    ]
    for title, headers in SECTIONS.items():
        blocks += [f"## {title}", *introduction(headers[0])]
        for header in headers:
            blocks += contents(header)
    return "\n\n".join(blocks) + "\n"
