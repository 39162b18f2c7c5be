#!/usr/bin/env python3
"""memory.py [CANON] [DETAILS]: whether a detail from long ago is in the prompt when the player asks for it.

A scripted game of 200 turns over three evenings, in a window of 4,096 tokens. It plants the 40 details of
bench/details.jsonl among 120 turns from tests/sessions, and asks for each at least 20 turns later. The
summaries keep none of them. It exits 1 if under 95% reach the prompt.
"""
import json
import random
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EVENINGS, TURNS, GAP = 3, 200, 20
canon = sys.argv[1] if len(sys.argv) > 1 else "target/release/canon"
details = [json.loads(line) for line in open(sys.argv[2] if len(sys.argv) > 2 else ROOT / "bench/details.jsonl")]
dice = random.Random(1)
now = {"reply": "", "prompt": ""}


class Scripted(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["content-length"])))["messages"]
        is_turn = messages[0]["role"] == "system"
        if is_turn:
            now["prompt"] = " ".join(" ".join(message["content"] for message in messages).split())
        body = json.dumps({"message": {"content": now["reply"] if is_turn else "Time passed."}, "done": True}).encode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body + b"\n")

    def log_message(self, *_: object) -> None:
        pass


def script() -> list[tuple[str, str, dict | None]]:
    """Each turn's message and reply, with the detail that it asks for."""
    others = [json.loads(line) for file in sorted(ROOT.glob("tests/sessions/*/sessions/*")) for line in open(file)]
    turns = [(" ".join(it["message"].split()).lstrip("/"), it["reply"], None) for it in dice.sample(others, TURNS)]
    free = set(range(TURNS))
    for detail in details:
        planted = dice.choice([at for at in sorted(free) if at < TURNS - 2 * len(details)])
        asked = dice.choice([at for at in sorted(free) if at >= planted + GAP])
        free -= {planted, asked}
        turns[planted] = (detail["message"], detail["reply"], None)
        turns[asked] = (detail["question"], "You think back.", detail)
    return turns


def main() -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Scripted)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model = ["--model", "ollama:scripted", "--base-url", f"http://127.0.0.1:{server.server_port}", "--window", "4096"]
    turns, found = script(), {False: [], True: []}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([canon, "init", f"{folder}/vault"], check=True, capture_output=True)
        command = [canon, "play", "--vault", f"{folder}/vault", "--new", "--guard", "off", "--format", "json", *model]
        for evening in range(EVENINGS):
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(command, text=True, **pipes) as game:
                for message, reply, detail in turns[evening * TURNS // EVENINGS : (evening + 1) * TURNS // EVENINGS]:
                    now["reply"] = reply
                    print(message, file=game.stdin, flush=True)
                    while json.loads(game.stdout.readline())["event"] != "turn":
                        pass
                    if detail:
                        found[detail["reworded"]].append(detail["detail"] in now["prompt"])
    for is_reworded, title in [(False, "in the same words"), (True, "in other words")]:
        print(f"{title}: {sum(found[is_reworded])} of {len(found[is_reworded])}")
    sys.exit(sum(found[False] + found[True]) < 0.95 * len(details))


if __name__ == "__main__":
    main()
