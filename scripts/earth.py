#!/usr/bin/env python3
"""Derives src/text/data/earth.txt from WordNet 3.0: the real world's places, peoples, languages, faiths and books.

    scripts/earth.py [WORDNET]

The result is sorted bytewise, with `_` for a space. Its licence is src/syntax/data/lexicon.LICENSE.
"""

import sys
from pathlib import Path

from lexicon import ROOT, read_synsets

# Lexicographer files: adjectives, and nouns for acts, words, events, groups, places, natural objects and times.
FILES = {0, 1, 4, 10, 11, 14, 15, 17, 28}
PEOPLE = 18


def main() -> None:
    names = set()
    for (part, _), (file, words, pointers) in read_synsets(Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet")).items():
        # A "Frenchman" is a kind of person. The name of one person may as well be an invention.
        is_people = part == "n" and file == PEOPLE and all(kind != "@i" for kind, _ in pointers)
        if file in FILES or is_people:
            plain = [word for word in words if word[0].isupper() and word.replace("_", "").isalpha()]
            names |= {word.lower() for word in plain if len(word) > 3 and word.count("_") < 2}
    (ROOT / "src/text/data/earth.txt").write_text("\n".join(sorted(names)) + "\n")


if __name__ == "__main__":
    main()
