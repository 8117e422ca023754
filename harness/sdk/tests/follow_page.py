"""Usage: follow_page.py PAGE FOLDER. Does what a page of the manual tells its reader to do.

A block with `title="NAME"` is saved as that file, or if it is a diff, applied to it. In a `console`
block each `$` line is run, and must print the lines under it. `...` stands for more lines, and a
number for any other, but an exit status must be the very one.
"""

import re
import subprocess
import sys
from pathlib import Path

BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?", re.MULTILINE)


def apply_diff(diff: str, file: Path) -> None:
    lines = diff.splitlines(keepends=True)
    old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
    if old not in file.read_text():
        sys.exit(f"{file} lacks the lines to change:\n{old}")
    file.write_text(file.read_text().replace(old, new))


def masked(line: str) -> str:
    return " ".join(re.sub(r"\b[0-9a-f]{8}\b|\b\d[\d.]*", "#", line).split())


def run(command: str, shown: str, status: int, folder: Path) -> None:
    result = subprocess.run(
        command, shell=True, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    print(f"$ {command}\n{result.stdout}", end="")
    if result.returncode != status:
        sys.exit(f"it exited with {result.returncode}, not {status}")
    printed = map(masked, result.stdout.splitlines())
    for line in shown.splitlines():
        # Looking in an iterator uses it up to there, so the order counts.
        if line.strip() not in ("", "...") and masked(line) not in printed:
            sys.exit(f"it did not print: {line}")


def follow(page: Path, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    count = 0
    for language, name, body in BLOCK.findall(page.read_text()):
        if language == "diff":
            apply_diff(body, folder / name)
        elif name:
            (folder / name).write_text(body)
        elif language == "console":
            for command, shown, status in COMMAND.findall(body):
                run(command, shown, int(status or 0), folder)
                count += 1
    if count == 0:
        sys.exit("the page has no command")
    print(f"{count} commands did as the page says")


follow(Path(sys.argv[1]), Path(sys.argv[2]))
