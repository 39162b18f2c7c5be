#!/usr/bin/env python3
"""story.py [CANON]: what a late turn costs beside an early one, and how an audit grows.

The model answers at once, with replies that keep changing the story. It exits 1 if turn 500
costs over three times turn 5, or if ten times the turns take over fifteen times as long to audit.
"""
import json
import random
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

EARLY, LATE, AROUND = 5, 500, 5
LINES = ["I ask Marlena about the salon.", "I look around.", "I go to the docks.", "I wait.", "I go back to the inn."]
THINGS = "cup stool shutter candle rope barrel lamp net kettle bench crate cloak".split()
DEEDS = ["creaks", "shifts", "drips", "rattles", "gleams", "sways"]
CHANGES = ["An hour passes.", "You pick up a brass key.", "Your key sinks and is gone.", "Gold: 40", "The door opens and Elara walks in.", "Elara leaves."]
canon: str = sys.argv[1] if len(sys.argv) > 1 else "target/release/canon"
dice = random.Random(1)


def reply() -> str:
    scenery = (f"The {dice.choice(THINGS)} by the {dice.choice(THINGS)} {dice.choice(DEEDS)} in the draught." for _ in range(16))
    return " ".join([*scenery, dice.choice(CHANGES)])


class Instant(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        body = json.dumps({"message": {"content": reply()}, "done": True}).encode() + b"\n"
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def ratio(name: str, times: list[float]) -> float:
    early, late = (statistics.median(times[turn - AROUND : turn + AROUND]) for turn in (EARLY, LATE))
    print(f"{name}: turn {EARLY} {early * 1000:.1f} ms, turn {LATE} {late * 1000:.1f} ms, {late / early:.1f} times")
    return late / early


def play(command: list[str]) -> list[float]:
    times = []
    with subprocess.Popen([canon, "play", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as game:
        for turn in range(LATE + AROUND):
            start = time.perf_counter()
            # The answer to /time comes only once all of the turn's work is done.
            game.stdin.write(f"{LINES[turn % len(LINES)]}\n/time\n")
            game.stdin.flush()
            while json.loads(game.stdout.readline())["event"] != "time":
                pass
            times.append(time.perf_counter() - start)
    return times


def serve(command: list[str]) -> list[float]:
    times, messages = [], []
    with subprocess.Popen([canon, "serve", "--port", "0", *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as proxy:
        try:
            connection = HTTPConnection(urlsplit(json.loads(proxy.stdout.readline())["url"]).netloc)
            for turn in range(LATE + AROUND):
                messages.append({"role": "user", "content": LINES[turn % len(LINES)]})
                body = json.dumps({"messages": messages}).encode()
                start = time.perf_counter()
                connection.request("POST", "/v1/chat/completions", body)
                answer = connection.getresponse().read()
                times.append(time.perf_counter() - start)
                messages.append(json.loads(answer)["choices"][0]["message"])
        finally:
            proxy.terminate()
    return times


def audit(vault: str, turns: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        note = Path(folder, "session.md")
        note.write_text("".join(f"> {LINES[turn % len(LINES)]}\n\n{reply()}\n\n" for turn in range(turns)))
        start = time.perf_counter()
        subprocess.run([canon, "audit", "--vault", vault, "--format", "json", str(note)], capture_output=True)
        return time.perf_counter() - start


server = ThreadingHTTPServer(("127.0.0.1", 0), Instant)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory() as vault:
    subprocess.run([canon, "init", vault], check=True, capture_output=True)
    options = ["--vault", vault, "--format", "json", "--guard", "warn", "--model", "ollama:instant", "--base-url", f"http://127.0.0.1:{server.server_port}"]
    short, long = audit(vault, 200), audit(vault, 2000)
    print(f"audit: 200 turns {short * 1000:.0f} ms, 2,000 turns {long * 1000:.0f} ms, {long / short:.1f} times")
    ratios = [ratio("serve", serve(options)), ratio("play", play(options))]
sys.exit(max(ratios) > 3 or long / short > 15)
