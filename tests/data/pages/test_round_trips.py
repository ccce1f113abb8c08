"""Any corpus, saved in any supported way, reads back the same."""

import csv
import gzip
import io
import json
import zipfile
from html import escape

import openpyxl
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import mimlviz

TAGS = ["C++", "node.js", "2020", "3.10", "no", "NA", "null", "machine learning", "café", "彗星", "R&D", "1"]
WORDS = [
    "tea",
    "Crème",
    "€2",
    "彗星",
    "мир",
    "a,b",
    "x;y",
    '"so"',
    "it's",
    "<b>",
    "&amp;",
    "a|b",
    "#1",
    "*",
    "\\",
]
lines = st.lists(st.sampled_from(WORDS) | st.text("abcé🙂:=-_.", min_size=1, max_size=5), max_size=8).map(
    lambda words: " ".join(["So", *words])
)
pages = st.fixed_dictionaries(
    {
        "title": lines,
        "text": st.lists(lines, min_size=1, max_size=3).map("\n\n".join),
        "tags": st.lists(st.sampled_from(TAGS), unique=True, max_size=3),
    }
)
corpora = st.lists(pages, min_size=1, max_size=4)


def table(corpus):
    return [["title", "text", "tags"], *([p["title"], p["text"], ", ".join(p["tags"])] for p in corpus)]


def delimited(rows, encoding="utf-8", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue().encode(encoding)


def row_per_tag(corpus):
    rows = [[at, p["title"], p["text"], tag] for at, p in enumerate(corpus) for tag in p["tags"] or [""]]
    return delimited([["id", "title", "text", "tag"], *rows])


def column_per_tag(corpus):
    rows = [[p["title"], p["text"], *(int(tag in p["tags"]) for tag in TAGS)] for p in corpus]
    return delimited([["title", "text", *TAGS], *rows])


def workbook(corpus):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in table(corpus):
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(out)
    return out.getvalue()


def zipped(contents, ending):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        for at, content in enumerate(contents):
            archive.writestr(f"my posts/{at}{ending}", content)
    return out.getvalue()


def markdown(page, style="yaml"):
    body = "".join("\\" + c if c.isascii() and not (c.isalnum() or c.isspace()) else c for c in page["text"])
    matter = {"title": page["title"], "tags": page["tags"]}
    if style == "yaml":
        return f"---\n{yaml.safe_dump(matter, allow_unicode=True)}---\n{body}\n"
    keys = "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in matter.items())
    return f"+++\n{keys}+++\n{body}\n"


def web_page(page):
    return f"<title>{escape(page['title'])}</title><p>" + escape(page["text"]).replace("\n\n", "<p>")


def wordpress(corpus):
    items = "".join(
        f"<item><title>{escape(escape(p['title']))}</title><content:encoded>{escape(escape(p['text']))}"
        "</content:encoded><wp:post_type>post</wp:post_type>"
        + "".join(f'<category domain="post_tag">{escape(tag)}</category>' for tag in p["tags"])
        + "</item>"
        for p in corpus
    )
    names = (
        'xmlns:content="http://purl.org/rss/1.0/modules/content/" xmlns:wp="http://wordpress.org/export/1.2/"'
    )
    return f'<?xml version="1.0"?><rss {names}><channel>{items}</channel></rss>'


def netscape(corpus):
    return "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n" + "".join(
        f'<DT><A HREF="https://example.org/" TAGS="{escape(",".join(p["tags"]))}">{escape(p["title"])}</A>\n'
        f"<DD>{escape(p['text'])}\n"
        for p in corpus
    )


WAYS = {
    "csv": lambda c: delimited(table(c)),
    "Excel's csv": lambda c: delimited(table(c), "utf-8-sig", delimiter=";", quoting=csv.QUOTE_ALL),
    "Excel's Unicode text": lambda c: delimited(table(c), "utf-16", delimiter="\t"),
    "gzip": lambda c: gzip.compress(delimited(table(c))),
    "zipped csv": lambda c: zipped([delimited(table(c))], ".csv"),
    "row per tag": row_per_tag,
    "column per tag": column_per_tag,
    "xlsx": workbook,
    "json": json.dumps,
    "json in an object": lambda c: json.dumps({"version": 1, "posts": c}, indent=2),
    "json in an object, on one line": lambda c: json.dumps({"version": 1, "posts": c}),
    "json objects in a row": lambda c: "\n".join(json.dumps(page, indent=2) for page in c),
    "json lines": lambda c: "\n".join(map(json.dumps, c)),
    "pandas's csv": lambda c: pd.DataFrame(c).to_csv(),
    "pandas's json": lambda c: pd.DataFrame(c).to_json(),
    "pandas's split json": lambda c: pd.DataFrame(c).to_json(orient="split"),
    "yaml": lambda c: zipped(map(markdown, c), ".md"),
    "yaml from Windows": lambda c: zipped(("\ufeff" + markdown(p).replace("\n", "\r\n") for p in c), ".md"),
    "toml": lambda c: zipped((markdown(page, "toml") for page in c), ".md"),
    "wordpress": wordpress,
}


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("my pages") / "no ending"

    def load(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return mimlviz.load(path)

    return load


def assert_same(read, corpus):
    assert [(page.title, page.text, set(page.tags)) for page in read.pages] == [
        (page["title"], page["text"], set(page["tags"])) for page in corpus
    ]
    assert not read.skipped


@pytest.mark.parametrize("way", WAYS)
@settings(max_examples=15)
@given(corpus=corpora)
def test_a_saved_corpus_reads_back(load, way, corpus):
    assert_same(load(WAYS[way](corpus)), corpus)


@settings(max_examples=15)
@given(corpora)
def test_a_data_frame_reads_back(corpus):
    assert_same(mimlviz.load(pd.DataFrame(corpus)), corpus)


@settings(max_examples=15)
@given(corpus=corpora)
def test_what_holds_less_reads_back_what_it_holds(load, corpus):
    untagged = [page | {"tags": []} for page in corpus]
    assert_same(load(zipped(map(web_page, corpus), ".html")), untagged)
    numbered = [page | {"title": str(at)} for at, page in enumerate(untagged * 2)]
    assert_same(load(zipped((page["text"] for page in numbered), ".txt")), numbered)
    assert_same(load(netscape(corpus)), [p | {"text": f"{p['title']}\n\n{p['text']}"} for p in corpus])


@pytest.mark.parametrize("way", ["csv", "xlsx", "json in an object", "yaml", "wordpress"])
@settings(max_examples=20)
@given(junk=st.binary(max_size=9), at=st.floats(0, 1), cut=st.booleans())
def test_damage_gives_pages_or_an_input_error(load, way, junk, at, cut):
    saved = WAYS[way]([{"title": "Tea", "text": "Steep, then pour.", "tags": ["a", "b"]}] * 2)
    saved = saved.encode() if isinstance(saved, str) else saved
    at = int(at * len(saved))
    try:
        load(saved[:at] + junk + (b"" if cut else saved[at + len(junk) :]))
    except mimlviz.InputError as error:
        assert "\n" not in str(error)  # noqa: PT017 - either outcome is right
