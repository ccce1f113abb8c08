"""The dashboard's server."""

import asyncio
import json
import logging
import os
import signal
import socket
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from threading import Thread
from typing import Any

from tornado.web import RedirectHandler
from voila.app import Voila

from mimlviz.serve.handlers import visit_routes
from mimlviz.serve.installed import LOOPBACK, OWN_PYTHON, SHARE, notebooks
from mimlviz.serve.stamp import stamp
from mimlviz.serve.visits import HOME, Visits


class _Dashboard(Voila):  # type: ignore[misc]
    show_browser = False

    def init_settings(self) -> dict[str, Any]:
        self.visits = Visits(self, lambda: stamp(Path(self.root_dir, HOME), os.getenv("MIMLVIZ_DATA")))
        return {**super().init_settings(), "visits": self.visits}

    def init_handlers(self) -> list[Any]:
        home = ("/", RedirectHandler, {"url": f"/voila/render/{HOME}", "permanent": False})
        return [home, *visit_routes(self.voila_configuration), *super().init_handlers()]

    def launch_browser(self) -> None:
        # Voila calls this once it is listening, which is when the port is known.
        loop = asyncio.get_event_loop()
        loop.call_soon(self.visits.warm)
        # A KeyboardInterrupt could break into the start of a kernel, which would then never be ended.
        for sign in (signal.SIGINT, signal.SIGTERM):
            signal.signal(sign, lambda *_: loop.call_soon_threadsafe(loop.stop))
        address = f"http://{LOOPBACK}:{self.port}"
        print(address, flush=True)
        if self.show_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def stop(self) -> None:
        for sign in (signal.SIGINT, signal.SIGTERM):
            signal.signal(sign, signal.SIG_DFL)  # a second one ends the server, and the kernels follow it
        self.log.disabled = True  # Voila would report each kernel that is ended while it starts
        self.ioloop.run_sync(self.visits.close)
        super().stop()


def serve(
    data: str, columns: Mapping[str, str | None], settings: Mapping[str, Any], *, port: int, browser: bool
) -> None:
    """Serve until interrupted. The dashboard's notebook reads its data and settings from the environment."""
    source = str(Path(data).resolve()) if Path(data).exists() else data
    os.environ["MIMLVIZ_DATA"] = source
    os.environ["MIMLVIZ_COLUMNS"] = json.dumps({name: field for name, field in columns.items() if field})
    os.environ["MIMLVIZ_SETTINGS"] = json.dumps(dict(settings))
    run_voila(notebooks(), port=port, browser=browser)


def run_voila(folder: Path, *, port: int, browser: bool) -> None:
    """Serve a folder of notebooks, opening on its dashboard.ipynb."""
    os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, [str(SHARE), os.getenv("JUPYTER_PATH")]))
    app = _Dashboard.instance()
    app.show_browser = browser
    # With no token, a request under any other host name may be another site rebinding its DNS.
    app.tornado_settings = {"allow_remote_access": False}
    # Tornado mistakes Jupyter's ping timeout for its own and warns. Shortening it would drop live tabs.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    app.initialize(
        [
            str(folder),
            f"--Voila.ip={LOOPBACK}",
            f"--Voila.port={port or _free_port()}",
            "--Voila.open_browser=True",
            "--Voila.log_level=ERROR",
            "--template=offline",
            f"--VoilaConfiguration.kernel_spec_manager_class={OWN_PYTHON}",
            "--VoilaConfiguration.extension_denylist=jupyterlab-plotly",  # half the page's bytes, and unused
            "--KernelManager.autorestart=False",  # a new kernel would hold none of the page's widgets
            "--MappingKernelManager.transport_encryption=auto",
        ]
    )
    app.start()


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])
