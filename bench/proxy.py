#!/usr/bin/env python3
"""proxy.py [CANON]: the time that `canon serve` adds to a request on the template campaign.

Each request goes to a model that answers at once, first directly and then through the proxy.
The added time is the difference within each such pair. It exits 1 if a median is over the target.
"""
import json
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PAIRS, WARM_UP, TARGET_MS = 200, 10, 20
LINES = ["I ask Marlena about the salon.", "I look around.", "I go to the docks.", "I wait.", "I go back to the inn."]
REPLY = "The fire is low, and rain ticks on the shutters. Someone sets down a cup and waits for you to speak. " * 8
CHOICES = [{"delta": {"content": f"{word} "}} for word in REPLY.split()] + [{"delta": {}, "finish_reason": "stop"}]
STREAM = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in CHOICES).encode() + b"data: [DONE]\n\n"
canon: str = sys.argv[1] if len(sys.argv) > 1 else "target/release/canon"


class Instant(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-length", str(len(STREAM)))
        self.end_headers()
        self.wfile.write(STREAM)

    def log_message(self, *_: object) -> None:
        pass


def request(turns: int, shift: int, stream: bool) -> bytes:
    messages = []
    for turn in range(shift, shift + turns):
        messages += [{"role": "user", "content": LINES[turn % len(LINES)]}, {"role": "assistant", "content": REPLY}]
    return json.dumps({"model": "instant", "stream": stream, "messages": messages[:-1]}).encode()


def milliseconds(connection: HTTPConnection, body: bytes) -> float:
    start = time.perf_counter()
    connection.request("POST", "/v1/chat/completions", body)
    response = connection.getresponse()
    answer = response.read()
    elapsed = time.perf_counter() - start
    assert response.status == 200 and b"shutters" in answer, answer
    return elapsed * 1000


def added(vault: str, port: int, guard: str, turns: int, stream: bool) -> float:
    model = ["--model", "openai:instant", "--base-url", f"http://127.0.0.1:{port}", "--guard", guard]
    command = [canon, "serve", "--vault", vault, "--port", "0", "--format", "json", *model]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as proxy:
        try:
            through = HTTPConnection(urlsplit(json.loads(proxy.stdout.readline())["url"]).netloc)
            direct = HTTPConnection("127.0.0.1", port)
            bodies = (request(turns, shift, stream) for shift in range(WARM_UP + PAIRS))
            pairs = [(milliseconds(direct, body), milliseconds(through, body)) for body in bodies][WARM_UP:]
        finally:
            proxy.terminate()
    differences = [proxied - alone for alone, proxied in pairs]
    median, p95 = statistics.median(differences), statistics.quantiles(differences, n=20)[-1]
    alone = statistics.median(alone for alone, _ in pairs)
    name = f"turn {turns}, {'streamed' if stream else 'whole'}, --guard {guard}"
    print(f"{name}: adds {median:.1f} ms (95th percentile {p95:.1f}) to a direct call of {alone:.1f} ms")
    return median


server = ThreadingHTTPServer(("127.0.0.1", 0), Instant)
threading.Thread(target=server.serve_forever, daemon=True).start()
with tempfile.TemporaryDirectory() as folder:
    subprocess.run([canon, "init", folder], check=True, capture_output=True)
    cases = [("retry", 1, False), ("retry", 1, True), ("warn", 1, True), ("retry", 100, True)]
    medians = [added(folder, server.server_port, *case) for case in cases]
sys.exit(max(medians) >= TARGET_MS)
