#!/usr/bin/env python3
"""Derives src/syntax/data/lexicon.txt from WordNet 3.0.

    scripts/lexicon.py [WORDNET]

WORDNET is a folder of its database files, by default where Debian's wordnet-base and
wordnet-sense-index put them. src/syntax/lexicon.rs describes the result.
"""

import math
import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PARTS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
# By the number of a noun's lexicographer file.
SORTS = {5: "a", 6: "t", 8: "b", 13: "t", 14: "g", 15: "l", 17: "l", 18: "p", 20: "t", 27: "t", 28: "w"}
DIGITS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

Synset = tuple[str, str]


def read_synsets(folder: Path) -> dict[Synset, tuple[int, list[str], list[tuple[str, Synset]]]]:
    """Each synset's file number, words and pointers."""
    synsets = {}
    for part, name in FILES.items():
        for line in (folder / f"data.{name}").read_text().splitlines():
            if line.startswith(" "):
                continue
            fields = line.split(" | ")[0].split()
            at = 4 + 2 * int(fields[3], 16)
            words = [word.split("(")[0] for word in fields[4:at:2]]
            rows = [fields[at + 1 + 4 * n : at + 5 + 4 * n] for n in range(int(fields[at]))]
            pointers = [(kind, (to.replace("s", "a"), offset)) for kind, offset, to, _ in rows]
            synsets[part, fields[0]] = (int(fields[1]), words, pointers)
    return synsets


def code(number: int) -> str:
    return "".join(DIGITS[number // len(DIGITS) ** place % len(DIGITS)] for place in range(3))


def main() -> None:
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "/usr/share/wordnet")
    ordinary = set((ROOT / "src/text/data/english.txt").read_text().split())
    synsets = read_synsets(folder)
    senses: dict[str, list[tuple[int, int, Synset]]] = defaultdict(list)
    for line in (folder / "index.sense").read_text().splitlines():
        key, offset, rank, count = line.split()
        word, rest = key.split("%")
        synset = (PARTS[rest[0]], offset)
        # A sense that is written with a capital is somebody's name.
        if word in ordinary and word.isalpha() and word in synsets[synset][1]:
            senses[word].append((int(rank), int(count), synset))
    bases = {}
    for name in ["noun", "verb"]:
        for form, base, *_ in map(str.split, (folder / f"{name}.exc").read_text().splitlines()):
            if form in ordinary and base in senses and form != base and (form.endswith("ves") and name == "noun" or not form.endswith(("ed", "ing", "s"))):
                bases[form] = name[0] + base

    rows = {}
    for word in sorted(senses.keys() | bases.keys()):
        own = sorted(senses.get(word, []))
        use = lambda sense: sense[1] + 0.5 / sense[0]
        total = sum(map(use, own))
        shares = [sum(use(it) for it in own if it[2][0] == part) / (total or 1) for part in FILES]
        weights = "".join(str(max(1, round(9 + 1.5 * math.log2(share))) if share else 0) for share in shares)
        nouns = [synsets[it[2]][0] for it in own if it[2][0] == "n"]
        sort = SORTS.get(nouns[0], "-") if nouns else "-"
        # With no count to go by, a canary is a bird before it is an informer.
        if sort == "p" and not any(it[1] for it in own if it[2][0] == "n") and {5, 6, 13, 20} & set(nouns):
            sort = SORTS[next(it for it in nouns if it in (5, 6, 13, 20))]
        sort = "q" if sort != "p" and 18 in nouns[:3] and word.endswith(("er", "or", "ist", "ant")) else sort
        usual = [it[2] for it in sorted(own, key=use, reverse=True)[:3] if use(it) >= 0.12 * total]
        # A noun leads to the verb that it is made from, a verb to a wider one, an adjective to its cluster.
        is_wider = lambda part, kind, to: (part, kind, to[0]) in [("n", "+", "v"), ("v", "@", "v"), ("a", "&", "a")]
        wider = [to for it in usual[:2] for kind, to in synsets[it][2] if is_wider(it[0], kind, to)][:2]
        rows[word] = (weights, sort, usual, wider)

    meant = Counter(it for _, _, usual, _ in rows.values() for it in usual)
    reached = Counter(it for _, _, _, wider in rows.values() for it in wider)
    # A sense that one word has joins nothing, and one that very many lead to says nothing.
    kept = sorted(it for it in meant if meant[it] + reached[it] > 1)
    codes = {it: code(number) for number, it in enumerate(kept)}
    lines = []
    for word, (weights, sort, usual, wider) in rows.items():
        usual = "".join(codes[it] for it in usual if it in codes)
        wider = "".join(codes[it] for it in wider if it in codes and reached[it] < 40)
        lines.append(f"{word} {weights}{sort} {usual} {wider} {bases.get(word, '')}".rstrip())
    (ROOT / "src/syntax/data/lexicon.txt").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
