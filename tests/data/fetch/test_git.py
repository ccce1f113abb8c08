"""Fetching a site's Markdown, from a repository made here. Git is barred from every other kind of address."""

import os
import shutil
import subprocess
from dataclasses import replace

import pytest
from driving import click, find

import mimlviz
from mimlviz.data.fetch import git as git_fetch
from mimlviz.data.sets.catalogue import PUBLIC_SETS, folder, is_fetched

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(place, *arguments):
    command = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid", *arguments]
    return subprocess.check_output(command, cwd=place, text=True).strip()


@pytest.fixture(autouse=True)
def site(monkeypatch, tmp_path, sample):
    """The pinned commit is the second of three."""
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("MIMLVIZ_HOME", str(tmp_path / "my data"))
    (posts := tmp_path / "my site/content/posts").mkdir(parents=True)
    git(site := tmp_path / "my site", "init", "-q")
    git(site, "config", "uploadpack.allowFilter", "true")
    (posts / "2020").mkdir()
    for name in ("content/about.md", "content/posts/picture.png"):
        (site / name).write_bytes(name.encode())
    for edition in ("first", "second", "third"):
        for at, page in enumerate(sample.pages[:12]):
            text = f"---\ntitle: {edition}\ntags: {list(page.tags)}\n---\n{page.text}"
            (posts / ("2020" if at % 2 else "") / f"{at}.md").write_bytes(text.encode())
        git(site, "add", ".")
        git(site, "commit", "-qm", edition)
    pin(
        monkeypatch,
        base=tmp_path.as_uri() + "/",
        repository="my%20site",
        commit=git(site, "rev-parse", "HEAD~"),
    )
    return site


def pin(monkeypatch, name="blog18f", **changes):
    entry = PUBLIC_SETS[name]
    monkeypatch.setitem(PUBLIC_SETS, name, replace(entry, sources=[replace(entry.sources[0], **changes)]))


def test_only_the_pinned_commits_markdown_arrives_and_loads_by_name(run, site, monkeypatch):
    with pytest.raises(mimlviz.InputError, match="mimlviz fetch blog18f"):
        mimlviz.load("blog18f")
    real, arrived = git_fetch._run, []

    def watched(command, clone, step):
        fault = real(command, clone, step)
        if "checkout" in command:
            arrived.extend(
                git(clone, "cat-file", "--batch-all-objects", "--batch-check=%(objecttype)").split()
            )
        return fault

    monkeypatch.setattr(git_fetch, "_run", watched)
    code, out, err = run("fetch", "blog18f")
    assert (code, out.strip(), "CC0" in err) == (0, str(folder("blog18f")), True)
    assert (arrived.count("commit"), arrived.count("blob")) == (1, 12)
    corpus = mimlviz.load("blog18f")
    assert (corpus.name, len(corpus), {page.title for page in corpus.pages}) == ("blog18f", 12, {"second"})
    assert {"0.md", "2020/1.md"} < {page.id for page in corpus.pages}

    site.rename(site.with_name("away"))
    assert run("fetch", "blog18f")[0] == 0
    (folder("blog18f") / "pages.zip").write_bytes(b"cut")
    with pytest.raises(mimlviz.InputError, match="Replace it"):
        mimlviz.load("blog18f")


def test_the_picker_fetches_it_and_opens_it(sample):
    view = mimlviz.explore(mimlviz.Corpus(sample.pages[:12]), method="popular")
    find(view, "mv-data").value = "blog18f"
    click(find(view, "mv-download"), "download")
    assert (find(view, "mv-data").label, view.page.title) == ("blog18f", "second")


@pytest.mark.parametrize("fault", ["commit", "git"])
def test_a_failure_says_how_to_do_it_by_hand(run, monkeypatch, fault):
    if fault == "commit":
        pin(monkeypatch, commit="1" * 40)
    else:
        monkeypatch.setenv("PATH", "")
    code, _, err = run("fetch", "blog18f")
    assert (code, is_fetched("blog18f")) == (2, False)
    assert "use its folder content/posts" in err.splitlines()[-1]


def test_the_users_default_kind_of_hash_does_not_matter(run, monkeypatch, tmp_path):
    (settings := tmp_path / "gitconfig").write_text("[init]\ndefaultObjectFormat = sha256\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(settings))
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert (run("fetch", "blog18f")[0], is_fetched("blog18f")) == (0, True)


def test_delicious_arrives_with_its_credit_and_its_judged_sentences(run, site, monkeypatch, tmp_path):
    files = {
        "vocabs.txt": "bake, 0\nloaf, 2\nsow, 1\n",
        "labels.txt": "food, 0\ngarden, 1\n",
        "test-data.dat": "<1> <1> 0\n<3> <2> 0 2 <1> 1 <2> 2 2\n",
        "test-label.dat": "0 0\n1 1\n",
        "valid-data.dat": "<1> <1> 1\n",
        "valid-label.dat": "0 1\n",
        "labeled_test_sentences.dat": "1 1 0 1\n1 2 0 0\n",
        "english.zip": "not wanted",
    }
    (site / "Data/Delicious").mkdir(parents=True)
    for name, text in files.items():
        (site / "Data/Delicious" / name).write_text(text)
    git(site, "add", ".")
    git(site, "commit", "-qm", "data")
    here = {"base": tmp_path.as_uri() + "/", "repository": "my%20site"}
    pin(monkeypatch, "delicious", commit=git(site, "rev-parse", "HEAD"), **here)
    code, _, err = run("fetch", "delicious")
    assert (code, "Soleimani and Miller" in err, "no licence" in err) == (0, True, True)
    corpus = mimlviz.load("delicious")
    assert [(page.id, page.text, page.tags) for page in corpus.pages] == [
        ("test-0", "Bake.", ()),
        ("test-1", "Bake loaf.\n\nSow.\n\nLoaf loaf.", ("food", "garden")),
        ("valid-0", "Sow.", ("garden",)),
    ]
    judged = [(page.text[p.start : p.end], p.tags) for page in corpus.pages for p in page.passages]
    assert judged == [("Sow.", ("garden",)), ("Loaf loaf.", ())]
