"""Serving the notebooks: with Voila as a dashboard, or copied out and opened in JupyterLab."""

import json
import logging
import os
import shutil
import socket
import webbrowser
from collections.abc import Mapping
from pathlib import Path
from threading import Thread
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from tornado.web import RedirectHandler
from voila.app import Voila

from mimlviz.errors import InputError

LOOPBACK = "127.0.0.1"
_PACKAGE = Path(__file__).parent


class OwnPython(KernelSpecManager):
    """Offers only this interpreter, so that a stale python3 kernel of the user's cannot be chosen."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


def notebooks() -> Path:
    """The folder is inside an installed package, and beside it in a checkout."""
    return inside if (inside := _PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


class _Dashboard(Voila):  # type: ignore[misc]
    show_browser = False

    def init_handlers(self) -> list[Any]:
        home = {"url": "/voila/render/dashboard.ipynb", "permanent": False}
        return [("/", RedirectHandler, home), *super().init_handlers()]

    def launch_browser(self) -> None:
        # Voila calls this once it is listening, which is when the port is known.
        address = f"http://{LOOPBACK}:{self.port}"
        print(address, flush=True)
        if self.show_browser:
            Thread(target=webbrowser.open, args=[address], daemon=True).start()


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
    os.environ["JUPYTER_PATH"] = os.pathsep.join(
        filter(None, [str(_PACKAGE / "share"), os.getenv("JUPYTER_PATH")])
    )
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
            f"--VoilaConfiguration.kernel_spec_manager_class={__name__}.OwnPython",
            "--VoilaConfiguration.extension_denylist=jupyterlab-plotly",  # half the page's bytes, and unused
            # A closing tab ends its own kernel; this catches those of crashed browsers.
            "--MappingKernelManager.cull_idle_timeout=300",
            "--MappingKernelManager.cull_interval=30",
            "--MappingKernelManager.transport_encryption=auto",
        ]
    )
    app.start()


def _free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return int(probe.getsockname()[1])


def copy_notebooks(folder: Path) -> None:
    """Copy the notebooks that the folder lacks. One that is there may hold the user's work, and stays."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for notebook in notebooks().glob("*.ipynb"):
            if not (folder / notebook.name).exists():
                shutil.copyfile(notebook, folder / notebook.name)
    except OSError as error:
        raise InputError(f"Cannot put the notebooks in {folder}: {error.strerror}.") from error


def lab(folder: Path, *, port: int, browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    copy_notebooks(folder)
    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--ServerApp.ip={LOOPBACK}",
            f"--ServerApp.port={port}",
            "--ServerApp.allow_root=True",  # containers have no other user
            f"--ServerApp.kernel_spec_manager_class={__name__}.OwnPython",
            "--LabApp.default_url=/lab/tree/dashboard.ipynb",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            *([] if browser else ["--no-browser"]),
        ]
    )
