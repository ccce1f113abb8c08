"""A list of tags, however it is written."""

import json

import pytest

from mimlviz import InputError
from mimlviz.data.tables.tag_lists import parse_tag_list, read_tag_list

TAGS = {"garden": "seeds, soil", "C#": "", "café life": "at 9: coffee"}
WAYS = {
    "a.txt": "garden: seeds, soil\n\nC#\ncafé life: at 9: coffee\n",
    "a.md": "# Tags\n\n- garden - seeds, soil\n- C#\n- café life — at 9: coffee",
    "a.yml": '---\ntags:\n  garden: "seeds, soil"\n  C#:\n  "café life": "at 9: coffee"',
    "pasted": "garden\tseeds, soil\nC#\t\ncafé life\tat 9: coffee",
    "a.csv": 'garden,"seeds, soil"\nC#,\ncafé life,at 9: coffee',
    "b.csv": "My tags;;\nUses;Tag;Description\n3;garden;seeds, soil\n1;C#;\n0;café life;at 9: coffee",
    "table": 'name,description\ngarden,"seeds, soil"\nC#\ncafé life,at 9: coffee',
    "a.json": json.dumps(TAGS, indent=1),
    "b.json": json.dumps({"tags": [{"name": name, "description": about} for name, about in TAGS.items()]}),
}


@pytest.mark.parametrize("name", WAYS)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_however_it_is_saved(tmp_path, name, encoding):
    (tmp_path / name).write_bytes(WAYS[name].replace("\n", "\r\n").encode(encoding))
    assert read_tag_list(tmp_path / name) == TAGS


@pytest.mark.parametrize(
    "text", ["a\nb c\nA", "a, b c", '["a", "b c"]', "[a, b c]", "1. a\n2. b c", "#a\nb c"]
)
def test_names_alone(text):
    assert parse_tag_list(text) == {"a": "", "b c": ""}


@pytest.mark.parametrize(
    ("text", "message"), [("\n", "no tags"), ("word " * 30, "too long"), ('{"a": ', "cut off")]
)
def test_faults_are_named(tmp_path, text, message):
    (tmp_path / "tags").write_text(text)
    with pytest.raises(InputError, match=message):
        read_tag_list(tmp_path / "tags")
