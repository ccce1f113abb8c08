"""Bags built in memory, and the digit pictures."""

import dataclasses

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.model_selection import cross_val_score

import mimlviz
from mimlviz import BagSet, InputError

BAGS, LABELS = [[[0, 1], [2, 3]], [[4, 5]]], [[1, 0], [1, 1]]


def test_is_a_frozen_copy():
    bags, labels = [np.array(bag, dtype=float) for bag in BAGS], np.array(LABELS)
    data = BagSet(bags, labels)
    bags[0][:], labels[:] = 9, 0
    assert [bag.tolist() for bag in data.bags] == BAGS
    assert (data.labels.tolist(), data.label_names, len(data)) == (LABELS, ("0", "1"), 2)
    with pytest.raises(dataclasses.FrozenInstanceError):
        data.bags = ()
    for array in (data.bags[0], data.labels):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_takes_sparse_bags_and_an_array_of_names():
    data = BagSet(list(map(sparse.csr_array, BAGS)), LABELS, label_names=np.array(["sea", "sky"]))
    assert [bag.toarray().tolist() for bag in data.bags] == BAGS
    assert data.label_names == ("sea", "sky")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bags": [BAGS[0], []]}, "Bag 1 is empty"),
        ({"bags": [BAGS[0], [[1, 2, 3]]]}, "Bag 1 has 3 features"),
        ({"bags": [BAGS[0], [[1, np.nan]]]}, "Bag 1 holds NaN"),
        ({"bags": [[1, 2], BAGS[1]]}, "Bag 0 must be 2-D"),
        ({"bags": None}, "Bags must be a list"),
        ({"labels": [[1, 0]]}, "2 bags but labels has 1"),
        ({"labels": [[1, -1], [1, 1]]}, "labels must be a matrix of 0 and 1"),
        *(({"label_names": names}, "label_names must") for names in ("ab", 2, ["a"], ["a", "a"], {"a", "b"})),
    ],
)
def test_errors_say_what_is_wrong(changes, message):
    with pytest.raises(InputError, match=message):
        BagSet(**{"bags": BAGS, "labels": LABELS} | changes)


def test_each_digit_is_in_one_picture_which_is_labelled_with_their_set():
    data, (pixels, digits) = mimlviz.load("digits"), load_digits(return_X_y=True)
    unused = {(row / 16).tobytes(): str(digit) for row, digit in zip(pixels, digits, strict=True)}
    for bag, labels in zip(data.bags, data.labels, strict=True):
        assert {unused.pop(row.tobytes()) for row in bag} == set(np.array(data.label_names)[labels > 0])
    assert not unused
    assert (len(data), {len(bag) for bag in data.bags}) == (599, {2, 3, 4})
    assert (mimlviz.load("digits").labels == data.labels).all()
    assert cross_val_score(mimlviz.MLkNN(), data.bags, data.labels, cv=2).min() > 0.7


def test_an_existing_path_beats_the_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "digits").write_text('{"text": "One, two."}', encoding="utf-8")
    assert mimlviz.load("digits").pages[0].text == "One, two."


def test_what_needs_pages_says_so(run, tmp_path):
    with pytest.raises(InputError, match="needs pages of text"):
        mimlviz.Tagger().fit(mimlviz.load("digits"))
    status, _, said = run("train", "digits", "-o", tmp_path / "model")
    assert status == 2
    assert "needs pages of text" in said


def test_two_classes_become_one_column_for_the_second():
    data = BagSet(BAGS, ["musk", "inert"])
    assert (data.labels.tolist(), data.label_names) == ([[1], [0]], ("musk",))


def test_a_notebook_shows_the_first_bags_with_names_as_text():
    shown = BagSet(BAGS, LABELS, label_names=["<b>sea", "sky"], ids=["<i>", "b"])._repr_html_()
    assert all(part in shown for part in ("&lt;b&gt;sea (2), sky (1)", "&lt;i&gt;", ">&lt;b&gt;sea, sky<"))
    assert "<b>" not in shown
