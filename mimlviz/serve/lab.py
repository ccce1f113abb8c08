"""The notebooks, copied out and opened in JupyterLab."""

import shutil
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.serve.installed import LOOPBACK, OWN_PYTHON, notebooks


def copy_notebooks(folder: Path) -> None:
    """Copy the notebooks that the folder lacks. One that is there may hold the user's work, and stays."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for notebook in notebooks().glob("*.ipynb"):
            if not (folder / notebook.name).exists():
                shutil.copyfile(notebook, folder / notebook.name)
    except OSError as error:
        raise InputError(f"Cannot put the notebooks in {folder}: {error.strerror}.") from error


def open_lab(folder: Path, *, port: int, browser: bool) -> None:
    from jupyterlab.labapp import LabApp

    copy_notebooks(folder)
    LabApp.launch_instance(  # type: ignore[no-untyped-call]
        [
            f"--ServerApp.root_dir={folder.resolve()}",
            f"--ServerApp.ip={LOOPBACK}",
            f"--ServerApp.port={port}",
            "--ServerApp.allow_root=True",  # containers have no other user
            f"--ServerApp.kernel_spec_manager_class={OWN_PYTHON}",
            "--LabApp.default_url=/lab/tree/dashboard.ipynb",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            *([] if browser else ["--no-browser"]),
        ]
    )
