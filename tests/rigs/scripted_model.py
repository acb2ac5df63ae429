"""A stand-in for the model behind a host, which answers from a script.

The script, script.json, is a list of steps. Each request of the agent uses up one:

    {"text": "Done."}                   assistant text, which ends the turn
    {"tool": "Bash", "input": {...}}    a tool call; a string as input makes a free-form call
    {"status": 400}                     an HTTP error, for this request and all later ones

Any step may add "delay" (seconds), and "agent": a text that the first message of a conversation
must hold for the step to be played there, which is how a Claude Code subagent is scripted.
A step with "when" is never used up: it answers each request that offers no tools and holds that
text. Other such requests (titles and other housekeeping) and requests past the end of the script
get "ok". Every request is appended to requests.jsonl, with the "credential" that came with it.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from model_streams import STREAMS, Json

FILLER: Json = {"text": "ok"}


def is_agent_request(request: Json) -> bool:
    # Codex asks for a thread's title as structured output, with the tools still on offer.
    if request.get("text", {}).get("format"):
        return False
    # Its newer models declare tools in an input item.
    items = [item for item in request.get("input", []) if isinstance(item, dict)]
    tools = [tool for part in [request, *items] for tool in part.get("tools") or []]
    # Gemini CLI wraps its tools in one entry, even when there are none.
    return any(tool.get("functionDeclarations", True) for tool in tools)


class Script:
    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self.steps: list[Json] = []
        self.standing: list[Json] = []
        self.agents: set[str] = set()
        self.lock = threading.Lock()

    def answer(self, request: Json) -> Json:
        with self.lock, (self.directory / "requests.jsonl").open("a") as log:
            print(json.dumps(request, ensure_ascii=False), file=log)
            self.take_new_script()
            if is_agent_request(request):
                return self.next_step(request)
            text = json.dumps(request)
            return next((step for step in self.standing if step["when"] in text), FILLER)

    def take_new_script(self) -> None:
        path = self.directory / "script.json"
        if path.exists():
            steps = json.loads(path.read_text())
            self.steps = [step for step in steps if "when" not in step]
            self.standing = [step for step in steps if "when" in step]
            self.agents = {step["agent"] for step in self.steps if "agent" in step}
            path.unlink()

    def next_step(self, request: Json) -> Json:
        opening = json.dumps(request.get("messages", [])[:1], ensure_ascii=False)
        agent = next((name for name in self.agents if name in opening), None)
        for index, step in enumerate(self.steps):
            if step.get("agent") == agent:
                # Hosts retry errors, so an error is never used up.
                return step if "status" in step else self.steps.pop(index)
        return FILLER


class Server(ThreadingHTTPServer):
    def __init__(self, port: int, directory: Path) -> None:
        super().__init__(("127.0.0.1", port), Handler)
        self.script = Script(directory)


class Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.split("?")[0]
        stream = next((STREAMS[end] for end in STREAMS if path.endswith(end)), None)
        if stream is None:
            self.fail(404)
            return
        names = ("X-Api-Key", "X-Goog-Api-Key", "Authorization")
        credential = next(filter(None, map(self.headers.get, names)), None)
        step = self.server.script.answer({**json.loads(body), "credential": credential})
        time.sleep(step.get("delay", 0))
        if "status" in step:
            self.fail(step["status"])
        else:
            self.reply(200, "text/event-stream", "".join(stream(step)))

    def fail(self, status: int) -> None:
        error = {"type": "invalid_request_error", "message": "scripted failure"}
        self.reply(status, "application/json", json.dumps({"type": "error", "error": error}))

    def reply(self, status: int, content_type: str, text: str) -> None:
        body = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Stays quiet: requests.jsonl is the record."""
