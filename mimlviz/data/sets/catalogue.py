"""The public sets: their makers' terms, their pinned sources, and where they are kept."""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mimlviz.core.errors import InputError, one_of
from mimlviz.data.files.archives import Archive
from mimlviz.data.files.reading import read_contents
from mimlviz.storage.folders import data_home

BAGS_FILE, FOLDS_FILE, PICTURES_FILE = "miml-image-data.mat", "10CV.mat", "images.zip"  # of the scenes


@dataclass(frozen=True)
class Source:
    """A file that is found at `base` + `file`."""

    base: str
    file: str
    sha256: str

    @property
    def url(self) -> str:
        return self.base + self.file

    def matches(self, path: Path) -> bool:
        return hashlib.sha256(read_contents(path).data).hexdigest() == self.sha256


@dataclass(frozen=True)
class PictureSource:
    """Pictures found at `base` + 1.jpg, 2.jpg and so on, which are kept as one zip file.

    `sha256` is that of the pictures joined in order, so it holds however they are packed.
    """

    base: str
    file: str
    sha256: str
    count: int

    @property
    def names(self) -> list[str]:
        return [f"{number}.jpg" for number in range(1, self.count + 1)]

    def matches(self, path: Path) -> bool:
        archive, digest = Archive(path), hashlib.sha256()
        try:
            for name in self.names:
                digest.update(archive.read(name))
        except InputError:
            return False
        return digest.hexdigest() == self.sha256


@dataclass(frozen=True)
class SiteSource:
    """Some files under a git repository's `folder`, which are kept as one zip file that names the commit."""

    base: str
    repository: str
    commit: str
    folder: str
    file: str = "pages.zip"
    patterns: Sequence[str] = ("**/*.md",)

    @property
    def url(self) -> str:
        return self.base + self.repository

    def matches(self, path: Path) -> bool:
        try:
            with zipfile.ZipFile(path) as packed:
                return packed.comment == self.commit.encode() and packed.testzip() is None
        except (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error):
            return False


@dataclass(frozen=True)
class PublicSet:
    """The first of the `sources` holds the bags or the pages, unless it takes the `whole_folder`."""

    name: str
    summary: str
    terms: str
    sources: Sequence[Source | PictureSource | SiteSource]
    text: bool = False
    whole_folder: bool = False


_GITHUB = "https://raw.githubusercontent.com/"
_LAMDA = _GITHUB + "sandgh/mtp_stage1/11a94301b076edccf9715715eee0108e7800b8e6/emnlp_2016/MIMLSVM/"
_KDIS = _GITHUB + "kdis-lab/MIML/f0e7525becd11e7d3c3d9f5893f06ab11e2063d5/mavenProject/data/"
_PICTURES = (
    _GITHUB + "itanvir/miml-classification/b03da2be3e4909b26c77856a8241603f119a22d5/miml_dataset/images/"
)

_SCENE = PublicSet(
    "scene",
    "2,000 natural scenes with five labels: bags, folds and pictures (26 MB)",
    "For academic use only. Its makers (LAMDA, Nanjing University) require that you cite Zhou and Zhang, "
    "'Multi-Instance Multi-Label Learning with Application to Scene Classification', NIPS 2006, and that you "
    "ask Prof. Zhi-Hua Zhou about any other use. Some pictures are COREL's, and no right to redistribute is "
    "stated. The files come from third-party copies. See http://www.lamda.nju.edu.cn/data_MIMLimage.ashx",
    (
        Source(_LAMDA, BAGS_FILE, "6967efea30ebad3a33a1d91bf1d0f9cdca9a4b7fc619c360d16d38515c6dda91"),
        Source(_LAMDA, FOLDS_FILE, "427501733b4867f61e2d484386ff4e0ccec35e8cb79d539b1fc81cf59a2ef1dd"),
        PictureSource(
            _PICTURES, PICTURES_FILE, "9b3cd49f1b4ffa18325c6eafc66670e315ce4c3ceb0b964caa03a47db7ea49b7", 2000
        ),
    ),
    whole_folder=True,
)
_BIRDS = PublicSet(
    "birds",
    "257 recordings of 19 bird species, whole and as training and test parts (1.4 MB)",
    "Shipped with the KDIS MIML library (Belmonte, Zafra and Gibaja, 2022) under GPL-3.0; the data has no "
    "licence of its own there. It appears to come from the MLSP 2013 bird challenge (Oregon State "
    "University), whose makers' terms were not found. See https://github.com/kdis-lab/MIML",
    tuple(
        Source(_KDIS, f"miml_birds{ending}", sha256)
        for ending, sha256 in {
            ".arff": "9d1745ee3085713d0ee7c5bb66f6817774cc04f44d4f372ddb27366517bff17c",
            ".xml": "6ed955862c45ddc280ba2d94379cb8003ccd13e675aff06126985673adfde952",
            "_random_80train.arff": "420076dd2c001815c5efed577ba29f1d87e74ae6a45ffab01f3ca3de59765d6d",
            "_random_20test.arff": "0177dfad6f1da44c4f4085d6bdf938b2f1e7326f184454c9f83bd3964fab82a2",
        }.items()
    ),
)
_REUTERS = PublicSet(
    "reuters",
    "2,000 news stories as bags of word counts, with seven labels (0.1 MB)",
    "For academic use only. Its makers (LAMDA, Nanjing University) require a citation, and that you ask "
    "Prof. Zhi-Hua Zhou about any other use. It derives from Reuters-21578. The file comes from a "
    "third-party copy. See http://www.lamda.nju.edu.cn/data_MIMLtext.ashx",
    (
        Source(
            _LAMDA, "miml-text-data.mat", "180d3043ba610dcb950e5e982512fac8f07f72b8196e509922cf753b18b4f339"
        ),
    ),
)
_GIT = "https://github.com/"
_BLOG18F = PublicSet(
    "blog18f",
    "About 500 posts of the 18F blog, tagged by their authors (4 MB; needs git)",
    "A work of the US government, in the public domain and under CC0 1.0. "
    "See https://github.com/18F/18f.gsa.gov",
    (SiteSource(_GIT, "18F/18f.gsa.gov", "0a55c75e6d9bc71c80136a3867dac52356177443", "content/posts"),),
    text=True,
)
_DIGITALGOV = PublicSet(
    "digitalgov",
    "Over 2,000 pages of digital.gov, with topics given by its editors (13 MB; needs git)",
    "In the public domain, and under CC0 1.0. See https://github.com/GSA/digitalgov.gov",
    (SiteSource(_GIT, "GSA/digitalgov.gov", "4979583206d90ff1707b097454a9b169ca9e95e4", "content"),),
    text=True,
)
_DELICIOUS = PublicSet(
    "delicious",
    "4,426 del.icio.us pages as stems, with 20 of their users' tags and some judged sentences (needs git)",
    "DeliciousMIL (Soleimani and Miller, CIKM 2016), whose authors also labelled the sentences. Please cite "
    "them. It is drawn from Zubiaga et al.'s DeliciousT140. The repository states no licence, and no right "
    "to redistribute; ask its makers about any use beyond research. See https://github.com/hsoleimani/MLTM",
    (
        SiteSource(
            _GIT,
            "hsoleimani/MLTM",
            "355c469a814b50618a31bdbdd550ccdad8ed543b",
            "Data/Delicious",
            patterns=(
                *("test-data.dat", "test-label.dat", "valid-data.dat", "valid-label.dat"),
                *("vocabs.txt", "labels.txt", "labeled_test_sentences.dat"),
            ),
        ),
    ),
    text=True,
)
PUBLIC_SETS = {entry.name: entry for entry in (_BLOG18F, _DIGITALGOV, _DELICIOUS, _SCENE, _BIRDS, _REUTERS)}


def public_set(name: str) -> PublicSet:
    return PUBLIC_SETS[one_of("The set's name", name, PUBLIC_SETS)]


def folder(name: str) -> Path:
    """Where a set is kept."""
    return data_home() / public_set(name).name


def is_fetched(name: str) -> bool:
    """Whether all of a set's files are there. It is quick, and leaves the checksums to `checked_folder`."""
    return all(os.path.isfile(folder(name) / source.file) for source in public_set(name).sources)  # noqa: PTH113


def checked_folder(name: str) -> Path:
    """The folder of a set whose first file is there. Files may be put there by hand, so all are checked."""
    place, sources = folder(name), public_set(name).sources
    present = [source for source in sources if os.path.isfile(place / source.file)]  # noqa: PTH113
    if sources[0] not in present:
        raise InputError(f"The {name} set has not been fetched. Get it with: mimlviz fetch {name}")
    for source in present:
        if not source.matches(place / source.file):
            raise InputError(
                f"{place / source.file} does not match its checksum. Replace it with: mimlviz fetch {name}"
            )
    return place
