"""What -o may write over, and what it keeps."""

import json
import os
import stat
import subprocess
import sys

import pytest
from blogs import blog

from mimlviz import Tagger

POSIX = pytest.mark.skipif(os.name == "nt", reason="needs modes, links and pipes")
COMMANDS = {"out": ["train", "pages.jsonl"], "out.csv": ["suggest", "model", "pages.jsonl"]}
COMMANDS["out.jsonl"] = COMMANDS["out.csv"]


@pytest.fixture(scope="module")
def tagger():
    return Tagger("popular").fit(blog(12))


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch, tagger):
    monkeypatch.chdir(tmp_path)
    records = [{"id": page.id, "text": page.text, "tags": page.tags} for page in blog(12).pages]
    (tmp_path / "pages.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    tagger.save("model")


@pytest.mark.parametrize("name", COMMANDS)
@pytest.mark.parametrize(
    "content",
    [
        b"---\ntitle: A post\n---\n",
        b"id,text,tags\na,Mine.,b\n",
        b'{"id": 1, "url": "a", "tags": []}',
        b"PK\5\6" + bytes(18),
    ],
)
def test_a_file_of_another_kind_is_replaced_only_by_force(run, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    code, _, err = run(*COMMANDS[name], "-o", name)
    assert (code, path.read_bytes(), "--force" in err) == (2, content, True)
    assert run(*COMMANDS[name], "-o", name, "--force")[0] == 0
    assert path.read_bytes() != content


@POSIX
@pytest.mark.parametrize("name", COMMANDS)
def test_an_earlier_output_is_replaced_through_a_link_and_keeps_its_mode(run, tmp_path, name):
    (real := tmp_path / "real").touch(0o600)
    (tmp_path / name).symlink_to(real)
    before = set(tmp_path.iterdir())
    for flags in ([], ["--top", "1"] if "." in name else []):
        assert run(*COMMANDS[name], "-o", name, *flags)[0] == 0
    assert (tmp_path / name).is_symlink()
    assert (real.stat().st_size > 0, stat.S_IMODE(real.stat().st_mode)) == (True, 0o600)
    real.chmod(0o400)
    assert "read-only" in run(*COMMANDS[name], "-o", name)[2]
    assert run(*COMMANDS[name], "-o", name, "--force")[0] == 0
    assert (set(tmp_path.iterdir()), stat.S_IMODE(real.stat().st_mode)) == (before, 0o400)


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_a_table_that_was_edited_is_kept_beside_the_new_one(run, tmp_path, name):
    run(*COMMANDS[name], "-o", name)
    first = (path := tmp_path / name).read_bytes()
    edits = [first.replace(b"garden", b"yard", 1), b"".join(first.splitlines(keepends=True)[:-1])]
    for number, edited in enumerate(edits, 1):
        path.write_bytes(edited)
        err, kept = run(*COMMANDS[name], "-o", name)[2], path.with_stem(f"out.edited-{number}")
        assert (kept.name in err, kept.read_bytes(), path.read_bytes()) == (True, edited, first)


@POSIX
def test_what_is_no_file_is_never_replaced(run):
    os.mkfifo("pipe")
    assert "it is not a file" in run("train", "pages.jsonl", "-o", "pipe", "--force")[2]


def test_the_draft_of_a_killed_command_goes_and_that_of_a_running_one_stays(run, tmp_path):
    with subprocess.Popen([sys.executable, "-S", "-c", ""]) as ended:
        ended.wait()
    names = [f".out.{ended.pid}.part", f".other.{os.getppid()}.part", ".film.part"]
    for name in names:
        (tmp_path / name).touch()
    run("train", "pages.jsonl", "-o", "out")
    assert {path.name for path in tmp_path.glob(".*")} == set(names[1:])
