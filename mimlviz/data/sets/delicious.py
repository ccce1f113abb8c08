"""DeliciousMIL, as Soleimani and Miller publish it: pages of numbered stems, and some judged sentences."""

import re
from itertools import accumulate
from pathlib import Path

from mimlviz.core.errors import InputError
from mimlviz.core.records import Corpus, JudgedPassage, Page
from mimlviz.data.files.archives import Archive
from mimlviz.data.files.reading import Contents

_BREAK = "\n\n"


def read_delicious(path: Path, contents: Contents, _: object) -> Corpus:
    """A sentence is a paragraph. Only test pages have judged sentences."""
    archive = Archive(path.absolute())

    def lines(name: str) -> list[str]:
        return Contents(archive.read(name)).text.strip().split("\n")

    def numbered(name: str) -> dict[int, str]:
        return {int(number): word for word, _, number in (line.rpartition(",") for line in lines(name))}

    def flagged(flags: list[str]) -> list[str]:
        return [tags[at] for at, flag in enumerate(flags) if flag == "1"]

    try:
        words, tags, pages = numbered("vocabs.txt"), numbered("labels.txt"), []
        judged: dict[str, dict[int, list[str]]] = {}
        for page, sentence, *flags in map(str.split, lines("labeled_test_sentences.dat")):
            judged.setdefault(f"test-{page}", {})[int(sentence)] = flagged(flags)
        for part in [p for p in ("test", "valid", "train") if f"{p}-data.dat" in (contents.members or ())]:
            rows = zip(lines(f"{part}-data.dat"), lines(f"{part}-label.dat"), strict=True)
            for number, (line, labels) in enumerate(rows):
                name = f"{part}-{number}"
                stems = [[words[int(n)] for n in s.split()] for s in re.split(r"<\d+>", line)[2:]]
                texts = [" ".join(sentence).capitalize() + "." for sentence in stems]
                starts = [0, *accumulate(len(text + _BREAK) for text in texts)]
                passages = [
                    JudgedPassage(starts[at], starts[at] + len(texts[at]), own)
                    for at, own in judged.get(name, {}).items()
                ]
                pages.append(
                    Page(_BREAK.join(texts), id=name, tags=flagged(labels.split()), passages=passages)
                )
    except (LookupError, ValueError) as error:
        raise InputError(f"{path} lacks a file of DeliciousMIL, or has a damaged one ({error}).") from error
    return Corpus(pages, name="delicious", format="delicious")
