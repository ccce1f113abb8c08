"""The encoding of a web page, which may declare the wrong one or none."""

import codecs
import re
from contextlib import suppress

from mimlviz.data.files.reading import NOT_WESTERN, wide_encoding

_DECLARED = re.compile(rb"""<(?:meta|\?xml)\b[^<>]{0,300}?(?:charset|encoding)\s*=["'\s]*([\w-]+)""", re.I)
# Browsers read these names as their supersets, and so pages rely on it.
_WIDER = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "shift_jis": "cp932",
    "euc_kr": "cp949",
}
_HEAD = 50_000  # bytes


def decode_html(raw: bytes, charset: str | None = None) -> str:
    """Bytes that are good UTF-8 are hardly ever anything else, so that comes before what is declared."""
    if wide := wide_encoding(raw):
        return raw.decode(wide, "replace").removeprefix("\ufeff")
    text = raw.decode("utf-8-sig", "replace")
    n_faults = text.count("\ufffd") - raw.count("\ufffd".encode())
    n_foreign = len(text) - len(text.encode("ascii", "ignore"))
    if 5 * n_faults <= n_foreign and b"\x1b$B" not in raw:  # ISO-2022-JP is all ASCII
        return text
    is_western = not NOT_WESTERN.search(raw)
    for name in [charset or "", *(name.decode() for name in _DECLARED.findall(raw[:_HEAD]))]:
        with suppress(LookupError, ValueError):
            name = codecs.lookup(name).name
            name = _WIDER.get(name, name)
            if not name.startswith("utf") and (name != "cp1252" or is_western):
                declared = raw.decode(name, "replace")
                if 50 * declared.count("\ufffd") <= n_foreign:
                    return declared
    if not is_western:
        from charset_normalizer import from_bytes

        if guess := from_bytes(raw, preemptive_behaviour=False).best():
            return str(guess)
    return raw.decode("cp1252", "replace")
