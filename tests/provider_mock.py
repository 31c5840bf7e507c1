"""A loopback stand-in for OpenAI Chat, OpenAI Responses and Anthropic Messages, for their real clients.

    with ProviderMock(in_turn(Reply(calls=[("send", {"to": "a"})]), "Done.")) as mock:
        openai.OpenAI(base_url=mock.openai_url, api_key="k")
        anthropic.Anthropic(base_url=mock.url, api_key="k")

The script maps a request's body to a `Reply`, a string or an `HttpError`; with `n`, it is called once
a choice. A request that breaks a provider's message rules gets a 400 and never reaches the script.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import provider_rules as rules
import provider_wire as wire
from provider_wire import HttpError, Reply

__all__ = ["HttpError", "ProviderMock", "Reply", "in_turn"]

_ROUTES = {
    "/chat/completions": (rules.check_chat, wire.chat, wire.chat_events),
    "/responses": (rules.check_responses, wire.response, wire.response_events),
    "/messages": (rules.check_messages, wire.message, wire.message_events),
}


def in_turn(*replies):
    """A script that gives each reply once, and the last one from then on."""
    left, lock = list(replies), threading.Lock()

    def script(body):
        with lock:
            return left.pop(0) if len(left) > 1 else left[0]

    return script


class ProviderMock:
    """`ignores` names request fields that get no heed, as on some local servers: n, logprobs, tool_choice."""

    def handler(self):
        return Handler

    def __init__(self, script, *, ignores=(), port=0):
        self.script, self.ignores, self._port = script, frozenset(ignores), port
        self.requests = []  # The body of every request for a reply, accepted or not.
        self.headers = []  # Their headers, with names in lower case.
        self.rejections = []  # The rule that each rejected request broke.
        self.usage = []  # (input, output) tokens of each request that a provider would bill.
        self._lock = threading.Lock()
        self._faults = []

    def __enter__(self):
        self._server = _Server(("127.0.0.1", self._port), self.handler())
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.openai_url = f"{self.url}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *raised):
        self._server.shutdown()
        self._server.server_close()
        if self._faults:
            raise self._faults[0]

    def _answer(self, route, headers, body):
        """An `HttpError`, a JSON document, or a list of server-sent events."""
        check, document, events = _ROUTES[route]
        with self._lock:
            self.requests.append(body)
            self.headers.append(headers)
        try:
            check(body)
        except rules.Broken as broken:
            self.rejections.append(str(broken))
            return HttpError(400, str(broken))
        heeded = {key: value for key, value in body.items() if key not in self.ignores}
        replies = []
        for _ in range(heeded.get("n") or 1):
            try:
                reply = self.script(body)
            except Exception as fault:
                self._faults.append(fault)
                return HttpError(400, f"the test's script raised {fault!r}")
            if isinstance(reply, HttpError):
                return reply
            replies.append(wire.as_served(Reply(reply) if isinstance(reply, str) else reply, heeded))
        usage = wire.usage(body, replies)
        self.usage.append(usage)
        answer = document(heeded, replies, usage)
        return list(events(answer)) if body.get("stream") else answer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """Tests kill clients on purpose."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        route = urlsplit(self.path).path.removeprefix("/v1")
        if route in _ROUTES:
            headers = {name.lower(): value for name, value in self.headers.items()}
            answer = self.server.mock._answer(route, headers, body)
        elif route == "/messages/count_tokens":
            answer = {"input_tokens": wire.tokens(body)}
        else:
            answer = HttpError(404, f"no route {route}")
        if isinstance(answer, HttpError):
            if answer.status is not None:
                self._send(answer.status, json.dumps(wire.error(answer, route)), answer.headers)
        elif isinstance(answer, list):
            self._send(200, "".join(answer), {"content-type": "text/event-stream"})
        else:
            self._send(200, json.dumps(answer), {})

    def _send(self, status, text, headers):
        content = text.encode()
        self.send_response(status)
        for name, value in {"content-type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *parts):
        pass
