"""A folder or zip file of pictures with a table of their labels."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import overload

from PIL.Image import Image

from mimlviz.bags.images import open_picture
from mimlviz.bags.sbn import sbn
from mimlviz.core.arrays import Floats
from mimlviz.core.bagset import BagSet
from mimlviz.core.errors import InputError, Skipped
from mimlviz.core.progress import tracked
from mimlviz.core.records import encodable
from mimlviz.data.bagsets.label_table import LabelTable, PictureIndex, find_table, is_label_table
from mimlviz.data.files.archives import Archive, is_picture_name
from mimlviz.data.files.reading import name_of, naming
from mimlviz.data.tables import labels
from mimlviz.data.tables.delimited import Column


@dataclass(frozen=True)
class Pictures(Sequence[Image]):
    """Some of an archive's pictures, each read when it is asked for."""

    archive: Archive
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    @overload
    def __getitem__(self, at: int) -> Image: ...
    @overload
    def __getitem__(self, at: slice) -> "Pictures": ...
    def __getitem__(self, at: int | slice) -> "Image | Pictures":
        if isinstance(at, slice):
            return Pictures(self.archive, self.names[at])
        try:
            return open_picture(self.archive.read(self.names[at]))
        except InputError as error:
            raise InputError(f"Cannot show {self.names[at]} of {self.archive.path}: {error}") from error

    def __repr__(self) -> str:
        return f"<{len(self):,} pictures in {self.archive.path}>"


def are_labelled(archive: Archive, names: Sequence[str], tags: labels.Tags) -> bool:
    with suppress(InputError):
        return bool(find_table(archive, names, PictureIndex(list(filter(is_picture_name, names))), tags))
    return any(map(is_label_table, names))


def read_pictures(path: Path, names: Sequence[str], tags: labels.Tags) -> BagSet:
    """A bag for each picture that the table lists, in its order. All other pictures are reported."""
    archive = Archive(path.absolute())
    pictures = [name for name in names if is_picture_name(name)]
    index = PictureIndex(pictures)
    with naming(path):
        table = find_table(archive, names, index, tags)
        listed, skipped = _listed_pictures(table, index)
        with naming(table.name):
            columns = [Column(c.name, [c.cells[at] for at in listed]) for c in table.label_columns]
            found = labels.read_labels(columns, list(listed.values()), add_names=True)
        row_of = {name: at for at, name in enumerate(dict.fromkeys(listed.values()))}
        bags: dict[str, Floats] = {}
        for name in tracked("Turning pictures into bags", list(row_of)):
            try:
                bags[name] = sbn(open_picture(archive.read(name)))
            except InputError as error:
                skipped.append(Skipped(encodable(name), str(error)))
        if not bags:
            raise InputError(f"No picture could be read ({skipped[0].where}: {skipped[0].reason}).")
    unlisted = [
        Skipped(encodable(name), f"no row of {table.name} names it")
        for name in pictures
        if name not in row_of
    ]
    return BagSet(
        list(bags.values()),
        found.matrix[[row_of[name] for name in bags]],
        label_names=found.names,
        ids=[encodable(name) for name in bags],
        pictures=Pictures(archive, tuple(bags)),
        skipped=[*skipped, *unlisted, *table.skipped],
        name=name_of(path.resolve()),
    )


def _listed_pictures(table: LabelTable, index: PictureIndex) -> tuple[dict[int, str], list[Skipped]]:
    """The picture of each row that has just one."""
    listed, skipped = {}, []
    for at, (row, cell) in enumerate(zip(table.rows, table.files, strict=True)):
        if len(found := index.find(cell, table.name)) == 1:
            listed[at] = found[0]
        else:
            reason = f"it could be {found[0]} or {found[1]}" if found else "there is no such picture"
            skipped.append(Skipped(f"{table.name}, line {row.line}, {cell[:200]!r}", encodable(reason)))
    if not listed:
        raise InputError(f"No row names just one picture ({skipped[0].where}: {skipped[0].reason}).")
    return listed, skipped
