"""Class mode's door: who may come in, and the few addresses that they may ask for."""

import hashlib
import re
import secrets
from typing import Any
from urllib.parse import unquote

from jupyter_server.services.kernels.connection.channels import ZMQChannelsWebsocketConnection
from tornado.httputil import HTTPServerRequest, split_host_and_port
from tornado.routing import Matcher
from tornado.web import RequestHandler

from mimlviz.review.locations import KEPT_DAYS
from mimlviz.serve.visits import Visits
from mimlviz.study.syllabus import DASHBOARD, TOPICS

_VIEWER_COOKIE = "mimlviz-viewer"
_NOTEBOOKS = "|".join([DASHBOARD, *(topic.notebook for topic in TOPICS)])
_FILE = r"(?:/[\w@~-][\w@~.-]*)+"  # no part begins with a dot
_OPEN = re.compile(
    rf"/|/voila/render/null|/voila/render/(?:{_NOTEBOOKS})\.ipynb"
    rf"|/voila/(?:static|templates/offline/static|api/themes|labextensions{_FILE}/static){_FILE}"
)
_OF_A_KERNEL = re.compile(r"/(?:api/kernels|voila/api/shutdown)/([\w-]+)(?:/channels)?")


def _cookie(request: HTTPServerRequest, name: str) -> str:
    return request.cookies[name].value if name in request.cookies else ""


def _token_cookie(request: HTTPServerRequest) -> str:
    return f"mimlviz-token-{split_host_and_port(request.host)[1]}"  # a browser shares cookies between ports


def _name_for(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]


class Gate(Matcher):
    """The first route. It matches whatever must be refused, so that no other handler sees that."""

    def __init__(self, token: str, visits: Visits) -> None:
        self._token, self._visits = token, visits

    def match(self, request: HTTPServerRequest) -> dict[str, Any] | None:
        return None if self.has_token(request) and self._allows(request) else {}

    def has_token(self, request: HTTPServerRequest) -> bool:
        shown = [*request.query_arguments.get("token", ()), _cookie(request, _token_cookie(request)).encode()]
        return any(secrets.compare_digest(one.strip(), self._token.encode()) for one in shown)

    def welcome(self, handler: RequestHandler) -> str:
        """Give the browser the token, and a secret of its own to keep. Return its name."""
        secret = _cookie(handler.request, _VIEWER_COOKIE)
        if not re.fullmatch("[0-9a-f]{32}", secret):
            secret = secrets.token_hex(16)
        for name, value in ((_token_cookie(handler.request), self._token), (_VIEWER_COOKIE, secret)):
            handler.set_cookie(name, value, expires_days=KEPT_DAYS, httponly=True, samesite="Lax")
        return _name_for(secret)

    def _allows(self, request: HTTPServerRequest) -> bool:
        if kernel := _OF_A_KERNEL.fullmatch(request.path):
            return self._visits.viewer_of(kernel[1]) == _name_for(_cookie(request, _VIEWER_COOKIE))
        return bool(_OPEN.fullmatch(unquote(request.path)))


class WidgetsOnly(ZMQChannelsWebsocketConnection):
    """Keeps from the browser whatever a kernel prints, as a warning or a traceback names files."""

    def handle_outgoing_message(self, stream: str, outgoing_msg: list[Any]) -> None:
        header = self.session.unpack(self.session.feed_identities(outgoing_msg)[1][1])
        if header["msg_type"].startswith(("comm_", "kernel_info_", "status")):
            super().handle_outgoing_message(stream, outgoing_msg)
