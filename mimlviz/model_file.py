"""Saved models. Every version in docs/reference/saved-models.md must stay readable."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mimlviz.bags.sections import Reader
from mimlviz.bags.terms import Idf, Vocabulary
from mimlviz.core.errors import InputError
from mimlviz.core.plugins import part_name
from mimlviz.core.settings import Settings
from mimlviz.methods.base import method_for
from mimlviz.methods.left_out import LeftOut
from mimlviz.passages.weights import StemWeights
from mimlviz.pipeline import Model
from mimlviz.storage.model_zip import Damaged, Stored, reading_stored, write_stored
from mimlviz.storage.writing import replacing

FORMAT = "mimlviz model"
VERSION = 2


def save_model(path: Path, model: Model, given: Mapping[str, Any]) -> None:
    """`given` holds the settings as the user gave them, with None for a default."""
    if not isinstance(model.reader, Reader):
        raise InputError("Only a tagger of text can be saved, and this one has learnt from bags of numbers.")
    checked = Settings() | given
    for name, value in (*checked.items(), *model.settings.items()):
        if not isinstance(value, str | int | float | None):
            raise InputError(
                f"This tagger cannot be saved: its {name} is your own {part_name(value)}, and a saved model "
                f"holds no code. Use a named {name}, or fit it again where it is needed."
            )
    vocabulary, idf = model.reader.vocabulary, model.reader.idf
    # Only TextTiling reads these, and they are the one place where a word of a single page is kept.
    frequency = idf.frequency if model.settings.segmenter == "texttiling" else {}
    values = {
        "format": FORMAT,
        "version": VERSION,
        "settings": {name: None if value is None else checked[name] for name, value in given.items()},
        "fitted_settings": dict(model.settings),
        "tags": list(model.tags),
        "n_pages": idf.n_documents,
        "stop_words": sorted(model.stop_words),
        "stems": list(frequency),
        "stem_pages": np.array(list(frequency.values()), dtype=np.int64),
        "terms": list(vocabulary.terms),
        "term_idf": vocabulary.idf,
        "log_tf": vocabulary.log_tf,
        "name_only": sorted(model.name_only),
        "left_out": model.fitted.left_out is not None,
    }
    values |= model.stem_weights.saved() | (model.fitted.left_out.saved() if model.fitted.left_out else {})
    with replacing(path) as draft:
        write_stored(draft, values | model.fitted.saved())


def open_model(path: Path) -> tuple[Model, dict[str, Any]]:
    """The model, and its settings as they were given."""
    try:
        with reading_stored(path) as stored:
            if stored.field("format", str) != FORMAT or (version := stored.field("version", int)) < 1:
                raise Damaged("it names another format")
            if version > VERSION:
                raise InputError(
                    f"{path} was saved by a newer mimlviz, in format version {version}; "
                    f"this one reads up to version {VERSION}. Upgrade mimlviz."
                )
            _settings(stored, "settings")
            return _model(stored, version), stored.field("settings", dict)
    except Damaged as error:
        raise InputError(
            f"{path} is damaged, or is not a mimlviz model: {error}. Copy or train it again."
        ) from error
    except OSError as error:
        raise InputError(f"Cannot read the model {path}: {error.strerror}.") from error


def _settings(stored: Stored, name: str) -> Settings:
    try:
        return Settings() | dict(stored.field(name, dict))
    except InputError as error:
        raise Damaged(f"its {name} are not valid") from error


def _model(stored: Stored, version: int) -> Model:
    settings, tags = _settings(stored, "fitted_settings").resolved(), tuple(stored.strings("tags"))
    frequency = zip(stored.strings("stems"), stored.counts("stem_pages", "stems").tolist(), strict=True)
    idf = Idf(stored.field("n_pages", int), dict(frequency))
    terms, log_tf = stored.strings("terms"), stored.field("log_tf", bool)
    if not (tags and terms and 0 < idf.n_documents < 2**32):
        raise Damaged("it has no tags, terms or pages")
    vocabulary = Vocabulary(terms, stored.floats("term_idf", "terms"), log_tf)
    reader = Reader(settings, idf, vocabulary, (settings.n_terms, log_tf, settings.recipe.titles))
    stop_words = frozenset(stored.strings("stop_words"))
    method = method_for(settings, tags)
    method.restore(stored)
    if version == 1:
        return Model(settings, reader, method, tags, stop_words)
    method.left_out = LeftOut.restored(stored) if stored.field("left_out", bool) else None
    name_only = frozenset(stored.strings("name_only"))
    return Model(
        settings,
        reader,
        method,
        tags,
        stop_words,
        StemWeights.restored(stored, tags, settings.language),
        name_only,
    )
