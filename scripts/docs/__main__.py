"""scripts/docs/__main__.py: the command line of ./dev docs, run from the top of the checkout."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from scripts.docs import checks, programs, reference


def faults() -> Iterator[str]:
    pages = sorted([*Path().glob("*.md"), *Path("docs").rglob("*.md")])
    if not reference.PAGE.exists() or reference.PAGE.read_text("utf-8") != reference.render():
        yield f"{reference.PAGE}: differs from the headers: run ./dev docs"
    yield from checks.missing_variables()
    for page in pages:
        yield from checks.broken_links(page)
    yield from programs.failures(pages)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="./dev docs", description=f"Writes {reference.PAGE} from the public headers."
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="write nothing; check that page, the links, the variables and the programs",
    )
    if not parser.parse_args().check:
        reference.PAGE.write_text(reference.render(), "utf-8")
        return 0
    found = list(faults())
    print("\n".join(found) or "dev: the docs passed their checks", file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except reference.HeaderError as error:
        sys.exit(str(error))
