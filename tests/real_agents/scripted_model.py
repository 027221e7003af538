"""A model on loopback that plays a script, in the streaming forms of the Messages and Responses APIs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 10, "output_tokens": 5}


class Model:
    """A step is text to say, a (tool, arguments) pair, or a function from the request to either."""

    def __init__(self):
        self.steps, self.requests, self.sizes = [], [], []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                route = self.path.partition("?")[0].rpartition("/")[2]
                if route not in STREAMS:
                    self.send_error(404)
                    return
                step = model.next_step(body)
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in STREAMS[route](step, len(model.requests)):
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def next_step(self, body):
        self.requests.append(json.loads(body))
        self.sizes.append(len(body))
        step = self.steps.pop(0) if self.steps else "Done."
        return step(self.requests[-1]) if callable(step) else step

    def close(self):
        self.server.shutdown()
        self.server.server_close()


def messages(step, number):
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": step[0], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}, "tool_use"
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": message | {"content": [], "usage": USAGE}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": USAGE}
    yield {"type": "message_stop"}


def responses(step, number):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    else:
        namespace, _, name = step[0].rpartition(".")
        item = {"type": "function_call", "call_id": f"call_{number}", "name": name, "arguments": json.dumps(step[1])}
        item |= {"namespace": namespace} if namespace else {}
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    yield {"type": "response.output_item.done", "item": item | {"id": f"item_{number}"}}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": USAGE | {"total_tokens": 15}}}


STREAMS = {"messages": messages, "responses": responses}
