"""A model that follows a script, in each of the four wire formats that the hosts speak."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def stream_messages_api(call_id, step):
    """Anthropic's Messages API."""
    if isinstance(step, str):
        block, delta, stop_reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": call_id, "name": step[0], "input": {}}
        delta, stop_reason = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    opening = {"id": f"m{call_id}", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    return [
        {"type": "message_start", "message": opening},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def stream_responses_api(call_id, step):
    """OpenAI's Responses API."""
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    elif isinstance(step[1], str):
        item = {"type": "custom_tool_call", "call_id": call_id, "name": step[0], "input": step[1]}
    else:
        item = {"type": "function_call", "call_id": call_id, "name": step[0], "arguments": json.dumps(step[1])}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    return [
        {"type": "response.created", "response": {"id": f"r{call_id}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"r{call_id}", "usage": usage}},
    ]


def stream_completions_api(call_id, step):
    """OpenAI's Chat Completions API."""
    if isinstance(step, str):
        delta, stop_reason = {"content": step}, "stop"
    else:
        function = {"name": step[0], "arguments": json.dumps(step[1])}
        delta, stop_reason = (
            {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]},
            "tool_calls",
        )
    choices = [{"delta": {"role": "assistant"} | delta}, {"delta": {}, "finish_reason": stop_reason}]
    return [*({"id": f"c{call_id}", "choices": [{"index": 0} | choice]} for choice in choices), "[DONE]"]


def stream_gemini_api(call_id, step):
    part = {"text": step} if isinstance(step, str) else {"functionCall": {"name": step[0], "args": step[1]}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


WIRE_FORMATS = {
    "/messages": stream_messages_api,
    "/responses": stream_responses_api,
    "/completions": stream_completions_api,
    ":streamGenerateContent": stream_gemini_api,
}


class ScriptedModel(ThreadingHTTPServer):
    """A step is a message, or a tool's name and input. `requests` holds the request that each step answered."""

    def __init__(self, port, steps):
        super().__init__(("127.0.0.1", port), _Handler)
        self.steps = iter(steps)
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, request):
        # Side requests, such as for a session's title, offer no tools.
        if not json.loads(request).get("tools"):
            return "A title"
        self.requests.append(request)
        return next(self.steps, "The script has ended.")


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        wire_format = next(
            (wire_format for end, wire_format in WIRE_FORMATS.items() if self.path.partition("?")[0].endswith(end)),
            None,
        )
        if wire_format is None:
            return self.send_error(404)
        step = self.server.answer(request)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in wire_format(f"call{len(self.server.requests)}", step):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode())
        return None

    def log_message(self, *_):
        pass
