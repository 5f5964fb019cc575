"""scripts/docs/programs.py: compiles every complete program in the docs, and runs it on 2 ranks."""

import os
import re
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from scripts.docs import markdown

C = ["gcc", "-xc", "-std=c11"]
CXX = ["g++", "-xc++", "-std=c++20"]
COMPILERS = {"c": C, "cpp": CXX, "c++": CXX}
FLAGS = shlex.split("-O0 -pthread -I. -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror")
PATIENCE_SECONDS = 120  # only turns a hang into a failure


@dataclass(frozen=True)
class Program:
    page: Path
    line: int
    language: str
    code: str


def find(pages: list[Path]) -> list[Program]:
    return [
        Program(page, line, language, code)
        for page in pages
        for line, language, code in markdown.code_blocks(page)
        if language in COMPILERS and re.search(r"^int main\(", code, re.MULTILINE)
    ]


def attempt(command: list[str], source: str = "") -> str:
    """Returns what went wrong, or nothing."""
    try:
        result = subprocess.run(
            command,
            input=source,
            env={**os.environ, "UCX_NET_DEVICES": "lo"},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        return str(error)
    # A program that osc warns, say of a window left open, is no good as an example either.
    if result.returncode == 0 and not re.search("^osc: ", result.stderr, re.MULTILINE):
        return ""
    return f"{shlex.join(command)}: status {result.returncode}\n{result.stdout}{result.stderr}"


def failure(program: Program, oscrun: str, ucx: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        binary = f"{folder}/program"
        source = f'#line {program.line} "{program.page}"\n{program.code}'
        build = [*COMPILERS[program.language], *FLAGS, "-", *ucx, "-lm", "-o", binary]
        fault = attempt(build, source) or attempt([oscrun, "-n", "2", binary])
    return fault and f"{program.page}:{program.line}: {fault}"


def failures(pages: list[Path]) -> list[str]:
    programs = find(pages)
    if not programs:
        return ["no complete program was recognised in the docs"]
    ucx = shlex.split(
        subprocess.check_output(["pkg-config", "--cflags", "--libs", "ucx"], text=True)
    )
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        oscrun = f"{folder}/oscrun"
        if fault := attempt(
            [*C, *FLAGS, *map(str, Path("tools/oscrun").glob("*.c")), "-o", oscrun]
        ):
            return [fault]
        return list(filter(None, pool.map(lambda each: failure(each, oscrun, ucx), programs)))
