"""Reading bags from MATLAB and ARFF files, and the scene set."""

import csv
import gzip
import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.io import loadmat, savemat
from scipy.io.arff import loadarff

import mimlviz
from mimlviz import InputError
from mimlviz.data.files import reading as files
from mimlviz.data.sets.scene import read_scene, scene_folds

BAGS = [[[1, 2], [3, 250]], [[5, 6]], [[7, 8], [9, 10], [0, 0]]]
LABELS = np.array([[1, 0], [0, 1], [1, 1]])


def contents(data):
    return [bag.tolist() for bag in data.bags], data.labels.tolist()


def cells(bags, dtype=float):
    column = np.empty((len(bags), 1), dtype=object)
    for at, bag in enumerate(bags):
        column[at, 0] = bag if isinstance(bag, str) else np.array(bag, dtype)
    return column


@pytest.fixture
def mat(tmp_path):
    def mat(**variables):
        savemat(tmp_path / "my bags.dat", variables, appendmat=False, do_compression=True)
        return mimlviz.load(tmp_path / "my bags.dat")

    return mat


@pytest.mark.parametrize(
    "variables",
    [
        {"bags": cells(BAGS), "targets": 2 * LABELS.T - 1},
        {"bags": cells(BAGS, np.uint8).T, "target": 2 * LABELS - 1},
        {"Bags": cells(BAGS), "Targets": LABELS.astype(bool)},
        {"bags": cells(BAGS), "targets": sparse.csc_array(LABELS.T.astype(float))},
        {
            "train_bags": cells(BAGS[:2]),
            "train_target": 2 * LABELS[:2].T - 1,
            "test_bags": cells(BAGS[2:]),
            "test_target": 2 * LABELS[2:].T - 1,
        },
    ],
)
def test_matlab_layouts(mat, variables):
    data = mat(**variables)
    assert contents(data) == (BAGS, LABELS.tolist())
    assert (data.name, data.ids, data.bags[0].dtype) == ("my bags", ("1", "2", "3"), float)


@pytest.mark.parametrize("names", [np.array(["sea", "forêt noire"], dtype=object), ["sea", "forêt noire"]])
def test_matlab_class_names_as_cells_or_characters(mat, names):
    assert mat(bags=cells(BAGS), targets=LABELS, class_name=names).label_names == ("sea", "forêt noire")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"bags": cells([BAGS[0], [], BAGS[2]])}, "Bag '2' is empty"),
        ({"bags": cells([BAGS[0], BAGS[1], [[1, np.nan]]])}, "Bag '3' holds NaN"),
        ({"bags": cells([[[1, 2, 3]], BAGS[1], BAGS[2]])}, "Bag '1' has 3 features where 2"),
        ({"bags": cells([BAGS[0], "text", BAGS[2]])}, "Bag '2' is not a matrix"),
        ({"bags": np.ones((3, 2))}, "column of cells"),
        ({"targets": np.ones((2, 4))}, "each of the 3 bags"),
        ({"targets": [[1, -1], [-1, 1], [1, 0]]}, "Bag '3' has the target 0"),
        ({"class_name": ["one"]}, "2 different names"),
    ],
)
def test_matlab_faults(mat, changes, message):
    with pytest.raises(InputError, match=f"my bags.dat: .*{message}"):
        mat(**{"bags": cells(BAGS), "targets": LABELS} | changes)


def test_matlab_files_that_cannot_be_read(mat, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"no variable 'targets'.*bags, y"):
        mat(bags=cells(BAGS), y=LABELS)
    path = tmp_path / "my bags.dat"
    for data, message in [(path.read_bytes()[:200], "damaged"), (b"MATLAB 7.3 MAT-file", "-v7")]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=message):
            mimlviz.load(path)
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MiB"):
        mat(bags=np.zeros(2**18))


def test_no_wrong_byte_in_an_uncompressed_matlab_file_is_a_crash(tmp_path):
    savemat(path := tmp_path / "bags.mat", {"bags": cells(BAGS[:2]), "targets": LABELS[:2]})
    whole = path.read_bytes()
    for at in range(128, 280):
        for byte in (8, 14):
            path.write_bytes(whole[:at] + bytes([byte]) + whole[at + 1 :])
            with suppress(InputError):
                mimlviz.load(path)


ARFF = r"""% A comment
@RELATION 'two labels'
@attribute id {a,'b, 2',c,absent}
@attribute bag relational
  @attribute f0 numeric
  @attribute f1 real
@end bag
@attribute sea {0,1}
@attribute 'red sky'{0,1}

@data
a,'1,2\n3,2.5E2',1,0
'b, 2', "5, 6", 0, 1 % another
c,"7,8\r\n9,10\n0,0",1,1
"""


def xml(*names):
    labels = "".join(f'<label name="{name}"/>' for name in names)
    return f'<?xml version="1.0"?><labels xmlns="http://mulan.sourceforge.net/labels">{labels}</labels>'


@pytest.fixture
def arff(tmp_path):
    def arff(text=ARFF, beside=None, **named):
        for name, content in ({"set": xml("red sky", "sea")} if beside is None else beside).items():
            (tmp_path / f"{name}.xml").write_text(content, encoding="utf-8")
        (tmp_path / "set_train.arff").write_bytes(text if isinstance(text, bytes) else text.encode())
        return mimlviz.load(tmp_path / "set_train.arff", **named)

    return arff


@pytest.mark.parametrize(
    "text",
    [ARFF, "\ufeff" + ARFF.replace("\n", "\r\n"), ARFF.encode("utf-16"), gzip.compress(ARFF.encode())],
    ids=range(4),
)
def test_arff_labels_are_matched_by_name(arff, text):
    data = arff(text)
    assert contents(data) == (BAGS, LABELS.tolist())
    assert (data.ids, data.label_names, data.skipped) == (("a", "b, 2", "c"), ("sea", "red sky"), ())


@pytest.mark.parametrize(
    "beside",
    [
        {"set_train": xml("sea"), "set": xml("sea", "red sky")},
        {"set": xml("sea"), "other": xml("red sky")},
        {"labels": xml("sea"), "copy": xml("sea"), "other": xml("wren"), "junk": "<"},
    ],
)
def test_the_nearest_xml_file_wins(arff, beside):
    data = arff(beside=beside)
    assert (data.label_names, data.skipped[0].where) == (("sea",), "attribute 'red sky'")


def test_tags_stands_in_for_the_xml_file(arff):
    assert arff(beside={}, tags="sea, red sky").labels.tolist() == LABELS.tolist()


@pytest.mark.parametrize(
    ("beside", "message"),
    [
        ({}, "No XML file.*set_train.xml.*--tags"),
        ({"one": xml("sea"), "two": xml("red sky")}, "one.xml or two.xml"),
        ({"set": xml("sea", "wren")}, "set.xml lists 'wren'"),
        ({"set": "<labels>"}, "not valid XML"),
        ({"set": '<!DOCTYPE l [<!ENTITY s "sea">]><labels><label name="&s;"/></labels>'}, "never expanded"),
    ],
)
def test_a_missing_or_doubtful_xml_file(arff, beside, message):
    with pytest.raises(InputError, match=message):
        arff(beside=beside)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"5, 6"', '""', "Bag 'b, 2' on line 13 is empty"),
        ('"5, 6"', "?", "Bag 'b, 2' on line 13 is empty"),
        ("9,10", "9,?", "Bag 'c'.*missing"),
        ("9,10", "9,NaN", "Bag 'c' holds NaN"),
        ("9,10", "9", "Bag 'c'.*1 features where 2"),
        ('",1,1', '",1', "Bag 'c' has 3 values"),
        ('",1,1', '",1,?', "Bag 'c' has no value for the label 'red sky'"),
        ('",1,1', '",1,7', "Bag 'c' has '7'"),
        ('",1,1', "", "Bag 'c' on line 14 is cut off"),
        ('c,"', 'a,"', "Bag 'a' comes a second time"),
        ("relational", "string", "one relational attribute"),
    ],
)
def test_arff_faults(arff, old, new, message):
    with pytest.raises(InputError, match=message):
        arff(ARFF.replace(old, new))


@given(st.text("'\",\\n%{@ \n1", max_size=4), st.integers(0, len(ARFF)), st.integers(0, 9))
def test_a_damaged_arff_gives_bags_or_an_input_error(tmp_path_factory, junk, at, lost):
    path = tmp_path_factory.getbasetemp() / "damaged.arff"
    path.write_text(ARFF[:at] + junk + ARFF[at + lost :], encoding="utf-8")
    with suppress(InputError):
        mimlviz.load(path, tags="sea")


def test_the_birds_and_their_parts(shared):
    folder = shared("data/miml")
    whole, train, test = (
        mimlviz.load(folder / f"miml_birds{part}.arff") for part in ("", "_random_80train", "_random_20test")
    )
    assert [(len(data), sum(map(len, data.bags))) for data in (whole, train, test)] == [
        (257, 2062),
        (205, 1628),
        (52, 434),
    ]
    for part in train, test:
        inside = [whole.ids.index(bag) for bag in part.ids]
        assert part.labels.tolist() == whole.labels[inside].tolist()
        np.testing.assert_allclose(
            np.vstack(part.bags), np.vstack([whole.bags[at] for at in inside]), atol=1e-6
        )
    text = (folder / "miml_birds_random_20test.arff").read_text(encoding="utf-8")
    rows, _ = loadarff(io.StringIO(text.replace("'", '"')))
    assert contents(test) == (
        [[list(instance) for instance in row["bag"].tolist()] for row in rows],
        [[int(row[name]) for name in test.label_names] for row in rows],
    )


def test_reuters(shared):
    path = shared("data/miml/miml-text-data.mat")
    data, raw = mimlviz.load(path), loadmat(path)
    assert (len(data), sum(map(len, data.bags)), data.bags[0].dtype) == (2000, 7119, float)
    assert np.array_equal(data.labels, raw["target"].T > 0)


def test_each_scene_bag_has_its_own_picture_and_the_labels_can_be_corrected(shared):
    folder = shared("data/scene")
    published, corrected = mimlviz.load(folder), read_scene(folder, corrected=True)
    _, *pairs = csv.reader((folder / "bag_to_image.csv").read_text(encoding="utf-8").splitlines())
    header, *rows = csv.reader((folder / "image_labels.csv").read_text(encoding="utf-8").splitlines())
    truth = {file: list(map(int, flags)) for file, *flags in rows}
    assert published.ids == tuple(file for _, file in pairs)
    assert published.label_names == tuple(header[1:])
    assert published.labels.tolist() == list(truth.values())
    assert corrected.labels.tolist() == [truth[file] for file in corrected.ids]
    assert (published.labels != corrected.labels).any(axis=1).sum() == 217
    for at in (1, 399, 400, 801, 1999):
        assert np.abs(mimlviz.sbn(published.pictures[at]) - published.bags[at]).max() < 2
    order = loadmat(folder / "10CV.mat")["Indexes"].ravel()
    assert np.array_equal(scene_folds(folder), order.reshape(10, 200) - 1)


def test_a_bag_set_checks_its_ids_and_pictures():
    with pytest.raises(InputError, match="Bag 'b' is empty"):
        mimlviz.BagSet([[[1]], []], [[1], [0]], ids=["a", "b"])
    for extra in {"ids": ["a", "a", "b"]}, {"ids": ["a"]}, {"ids": "abc"}, {"pictures": []}:
        with pytest.raises(InputError, match=f"{next(iter(extra))} must"):
            mimlviz.BagSet(BAGS, LABELS, **extra)
