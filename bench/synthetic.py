"""A seeded campaign of any size, for speed.py.

Notes are about 2 KB. Their words are drawn from the project's English list with the long tail of
real prose. One person in ten has a secret, and one in ten has no `location` key.
"""
import itertools
import random
from pathlib import Path

ENGLISH = (Path(__file__).parent.parent / "src/text/data/english.txt").read_text().split()
COMMONEST = "the of and to a in that his her with for was on at by old debt harbour remembers".split()
FOLDERS = {"people": 6, "places": 2, "factions": 1, "items": 1}
ENDINGS = {"places": ["Wharf", "Chapel", "Mill", "Yard"], "factions": ["Company", "League"], "items": ["Lamp", "Seal"]}
HOME = "Ebbmouth"


class Campaign:
    def __init__(self, notes: int) -> None:
        self.random = random.Random(1)
        self.words = COMMONEST + self.random.sample(ENGLISH, 25_000)
        self.weights = list(itertools.accumulate(1 / (rank + 1) ** 1.15 for rank in range(len(self.words))))
        self.folders = {HOME: "places"}
        while len(self.folders) < notes:
            [folder] = self.random.choices(list(FOLDERS), list(FOLDERS.values()))
            last = self.random.choice(ENDINGS[folder]) if folder in ENDINGS else self.coin()
            self.folders.setdefault(f"{self.coin()} {last}", folder)
        self.names = list(self.folders)
        self.places = [name for name in self.names if self.folders[name] == "places"]

    def coin(self) -> str:
        return "".join(self.random.choice("bdfgklmnrstvz") + self.random.choice("aeiou") for _ in range(3)).title()

    def sentence(self, name: str = "") -> str:
        words = self.random.choices(self.words, cum_weights=self.weights, k=self.random.randrange(8, 20))
        words.insert(self.random.randrange(1, 8), name)
        return "The " + " ".join(filter(None, words)) + "."

    def note(self, name: str) -> str:
        keys, headings = [], ["Description", "Connections", "History", "Notes"]
        if self.folders[name] == "people":
            keys += [f'location: "[[{self.random.choice(self.places)}]]"'] * (self.random.random() > 0.1)
            keys += [f"secret: {self.sentence()}"] * (self.random.random() < 0.1)
        elif self.folders[name] == "places" and name != HOME:
            keys.append(f'parent: "[[{HOME}]]"')
        links = (f"[[{self.random.choice(self.names)}]]" if at % 2 else "" for at in itertools.count())
        body = (f"## {heading}\n\n{' '.join(self.sentence(next(links)) for _ in range(5))}\n" for heading in headings)
        return "\n".join(["---", "status: active", *keys, "---", f"# {name}\n", *body])

    def write(self, vault: Path) -> None:
        for folder in FOLDERS:
            (vault / folder).mkdir(parents=True)
        for name, folder in self.folders.items():
            (vault / folder / f"{name}.md").write_text(self.note(name))
        (vault / "campaign.md").write_text(f"---\ntype: campaign\nsetting: {HOME}\nera: medieval\n---\n")
        self.write_hero(vault, 10)

    def write_hero(self, vault: Path, hp: int) -> None:
        (vault / "Wren.md").write_text(f'---\ntype: pc\nhp: {hp}\nlocation: "[[{HOME}]]"\n---\n')

    def reply(self, words: int) -> str:
        """Paragraphs of about 100 words, each with two names from the notes and one that is invented."""

        def paragraph() -> str:
            names = [self.random.choice(self.names), "", self.random.choice(self.names), "", "", "", f"Qu{self.coin().lower()}"]
            return " ".join(map(self.sentence, names))

        return "\n\n".join(paragraph() for _ in range(words // 100))
