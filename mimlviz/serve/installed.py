"""What either server takes from this installation: its notebooks, its template and its interpreter."""

from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager

LOOPBACK = "127.0.0.1"
_PACKAGE = Path(__file__).parents[1]
SHARE = _PACKAGE / "serve" / "share"


class OwnPython(KernelSpecManager):
    """Offers only this interpreter, so that a stale python3 kernel of the user's cannot be chosen."""

    def _kernel_dirs_default(self) -> list[str]:
        return []


OWN_PYTHON = f"{__name__}.OwnPython"


def notebooks() -> Path:
    """The folder is inside an installed package, and beside it in a checkout."""
    return inside if (inside := _PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"
