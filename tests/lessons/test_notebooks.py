"""Every notebook runs, in a real kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

import mimlviz
from mimlviz.serve.installed import notebooks
from mimlviz.study.syllabus import TOPICS

NOTEBOOKS = sorted(notebooks().glob("*.ipynb"))


def test_each_lesson_has_its_notebook():
    assert {path.stem for path in NOTEBOOKS} >= {
        "dashboard",
        "your_data",
        *(topic.notebook for topic in TOPICS),
    }


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_stores_no_output_uses_public_names_and_shows_a_widget(path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code)
    assert set(re.findall(r"mimlviz\.(\w+)", "\n".join(cell.source for cell in code))) <= set(mimlviz.__all__)
    NotebookClient(notebook, timeout=300, store_widget_state=False).execute()
    outputs = [output for cell in code for output in cell.outputs]
    assert not [output for output in outputs if output.get("name") == "stderr"]
    assert any("application/vnd.jupyter.widget-view+json" in output.get("data", {}) for output in outputs)
