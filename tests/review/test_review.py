"""The review with no widget: its file, its queue and its exports."""

import csv
import io
import json
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from blogs import WORDS, blog, zipped
from scipy.special import expit
from sklearn.metrics import precision_score, recall_score

import mimlviz
from mimlviz import Corpus, InputError, Page
from mimlviz.evaluation.protocol import folds, tagged_rows
from mimlviz.review.cursor import INCOMPLETE, UNTAGGED, Cursor
from mimlviz.review.decisions import ACCEPTED, REJECTED, Review
from mimlviz.review.exports import export, formats
from mimlviz.review.predictions import predict
from mimlviz.review.source import Source

BLOG = blog()
VERSION_1 = Path(__file__).parents[1] / "saved" / "review-v1.json"


@pytest.fixture(autouse=True)
def reviews(tmp_path, monkeypatch):
    monkeypatch.setenv("MIMLVIZ_HOME", str(tmp_path / "my data"))
    return tmp_path / "my data" / "reviews"


@pytest.fixture(scope="module")
def scored():
    return predict(BLOG, "en", tagged_rows(BLOG.pages))


def trained(review):
    return Cursor(review, predict(review.for_learning(), "en", tagged_rows(review.corpus.pages)))


def exported(source, review, ending):
    return export(source, [review.added(row) for row in range(len(review.corpus))], ending)


def test_a_version_1_file_is_found_and_read(reviews):
    reviews.mkdir(parents=True)
    shutil.copy(VERSION_1, reviews)
    pages = [
        Page("Sow the beans in May.", id="beans.md", title="Beans", tags=["gardens"]),
        Page("Knead, then wait.", id="bread.md", title="Bread"),
    ]
    review = Review(Corpus(pages, name="notes.zip"))
    assert [review.added(row) for row in (0, 1)] == [("garden",), ("baking", "crème")]
    assert review.verdict(1, "garden") == REJECTED


def test_nothing_is_written_before_a_decision_and_each_is_on_disk_at_once(reviews):
    review = Review(BLOG)
    assert not reviews.exists()
    review.decide([(1, "baking")], ACCEPTED)
    review.decide([(1, "garden")], REJECTED)
    review.type_in(3, " node.js, 2020,GARDEN ,")
    again = Review(BLOG)
    assert (again.added(1), again.verdict(1, "garden")) == (("baking",), REJECTED)
    assert again.added(3) == ("node.js", "2020", "garden")
    assert not Review(Corpus([replace(p, text=p.text[::-1]) for p in BLOG.pages], name="other")).decided


def test_undo_goes_back_step_by_step_on_disk_too():
    review, seen = Review(BLOG), []
    for act in (
        lambda: review.decide([(1, "baking"), (3, "garden")], ACCEPTED),
        lambda: review.decide([(1, "baking")], REJECTED),
        lambda: review.merge(["C++"], "cycling"),
        lambda: review.type_in(5, "new"),
    ):
        seen.append((review.decided, review.merges))
        act()
    while review.undo():
        again = Review(BLOG)
        assert (again.decided, again.merges) == seen.pop()
    assert not seen


@pytest.mark.parametrize(
    ("edit", "name"),
    [
        (lambda at, page: replace(page, text=page.text + " Thanks for reading."), "blog (1)"),
        (lambda at, page: replace(page, text="Moved. " + page.text), "blog"),
        (lambda at, page: replace(page, id=f"site/{page.id}", title=page.title.upper()), "site"),
        (lambda at, page: replace(page, title="New", text="New.") if at == 1 else page, "blog"),
    ],
)
def test_decisions_follow_pages_that_are_edited_reordered_and_added_to(edit, name):
    Review(BLOG).decide([(1, "baking")], ACCEPTED)
    pages = [Page("A fresh post.", id="fresh"), *(edit(at, page) for at, page in enumerate(BLOG.pages))]
    again = Review(Corpus(pages[::-1], name=name))
    assert {row: entry.accepted for row, entry in again.decided.items()} == {len(pages) - 3: ("baking",)}


def test_a_decision_is_not_given_to_the_page_that_takes_a_position_and_waits_for_its_own():
    texts = [Page(page.text) for page in BLOG.pages]
    Review(Corpus(texts)).decide([(1, "baking")], ACCEPTED)
    fewer = Review(Corpus(texts[:1] + texts[2:]))
    assert not fewer.decided
    fewer.decide([(1, "cycling")], ACCEPTED)
    assert [Review(Corpus(texts)).added(row) for row in (1, 2)] == [("baking",), ("cycling",)]


def test_tabs_that_decide_at_the_same_time_keep_each_others_decisions(reviews):
    def work(numbered):
        for row in range(6):
            numbered[1].decide([(row, f"tab {numbered[0]}")], ACCEPTED)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(work, list(enumerate(Review(BLOG) for _ in range(3)))))
    assert Review(BLOG).counts() == (18, 0)
    assert len(list(reviews.glob("*.json"))) == 1


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[:90], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"baking"', "7"), "damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "newer"),
    ],
)
@pytest.mark.parametrize("reopened", [True, False])
def test_a_damaged_or_newer_file_is_named_and_never_overwritten(spoil, words, reopened):
    review = Review(BLOG)
    review.decide([(1, "baking")], ACCEPTED)
    path = review.file.path
    path.write_text(spoilt := spoil(path.read_text("utf-8")), "utf-8")
    review = Review(BLOG) if reopened else review
    review.decide([(3, "garden")], ACCEPTED)
    assert words in review.file.warning
    assert path.read_text("utf-8") == spoilt
    assert set(Review(BLOG).decided) == ({3} if reopened else {1, 3})


def test_a_decision_that_cannot_be_kept_is_refused_and_does_not_show(reviews):
    reviews.parent.write_text("a file")
    review = Review(BLOG)
    with pytest.raises(InputError, match="MIMLVIZ_HOME"):
        review.decide([(1, "baking")], ACCEPTED)
    assert not review.decided
    assert not review.can_undo


def test_probabilities_are_those_of_taggers_that_never_saw_the_page(scored):
    rows = tagged_rows(BLOG.pages)
    for training, held in [*folds(rows), (rows, np.arange(1, len(BLOG), 2))]:
        tagger = mimlviz.Tagger().fit([BLOG.pages[row] for row in training])
        expected = expit(tagger.decision_function([BLOG.pages[row] for row in held]))
        columns = [scored.tags.index(tag) for tag in tagger.classes_]
        assert scored.probabilities[np.ix_(held, columns)] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("threshold", [0.05, 0.5, 0.8])
def test_the_precision_and_recall_to_expect_are_scikit_learns(scored, threshold):
    truth = [[tag in page.tags for tag in scored.tags] for page in BLOG.pages[::2]]
    offered, expected = scored.probabilities[::2] >= threshold, scored.expect(threshold)
    assert expected.n_right / expected.n_offered == pytest.approx(
        precision_score(truth, offered, average="micro")
    )
    assert expected.n_right / expected.n_true == pytest.approx(recall_score(truth, offered, average="micro"))


def test_the_queues_hold_the_untagged_pages_and_the_one_that_misses_a_tag(scored):
    cursor = Cursor(Review(BLOG), scored, 0.25)
    rows = cursor.queue(UNTAGGED)
    assert sorted(rows) == list(range(1, len(BLOG), 2))
    tops = [scored.offers(row, 1, 1)[0] for row in rows]
    assert [tag for tag, _ in tops] == [list(WORDS)[row % 3] for row in rows]
    assert tops == sorted(tops, key=lambda top: -top[1])
    cursor.show(INCOMPLETE)
    first = cursor.lines()[0]
    assert (cursor.row, first.tag) == (0, "baking")
    assert first.passage.source.text in BLOG.pages[0].text


def test_accepting_all_spares_rejections_and_is_one_step(scored):
    cursor = Cursor(Review(BLOG), scored)
    cursor.judge(REJECTED)
    cursor.accept_all()
    assert cursor.review.counts() == (17, 1)
    cursor.undo()
    assert cursor.review.counts() == (0, 1)


def test_the_cursor_shows_what_was_typed_and_what_accepting_all_has_left(scored):
    cursor = Cursor(Review(BLOG), scored)
    cursor.type_in("one, two")
    assert cursor.lines()[cursor.line].tag == "two"
    *_, last_but_one, last = cursor.queue(UNTAGGED)
    cursor.set_threshold(cursor.confidence[[last_but_one, last]].mean())
    cursor.accept_all()
    assert cursor.row == last


def test_retraining_learns_typed_tags_and_merges_but_is_measured_on_the_pages_that_came_tagged():
    review = Review(BLOG)
    for row in (1, 7, 13, 19):
        review.type_in(row, "bread, baking")
    review.merge(["C++"], "cycling")
    cursor = trained(review)
    assert cursor.predictions.tags == ("baking", "bread", "cycling", "garden")
    assert [tag for tag, _ in cursor.predictions.offers(25, 1, 2)] == ["baking", "bread"]
    assert cursor.predictions.expect(0.5).n_pages == 18
    assert cursor.row not in review.decided


def test_pages_with_no_tags_at_all_can_be_tagged_by_hand_until_there_is_a_model():
    cursor = trained(Review(Corpus([replace(page, tags=()) for page in BLOG.pages])))
    assert "No page has a tag" in cursor.predictions.missing
    for row in range(9):
        cursor.type_in(list(WORDS)[row % 3])
        cursor.turn(1)
    cursor = trained(cursor.review)
    assert cursor.lines()[0].tag == list(WORDS)[cursor.row % 3]


def test_the_zip_comes_back_the_same_but_for_the_new_tags():
    content = zipped(BLOG, photo=b"\x89PNG\0\1")
    source = Source("my blog.zip", content).read()
    rows = {page.id: row for row, page in enumerate(source.data.pages)}
    review = Review(source.data)
    review.type_in(rows["posts/1.md"], "baking, no")
    review.decide([(rows["posts/2.md"], "cycling")], REJECTED)
    review.merge(["C++"], "code")
    made = exported(source, review, "zip")
    assert (made.name, made.left) == ("my blog-tagged.zip", [])
    old, new = (zipfile.ZipFile(io.BytesIO(one)) for one in (content, made.content))
    listing = [[(m.filename, m.date_time, m.external_attr) for m in one.infolist()] for one in (old, new)]
    assert listing[0] == listing[1]
    assert [name for name in old.namelist() if old.read(name) != new.read(name)] == [
        "posts/1.md",
        "posts/2.md",
    ]
    assert new.read("posts/2.md") == old.read("posts/2.md").replace(b'"C++"]', b'"C++", "code"]')
    tags = {page.id: page.tags for page in Source(made.name, made.content).read().data.pages}
    assert tags == {p.id: p.tags for p in BLOG.pages} | {
        "posts/1.md": ("baking", "no"),
        "posts/2.md": ("cycling", "C++", "code"),
    }


def test_a_zip_keeps_its_sites_key_its_unflagged_names_and_files_that_take_no_front_matter():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("a.md", "---\ntopics: [old]\n---\nOne.")
        archive.writestr("cafXX.md", "Two.")
        archive.writestr("plain.txt", "Three.")
    source = Source("site.zip", out.getvalue().replace(b"cafXX", "café".encode())).read()
    made = export(source, [["new"]] * 3, "zip")
    assert made.content.count("café.md".encode()) == 2
    assert [one.where for one in made.left] == ["plain.txt"]
    again = Source(made.name, made.content).read().data
    assert ([page.tags for page in again.pages], again.fields["tags"]) == (
        [("old", "new"), ("new",), ()],
        "topics",
    )


def test_tables_and_bookmarks_hold_old_and_new_tags_as_text():
    marks = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>
    <DT><A HREF="https://example.org/?a=1&amp;b=2" TAGS="rare">=1+1 &lt;b&gt;</A><DD>My note
    <DT><A HREF="https://example.org/two">Two</A></DL>"""
    source = Source("marks.html", marks.encode()).read()
    assert formats(source) == ["csv", "jsonl", "html"]
    review = Review(source.data)
    review.type_in(0, 'a "b" <c>')
    wanted = [("rare", 'a "b" <c>'), ()]
    lines = exported(source, review, "jsonl").content.splitlines()
    assert [tuple(json.loads(line)["tags"]) for line in lines] == wanted
    first = next(csv.DictReader(io.StringIO(exported(source, review, "csv").content.decode("utf-8-sig"))))
    assert (first["title"], first["tags"]) == ("'=1+1 <b>", 'rare, a "b" <c>')
    again = Source("again.html", exported(source, review, "html").content).read().data
    assert again.pages == tuple(replace(p, tags=t) for p, t in zip(source.data.pages, wanted, strict=True))
