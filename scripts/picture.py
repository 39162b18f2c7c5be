#!/usr/bin/env python3
"""picture.py [CANON]: plays three turns in a real terminal, and draws its screen as docs/terminal.svg. Needs tmux.

The narrator is this script too, so that the picture is the same each time. All else on the screen is `canon`'s own.
"""
import html
import json
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TURNS = {
    "I go down to the docks alone.": "Rain blows in off the water. Tobiah Quennell looks up from his ledger, under a groaning crane.",
    "I shout a warning.": "Too late. The crane comes down across the quay, and Tobiah Quennell is killed.",
    "I look for the ledger.": 'Tobiah Quennell hands it to you. "Mind the ink," he says.',
}
COLUMNS, CELL, LINE = 100, 8.4, 20
COLOURS = {31: "#ff7b72", 32: "#7ee787", 33: "#e3b341", 34: "#79c0ff", 35: "#d2a8ff", 36: "#76e3ea"}
PLAIN, DIM = "#e6edf3", "#8b949e"


def narrate() -> None:
    asked = json.load(sys.stdin)["messages"][-1]["content"]
    print(next(reply for message, reply in TURNS.items() if f"The player: {message}" in asked))


def play(canon: str, folder: Path) -> str:
    def tmux(*args: str) -> str:
        return subprocess.run(["tmux", "-S", str(folder / "tmux"), *args], check=True, capture_output=True, text=True).stdout

    def wait_for(words: str) -> None:
        for _ in range(200):
            time.sleep(0.1)
            if words in tmux("capture-pane", "-p"):
                time.sleep(0.7)
                return
        sys.exit(f"the screen never showed {words!r}:\n{tmux('capture-pane', '-p')}")

    subprocess.run([canon, "init", str(folder / "seagate")], check=True, capture_output=True)
    narrator = shlex.join([sys.executable, str(Path(__file__).resolve()), "--narrate"])
    command = shlex.join([canon, "play", "--guard", "warn", "--model", f"cmd:{narrator}"])
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", "60", "-c", str(folder / "seagate"), command)
    try:
        wait_for(">")
        for message, reply in TURNS.items():
            tmux("send-keys", message, "Enter")
            wait_for(reply[:20])
        return tmux("capture-pane", "-p", "-e")
    finally:
        tmux("kill-server")


def draw(screen: str) -> str:
    lines = screen.rstrip().split("\n")
    first = next(at for at, line in enumerate(lines) if next(iter(TURNS)) in line)
    rows, colour, is_bold = [], PLAIN, False
    for number, line in enumerate(lines[first:], 1):
        spans = []
        for at, piece in enumerate(re.split(r"\x1b\[([\d;]*)m", line)):
            if at % 2 == 0:
                weight = ' font-weight="bold"' * is_bold
                spans += [f'<tspan fill="{colour}"{weight}>{html.escape(piece)}</tspan>'] * bool(piece)
                continue
            for code in (int(code or 0) for code in piece.split(";")):
                is_bold = code == 1 or is_bold and code not in (0, 22)
                colour = {0: PLAIN, 2: DIM, 22: PLAIN, 39: PLAIN}.get(code) or COLOURS.get(code - 60 * (code > 90), colour)
        rows.append(f'<text x="16" y="{8 + number * LINE}" xml:space="preserve">{"".join(spans)}</text>')
    width, height = round(COLUMNS * CELL) + 32, len(rows) * LINE + 24
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="monospace" font-size="14">\n'
        f'<rect width="100%" height="100%" rx="8" fill="#0d1117"/>\n' + "\n".join(rows) + "\n</svg>\n"
    )


if sys.argv[1:] == ["--narrate"]:
    narrate()
else:
    with tempfile.TemporaryDirectory() as scratch:
        binary = str(Path(sys.argv[1] if sys.argv[1:] else "target/debug/canon").resolve())
        (Path(__file__).parent.parent / "docs/terminal.svg").write_text(draw(play(binary, Path(scratch))))
