"""A viewer with no browser, who speaks to the kernel as the page does. The benchmarks use it too."""

import json
import re
import threading
from contextlib import suppress
from uuid import uuid4

import requests
import websocket
from jupyter_server.services.kernels.connection.base import (
    deserialize_binary_message,
    serialize_binary_message,
)


def new_browser():
    """A jar of cookies, with the one that the page's script would set."""
    session = requests.Session()
    session.trust_env = False
    session.cookies["_xsrf"] = session.headers["X-XSRFToken"] = "1234"
    return session


def kernel_of(page):
    return re.search(r'"kernelId": "([\w-]+)"', page)[1]


def connect(session, origin, kernel):
    cookie = "; ".join(f"{cookie.name}={cookie.value}" for cookie in session.cookies)
    address = f"{origin.replace('http', 'ws', 1)}/api/kernels/{kernel}/channels?session_id={uuid4()}"
    return websocket.create_connection(address, cookie=cookie, http_no_proxy=["*"], skip_utf8_validation=True)


class Viewer:
    """`widgets` holds each widget's state by its id, and `heard` every message that has arrived."""

    def __init__(self, link, session=None, patience=60):
        self.session, self._patience = session or new_browser(), patience
        self.origin = re.match(r"http://[^/]+", link)[0]
        answer = self.session.get(link, timeout=patience)
        answer.raise_for_status()
        self.page, self.kernel = answer.text, kernel_of(answer.text)
        self.widgets, self.heard = {}, []
        self._changed = threading.Condition()
        self.socket = connect(self.session, self.origin, self.kernel)
        threading.Thread(target=self._listen, daemon=True).start()
        control = {"comm_id": uuid4().hex, "target_name": "jupyter.widget.control", "data": {}}
        self.send("comm_open", control, metadata={"version": "1.0.0"})
        self.send("comm_msg", control | {"data": {"method": "request_states"}})
        self.until(lambda: any("states" in one["content"].get("data", {}) for one in self.heard))

    def find(self, name):
        """The id of the first widget with this CSS class."""
        return next((key for key, state in self._states() if name in state.get("_dom_classes", ())), None)

    def state(self, name):
        return self.widgets.get(self.find(name), {})

    def html(self):
        return " ".join(state.get("html", "") for _, state in self._states())

    def act(self, name, action, value=None, buffers=()):
        data = {"method": "custom", "content": {"act": action, "value": value}}
        self.send("comm_msg", {"comm_id": self.until(lambda: self.find(name)), "data": data}, buffers=buffers)

    def set(self, key, **state):
        self.send("comm_msg", {"comm_id": key, "data": {"method": "update", "state": state}})

    def send(self, kind, content, *, metadata=None, buffers=()):
        header = {"msg_id": uuid4().hex, "msg_type": kind, "session": "", "username": "", "version": "5.3"}
        message = {"channel": "shell", "header": header, "parent_header": {}, "content": content}
        message["metadata"] = metadata or {}
        if buffers:
            self.socket.send_binary(serialize_binary_message(message | {"buffers": buffers}))
        else:
            self.socket.send(json.dumps(message))

    def until(self, read):
        with self._changed:
            if found := self._changed.wait_for(read, self._patience):
                return found
        raise TimeoutError(f"No answer in {self._patience} s. {self.state('mv-banner').get('html', '')}")

    def leave(self):
        self.session.post(f"{self.origin}/voila/api/shutdown/{self.kernel}").raise_for_status()
        self.socket.abort()

    def _states(self):
        return list(self.widgets.items())

    def _listen(self):
        with suppress(websocket.WebSocketException, OSError):
            while (frame := self.socket.recv_data())[0] != websocket.ABNF.OPCODE_CLOSE:
                binary = frame[0] == websocket.ABNF.OPCODE_BINARY
                message = deserialize_binary_message(frame[1]) if binary else json.loads(frame[1])
                with self._changed:
                    self._take(message)
                    self._changed.notify_all()
        self.socket.shutdown()

    def _take(self, message):
        self.heard.append(message)
        data = message["content"].get("data", {})
        for key, model in data.get("states", {}).items():
            self.widgets[key] = model["state"]
        if "state" in data:
            self.widgets.setdefault(message["content"]["comm_id"], {}).update(data["state"])
