"""Reading JSON Lines as people save it."""

import codecs
import gzip
import json
import os
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mimlviz
from mimlviz import InputError
from mimlviz.data.files import reading as files

INPUTS = Path(__file__).parents[2] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_bytes())
CLEAN = "".join(json.dumps(page, ensure_ascii=False) + "\n" for page in EXPECTED)
GOOD = '{"text": "Fine."}\n'


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("my pages") / "pages.jsonl"

    def load(content, **fields):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return mimlviz.load(path, **fields)

    return load


def plain(corpus):
    return [{"title": page.title, "text": page.text, "tags": list(page.tags)} for page in corpus.pages]


SAVED = {
    "clean": CLEAN,
    "blank lines": (INPUTS / "blank_lines.jsonl").read_bytes(),
    "escaped": EXPECTED,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "a BOM on every line": "".join("\ufeff" + line for line in CLEAN.splitlines(keepends=True)),
    "joined with no line break": CLEAN.replace("\n", "", 2),
    "commas after lines": CLEAN.replace("\n", ",\n"),
    "padded": CLEAN + " \t\n\x1a\0\0",
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip in two members": gzip.compress(CLEAN[:200].encode()) + gzip.compress(CLEAN[200:].encode()),
    "gzip of UTF-16": gzip.compress(CLEAN.encode("utf-16")),
    "big-endian with a BOM": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "cp1252", "utf-16", "utf-32")},
    "other names": [{" Title": p["title"], "BODY": p["text"], "Labels": p["tags"]} for p in EXPECTED],
    "names that change": [
        {"Title": p["title"], "content": p["text"], "keywords": p["tags"]} if at % 2 else p
        for at, p in enumerate(EXPECTED)
    ],
    "tags in a string": [page | {"tags": ", ".join(page["tags"])} for page in EXPECTED],
    "tags as pandas prints them": [page | {"tags": str(page["tags"])} for page in EXPECTED],
    "tags as objects": [page | {"tags": [{"name": tag} for tag in page["tags"]]} for page in EXPECTED],
    "paragraphs": [page | {"text": page["text"].split("\n\n")} for page in EXPECTED],
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_is_saved_the_pages_are_the_same(load, way):
    corpus = load(SAVED[way])
    assert (plain(corpus), corpus.skipped) == (EXPECTED, ())


def test_unicode_line_separators_and_raw_tabs_stay_in_the_text(load):
    text = "a\u2028b\u2029c\x85d\x0ce\tf"
    assert [page.text for page in load(f'{{"text": "{text}"}}').pages] == [text]


def test_a_cut_off_line_is_reported():
    corpus = mimlviz.load(INPUTS / "cut_off.jsonl")
    [skipped] = corpus.skipped
    assert (plain(corpus), skipped.where, corpus.name) == (EXPECTED, "line 7", "cut_off")
    assert "cut off" in skipped.reason


def test_gzip_cut_anywhere_keeps_the_whole_lines_and_says_so(load):
    packed = gzip.compress(CLEAN.encode(), compresslevel=0)
    for size in range(len(packed) - 1, 200, -7):
        corpus = load(packed[:size])
        [skipped] = corpus.skipped
        assert plain(corpus) == EXPECTED[: len(corpus)]
        assert skipped.where == f"line {len(corpus) + 1}"
        assert "gzip file is cut off" in skipped.reason
    for size in (2, 16, 17, 40):
        with pytest.raises(InputError, match=r"no pages.*cut off"):
            load(packed[:size])


def test_damaged_gzip_is_refused(load):
    with pytest.raises(InputError, match="damaged gzip"):
        load(gzip.compress(CLEAN.encode(), compresslevel=0).replace(b"cream", b"dream"))


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("[1, 2]", "not a JSON object"),
        ("null", "not a JSON object"),
        ("# a comment", "not valid JSON"),
        ("{'text': 'Python'}", "double quotes"),
        ('{"text": "a", }', "no comma"),
        ('{"text": " "}', "empty"),
        ('{"text": null}', "empty"),
        ('{"title": "Only"}', "missing"),
        ('{"text": {"a": 1}}', "not a string"),
        pytest.param('{"text": ' + "[" * 200_000, "nested too deeply", id="deep"),
        pytest.param('{"text": "a", "n": ' + "9" * 5000 + "}", "too large", id="long number"),
    ],
)
@pytest.mark.parametrize("at", [0, 1])
def test_a_bad_line_costs_only_itself(load, line, reason, at):
    corpus = load(GOOD * at + line + "\n" + GOOD * (2 - at))
    [skipped] = corpus.skipped
    assert (len(corpus), skipped.where) == (2, f"line {at + 1}")
    assert reason in skipped.reason


def test_blank_lines_count_towards_line_numbers(load):
    assert load(GOOD + "\r\n\r\noops").skipped[0].where == "line 4"


@pytest.mark.parametrize(
    ("written", "tags"),
    [
        ("null", ()),
        ("NaN", ()),
        ('""', ()),
        ('"[]"', ()),
        ("2020", ("2020",)),
        ('[2020, 3.10, "C++", "NA", "null", null, ""]', ("2020", "3.10", "C++", "NA", "null")),
        ('"machine learning"', ("machine learning",)),
        ('"a; b|c"', ("a", "b", "c")),
        ('"[a, b]"', ("a", "b")),
        ('["Paris, Texas"]', ("Paris, Texas",)),
    ],
)
def test_tags(load, written, tags):
    corpus = load(f'{{"text": "a", "tags": {written}}}')
    assert (corpus.pages[0].tags, corpus.skipped) == (tags, ())


def test_ids_urls_and_known_sections_are_kept(load):
    first = {"id": 0, "text": "One. Two.", "url": "u\ud83d", "section_starts": [0, 5.0], "title": 1984}
    pages = load([first, {"text": "b"}, {"id": 10**20, "text": "c"}]).pages
    assert [page.id for page in pages] == ["0", "2", str(10**20)]
    assert (pages[0].title, pages[0].url, pages[0].section_starts) == ("1984", "u\ufffd", (5,))
    assert (pages[1].tags, pages[1].url, pages[1].section_starts) == ((), None, None)


@pytest.mark.parametrize(
    ("field", "value"),
    [("section_starts", bad) for bad in ([99], [-1], [1.5], [True], "x", 3, [[1]])]
    + [("tags", True), ("tags", [["a"]]), ("title", {"a": 1})],
)
def test_a_faulty_field_is_reported_and_the_page_kept(load, field, value):
    corpus = load([{"text": "One. Two.", field: value}])
    assert corpus.pages == (mimlviz.Page("One. Two.", id="1"),)
    assert [skipped.where for skipped in corpus.skipped] == [f"line 1, {field}"]


def test_named_fields_beat_the_usual_ones(load):
    record = {"text": "no", "Left": "yes", "tags": ["no"], "mood": "glad", "title": "no", "h": "Yes"}
    assert plain(load([record], text="left", tags="mood", title="h")) == [
        {"title": "Yes", "text": "yes", "tags": ["glad"]}
    ]
    assert load([{"text": "a", "Text": "b"}], text="Text").pages[0].text == "b"


def test_a_rival_field_does_not_fill_in_for_missing_tags(load):
    records = [{"text": "a", "tags": ["x"], "category": "news"}, {"text": "b", "category": "news"}]
    assert [page.tags for page in load(records).pages] == [("x",), ()]


def test_a_summary_is_the_text_only_when_there_is_nothing_fuller(load):
    assert load([{"summary": "short", "body": "long"}]).pages[0].text == "long"
    assert load([{"summary": "short"}]).pages[0].text == "short"


@pytest.mark.parametrize(
    ("record", "named", "message"),
    [
        ({"left": "a", "right": "b"}, {}, "'left', 'right'.*--text NAME"),
        ({"body": "a", "content": "b"}, {}, "several fields.*'body', 'content'.*text="),
        ({"text": "a"}, {"tags": "mood"}, "no field 'mood'.*'text'.*--tags NAME"),
        ({"text": "a"}, {"title": 3}, "no field 3"),
    ],
)
def test_an_unclear_field_is_an_error_that_says_how_to_choose(load, record, named, message):
    with pytest.raises(InputError, match=message):
        load([record], **named)


@pytest.mark.parametrize("content", ["", "\n \n", "\ufeff", '{"text": ""}', gzip.compress(b"")], ids=range(5))
def test_no_pages(load, content):
    with pytest.raises(InputError, match="holds no pages"):
        load(content)


def test_paths_that_are_not_files(tmp_path):
    for data, message in [
        (tmp_path, "is a folder"),
        (tmp_path / "absent", "no file"),
        ("~$absent.jsonl", "no file"),
        ("", "not a path"),
        ("a\0b", "not a path"),
        (None, "Give the path"),
    ]:
        with pytest.raises(InputError, match=message):
            mimlviz.load(data)


def test_an_existing_file_beats_the_name_sample(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sample").write_text(GOOD, encoding="utf-8")
    assert len(mimlviz.load("sample")) == 1


def test_the_size_limit_holds_packed_and_unpacked(load, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    (big := tmp_path / "big").touch()
    os.truncate(big, 2**20 + 1)
    with pytest.raises(InputError, match="more than 1 MiB"):
        mimlviz.load(big)
    with pytest.raises(InputError, match="more than 1 MiB"):
        load(gzip.compress(b" " * 2**22))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("name"), inner),
    max_leaves=4,
)
FIELDS = st.sampled_from(["id", "title", "tags", "url", "section_starts"])


@given(st.lists(st.dictionaries(FIELDS, VALUES, max_size=3), max_size=3))
def test_no_other_field_can_lose_a_page(load, records):
    assert len(load([record | {"text": "Fine."} for record in [{}, *records]])) == len(records) + 1


@given(st.binary(max_size=30), st.integers(0, 400))
def test_any_damage_gives_pages_or_an_input_error(load, junk, at):
    with suppress(InputError):
        load(CLEAN.encode()[:at] + junk + CLEAN.encode()[at:])
