"""An OpenAI-compatible server on loopback, whose every reply a test can script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-not-a-real-key"
CHAIN = "Penguins are birds. They swim. So the answer is no."


def completion(text=CHAIN, finish_reason="stop"):
    choice = {"text": text, "message": {"content": text}, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


class MockServer:
    """`respond(body)` gives a status, a body and headers."""

    def __init__(self):
        self.bodies, self.requests = [], []
        self.respond = lambda body: completion()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                mock.bodies.append(body)
                mock.requests.append((self.path, self.headers["Authorization"]))
                status, reply, headers = mock.respond(body)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        class Listener(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *_):
                """A client that has timed out, or was killed, is gone."""

        self._listener = Listener(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._listener.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._listener.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._listener.shutdown()
        self._listener.server_close()
