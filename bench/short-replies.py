#!/usr/bin/env python3
"""short-replies.py URL MODEL TOKENS: a `cmd:` model that asks Ollama and stops after TOKENS.

On a slow machine a small model runs on for minutes, which leaves no time for enough samples.
"""
import json
import sys
import urllib.request

url, model, tokens = sys.argv[1:]
options = {"num_predict": int(tokens), "num_ctx": 4096, "num_thread": 1}
body = {"model": model, "messages": json.load(sys.stdin)["messages"], "stream": False, "options": options}
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
with direct.open(f"{url}/api/chat", json.dumps(body).encode()) as response:
    print(json.load(response)["message"]["content"])
