import zipfile

import pytest

import mimlviz


@pytest.fixture
def load(tmp_path):
    """Save a file or, from a dict, a folder or zip file, and read it."""

    def load(content, name="data", **named):
        path = tmp_path / name
        if isinstance(content, dict) and name.endswith(".zip"):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for inner, text in content.items():
                    archive.writestr(inner, text)
        else:
            for file, text in content.items() if isinstance(content, dict) else [("", content)]:
                (path / file).parent.mkdir(parents=True, exist_ok=True)
                (path / file).write_bytes(text.encode() if isinstance(text, str) else text)
        return mimlviz.load(path, **named)

    return load
