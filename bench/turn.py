#!/usr/bin/env python3
"""turn.py [CANON]: the time that `canon play` adds to a turn, against a model that answers at once.

It is given beside `canon context` on the same vault in the same run, which is the cost of
reading the vault once.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

TURNS, RUNS = 30, 9
LINES = ["I ask Marlena about the salon.", "I look around.", "I go to the docks.", "I wait.", "I go back to the inn."]
REPLY = "The fire is low, and rain ticks on the shutters. Someone sets down a cup and waits for you to speak. " * 8
canon: str = sys.argv[1] if len(sys.argv) > 1 else "target/release/canon"


class Instant(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"message": {"content": REPLY}, "done": True}).encode() + b"\n")

    def log_message(self, *_: object) -> None:
        pass


def seconds(arguments: list[str], lines: list[str]) -> float:
    with tempfile.TemporaryDirectory() as vault:
        subprocess.run([canon, "init", vault], check=True, capture_output=True)
        start = time.perf_counter()
        subprocess.run([canon, *arguments, "--vault", vault], input="\n".join(lines), text=True, check=True, capture_output=True)
        return time.perf_counter() - start


server = HTTPServer(("127.0.0.1", 0), Instant)
threading.Thread(target=server.serve_forever, daemon=True).start()
play = ["play", "--model", "ollama:instant", "--base-url", f"http://127.0.0.1:{server.server_port}"]
game = [LINES[turn % len(LINES)] for turn in range(TURNS)]
turn = statistics.median((seconds(play, game) - seconds(play, [])) / TURNS for _ in range(RUNS))
context = statistics.median(seconds(["context", LINES[0]], []) for _ in range(RUNS))
print(f"a turn: {turn * 1000:.1f} ms, or {turn / context:.2f} times `canon context` ({context * 1000:.1f} ms)")
