"""One step of a script as server-sent events, in the API that each host speaks."""

import json
import uuid
from collections.abc import Callable, Iterator
from typing import Any

Json = dict[str, Any]


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:24]}"


def event(kind: str, **fields: object) -> str:
    return f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n"


def messages(step: Json) -> Iterator[str]:
    """Claude Code."""
    block: Json
    if "tool" in step:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": step["text"]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    head = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    ending = {"stop_reason": "tool_use" if "tool" in step else "end_turn", "stop_sequence": None}
    yield event("message_start", message={**head, "content": [], "usage": usage})
    yield event("content_block_start", index=0, content_block=block)
    yield event("content_block_delta", index=0, delta=delta)
    yield event("content_block_stop", index=0)
    yield event("message_delta", usage=usage, delta=ending)
    yield event("message_stop")


def responses(step: Json) -> Iterator[str]:
    """Codex."""
    item: Json
    if "tool" not in step:
        content = [{"type": "output_text", "text": step["text"], "annotations": []}]
        item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
    else:
        item = {"id": new_id("item"), "call_id": new_id("call"), "name": step["tool"]}
        if isinstance(step["input"], str):
            item |= {"type": "custom_tool_call", "input": step["input"]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(step["input"])}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    done = {"id": new_id("resp"), "status": "completed", "output": [item], "usage": usage}
    yield event("response.created", response={"id": done["id"]})
    yield event("response.output_item.done", output_index=0, item=item)
    yield event("response.completed", response=done)


def chat(step: Json) -> Iterator[str]:
    """OpenCode, Copilot CLI and pi."""
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        call = {"index": 0, "id": new_id("call"), "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, finish = {"content": step["text"]}, "stop"
    head = {"id": new_id("chat"), "object": "chat.completion.chunk", "created": 0, "model": "m"}
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
    for chunk in (
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": None}]},
        {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ):
        yield f"data: {json.dumps({**head, **chunk})}\n\n"
    yield "data: [DONE]\n\n"


def candidates(step: Json) -> Json:
    """Gemini CLI, which also asks without streaming."""
    if "tool" in step:
        part: Json = {"functionCall": {"name": step["tool"], "args": step["input"]}}
    else:
        part = {"text": step["text"]}
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
    return {"candidates": [candidate], "usageMetadata": usage}


# By how the request's path ends.
STREAMS: dict[str, Callable[[Json], Iterator[str]]] = {
    "/v1/messages": messages,
    "/v1/responses": responses,
    "/v1/chat/completions": chat,
    ":streamGenerateContent": lambda step: iter([f"data: {json.dumps(candidates(step))}\n\n"]),
    ":generateContent": lambda step: iter([json.dumps(candidates(step))]),
}
