"""`suggest -o` beside `train`, each as a command."""

import csv
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import Row, at_most, best_of

from mimlviz import Tagger, load


def measure(data: Path) -> Iterator[Row]:
    pages = data / "text/blog18f.jsonl.gz"

    def run(*arguments: object) -> None:
        subprocess.run(
            [sys.executable, "-m", "mimlviz", *map(str, arguments)], check=True, capture_output=True
        )

    with TemporaryDirectory() as folder:
        model, table = Path(folder, "model"), Path(folder, "tags.csv")
        training, _ = best_of(3, lambda: run("train", pages, "-o", model))
        suggesting, _ = best_of(3, lambda: run("suggest", model, pages, "-o", table))
        with table.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        tagger = Tagger.open(model)
    for page, row in list(zip(load(pages).pages, rows, strict=True))[::25]:
        listed = [one.rpartition(" ")[0] for one in row["suggestions"].split("; ")]
        assert listed == [suggestion.tag for suggestion in tagger.suggest(page)], page.id
    assert all(row["evidence"] for row in rows)
    what = "`suggest -o` on blog18f, with sentences and evidence"
    yield at_most(1.5, what, suggesting, "`train`", training, "tags as `Tagger.suggest` gives them")
