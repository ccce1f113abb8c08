"""Records of arrays as bytes that can be used where they lie, so that processes share one copy."""

import json
import math
import struct
import zlib
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from mmap import mmap
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

T = TypeVar("T", bound=type)

_HEAD = struct.Struct("<IQ")  # the checksum of all that follows the head, and the length of the JSON
_ALIGN = 64
_RECORDS: dict[str, type] = {}


def packable(record: T) -> T:
    """Allow a dataclass to be packed. Unpacking builds no other class, and so runs no stranger's code."""
    _RECORDS[record.__name__] = record
    return record


def pack(value: object) -> Iterator[bytes | memoryview]:
    """A head, JSON, then the arrays. `value` is made of arrays, packable records, lists and scalars."""
    blocks: list[bytes | memoryview] = []

    def describe(item: Any) -> dict[str, Any]:
        if isinstance(item, np.ndarray) and not item.dtype.hasobject:
            start = sum(map(len, blocks))
            blocks.extend([item.ravel().view(np.uint8).data, bytes(-item.nbytes % _ALIGN)])
            return {"is": "array", "dtype": item.dtype.str, "shape": item.shape, "start": start}
        if isinstance(item, sparse.csr_array):
            return {"is": "sparse", "parts": [item.data, item.indices, item.indptr], "shape": item.shape}
        if not is_dataclass(item) or _RECORDS.get(type(item).__name__) is not type(item):
            raise TypeError(f"{type(item).__name__} is not packable")
        return {"is": type(item).__name__, "fields": [getattr(item, spec.name) for spec in fields(item)]}

    text = json.dumps(value, default=describe, separators=(",", ":")).encode()
    text += b" " * (-(_HEAD.size + len(text)) % _ALIGN)
    checksum = zlib.crc32(text)
    for block in blocks:
        checksum = zlib.crc32(block, checksum)
    yield from (_HEAD.pack(checksum, len(text)), text, *blocks)


def unpack(content: bytearray | mmap) -> Any:
    """The arrays are views of `content`. Raises ValueError if it is not what `pack` gave."""
    if len(content) < _HEAD.size:
        raise ValueError("cut short")
    checksum, length = _HEAD.unpack_from(content)
    body = memoryview(content)[_HEAD.size :]
    if zlib.crc32(body) != checksum:
        raise ValueError("wrong checksum")

    def build(item: dict[str, Any]) -> Any:
        if item["is"] == "array":
            shape = item["shape"]
            return np.frombuffer(body, item["dtype"], math.prod(shape), length + item["start"]).reshape(shape)
        if item["is"] == "sparse":
            return sparse.csr_array(tuple(item["parts"]), shape=tuple(item["shape"]))
        return _RECORDS[item["is"]](*item["fields"])

    return json.loads(bytes(body[:length]), object_hook=build)
