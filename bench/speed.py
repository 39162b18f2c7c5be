#!/usr/bin/env python3
"""speed.py [CANON] [--notes N,...] [--vault DIR]: whole-process times beside ripgrep's.

`rg -c zzqq VAULT` reads every note once, which is the floor for a tool with no cache. Each
figure is a median, and each ratio is to ripgrep on the same vault in the same run. A vault that
is given is only read, so the rows that edit a note are left out for it. Needs Linux and `rg`.
"""
import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from synthetic import Campaign

MESSAGE = "Who remembers the debt at the old harbour?"


@dataclass
class Cost:
    wall: float
    cpu: float
    mebibytes: float


def once(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode in (0, 1), f"{command} exited {process.returncode}"
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(*(statistics.median(getattr(cost, part) for cost in costs) for part in ("wall", "cpu", "mebibytes")))


def follow(canon: str, vault: Path, scratch: Path, campaign: Campaign) -> None:
    """From a save to the event that carries a fresh block, with a question open in a session note."""
    session, block = scratch / "session.md", scratch / "block.md"
    session.write_text(f"---\ncanon: false\n---\n> {MESSAGE}\n")
    command = [canon, "watch", "--vault", str(vault), "--session", str(session), "--output", str(block), "--format", "json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watch:
        assert watch.stdout
        events = (json.loads(line)["event"] for line in watch.stdout)
        next(event for event in events if event == "ready")
        waits = []
        for hp in range(20, 29):
            time.sleep(0.5)
            start = time.perf_counter()
            campaign.write_hero(vault, hp)
            next(event for event in events if event == "changed")
            waits.append(time.perf_counter() - start)
            assert f"HP {hp}" in block.read_text()

        def ticks() -> int:
            return sum(map(int, Path(f"/proc/{watch.pid}/stat").read_text().rsplit(")", 1)[1].split()[11:13]))

        time.sleep(1)
        before = ticks()
        time.sleep(5)
        idle = (ticks() - before) / os.sysconf("SC_CLK_TCK")
        watch.terminate()
    print(f"| watch, from a save to a fresh block | {statistics.median(waits) * 1000:.0f} | | | |")
    print(f"| watch, idle for 5 s | | | {idle * 1000:.0f} | |")


def measure(canon: str, vault: Path, scratch: Path, campaign: Campaign, is_ours: bool) -> None:
    cache = scratch / "cache"
    os.environ["CANON_CACHE_DIR"] = str(cache)
    (scratch / "reply.md").write_text(campaign.reply(300))
    (scratch / "long.md").write_text(campaign.reply(3000))
    check = [canon, "check", "--vault", str(vault), str(scratch / "reply.md")]
    context = [canon, "context", "--vault", str(vault), MESSAGE]
    ripgrep = ["rg", "-c", "zzqq", str(vault)]

    def forget() -> None:
        shutil.rmtree(cache, ignore_errors=True)

    def edit() -> None:
        campaign.write_hero(vault, random.randrange(1, 1000))

    rows = [
        ("first run: check", check, forget, 3),
        ("first run: context", context, forget, 3),
        ("check", check, None, 15),
        ("context", context, None, 15),
        ("check, a reply ten times as long", check[:-1] + [str(scratch / "long.md")], None, 15),
        ("brief", [canon, "brief", "--vault", str(vault)], None, 5),
        ("doctor", [canon, "doctor", "--vault", str(vault)], None, 3 if is_ours else 1),
        *([("context, just after an edit", context, edit, 15)] if is_ours else []),
    ]
    print("\n| Run | Wall, ms | Times ripgrep | CPU, ms | Peak, MiB |\n|---|--:|--:|--:|--:|")
    once(ripgrep)
    for name, command, prepare, runs in rows:
        costs, floors = [], []
        for _ in range(runs):
            if prepare:
                prepare()
            floors.append(once(ripgrep))
            costs.append(once(command))
        cost, floor = median(costs), median(floors)
        print(f"| {name} | {cost.wall * 1000:.0f} | {cost.wall / floor.wall:.1f} | {cost.cpu * 1000:.0f} | {cost.mebibytes:.0f} |", flush=True)
    if is_ours:
        follow(canon, vault, scratch, campaign)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("canon", nargs="?", default="target/release/canon")
parser.add_argument("--notes", default="300,10000", help="the sizes of the vaults to generate")
parser.add_argument("--vault", type=Path, help="measure this vault instead")
options = parser.parse_args()
for notes in [0] if options.vault else map(int, options.notes.split(",")):
    with tempfile.TemporaryDirectory() as folder:
        scratch, campaign = Path(folder), Campaign(max(notes, 10))
        if not options.vault:
            campaign.write(scratch / "vault")
        print(f"\n{options.vault or f'{notes} notes'}")
        measure(options.canon, options.vault or scratch / "vault", scratch, campaign, not options.vault)
