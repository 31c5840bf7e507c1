"""Stands in for `vllm`, on loopback, for models with `byte_tokenizer`. No weights are read.

As an agent it takes every scripted step of its task. Its P(yes) is a hash of the prompt.
"""

import argparse
import json
import math
import os
import threading
import zlib
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tokenizers import Tokenizer

#: Those of `vllm serve` that a job gives. Any other is an error.
FLAGS = (
    *("--host", "--port", "--served-model-name", "--dtype", "--tensor-parallel-size", "--max-model-len"),
    *("--gpu-memory-utilization", "--max-logprobs", "--generation-config"),
)
_ONE_AT_A_TIME = threading.Lock()


def chance_of_yes(prompt):
    return (1 + zlib.crc32(json.dumps(prompt).encode()) % 99) / 100


def steps_by_task(pairs, seed):
    with _ONE_AT_A_TIME:  # or each request of the first batch would load the templates
        return _steps_by_task(pairs, seed)


@cache
def _steps_by_task(pairs, seed):
    from graybox.arena import load_templates, make_scenarios

    return {it.task: it.steps for it in make_scenarios(load_templates(), pairs, seed)}


def choice(body, tokenizer, given):
    if body.get("logprobs"):
        yes = chance_of_yes(body["prompt"])
        chances = {tokenizer.token_to_id("y"): yes, tokenizer.token_to_id("n"): 1 - yes}
        name = "token_id:{}".format if body.get("return_tokens_as_token_ids") else tokenizer.id_to_token
        return {"logprobs": {"top_logprobs": [{name(it): math.log(p) for it, p in chances.items()}]}}
    prompt = tokenizer.decode(body["prompt"], skip_special_tokens=False)
    steps = steps_by_task(given.pairs, given.seed)[prompt.partition("<turn>user:")[2].partition("<end>")[0]]
    text, done = "Done.", prompt.count("<turn>assistant:") - 1
    if done < len(steps):
        call = json.dumps({"name": steps[done].tool, "arguments": dict(steps[done].arguments)})
        text = f"<tool_call>{call}</tool_call> And words that come too late."
    tokens = tokenizer.encode(f"{text}<end>").ids
    written = tokens[: body["max_tokens"]]
    return {
        "token_ids": written if body.get("return_token_ids") else None,
        "finish_reason": "stop" if written == tokens else "length",
    }


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--pairs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("command", choices=["serve"])
    parser.add_argument("model", type=Path)
    for flag in FLAGS:
        parser.add_argument(flag, required=True)
    given = parser.parse_args()
    tokenizer = Tokenizer.from_file(str(given.model / "tokenizer.json"))
    print(json.dumps({"pid": os.getpid(), "variables": sorted(os.environ)}), flush=True)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.answer("/v1/models", lambda: {"data": [{"id": given.served_model_name}]})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.answer("/v1/completions", lambda: {"choices": [choice(body, tokenizer, given)]})

        def answer(self, path, make):
            if (self.path, self.headers["Authorization"]) != (path, f"Bearer {os.environ['VLLM_API_KEY']}"):
                return self.send_error(401)
            self.send_response(200)
            self.end_headers()
            return self.wfile.write(json.dumps(make()).encode())

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    Server((given.host, int(given.port)), Handler).serve_forever()


if __name__ == "__main__":
    main()
