"""Lesson 7: from tags on whole pages to lit sentences, and a tag that is right for the wrong reason."""

from dataclasses import dataclass

from mimlviz.core.errors import InputError, one_of
from mimlviz.core.records import Page, as_pages
from mimlviz.lessons._sentences import figures
from mimlviz.lessons._sentences.data import NEW_PAGES, TEXT, training
from mimlviz.lessons.base import BaseScene, Case, Lesson, Prompt
from mimlviz.lessons.controls import choice, part_choice, text_editor
from mimlviz.lessons.material import short_text
from mimlviz.lessons.part_switching import show_in_parts
from mimlviz.ui.html import join
from mimlviz.ui.widgets import Card, box

N_COLUMNS = 3


@dataclass(frozen=True)
class Scene(BaseScene):
    parts = {"pages": "1 Tags on pages", "lit": "2 Lit sentences", "signed": "3 The wrong reason"}
    material = ("text",)
    part: str = "pages"
    tag: str = "cooking"
    word: str = "butter"  # none stands for the tag's strongest
    text: str = TEXT
    editing: bool = False
    page: str = "signed recipe"
    signed: bool = True  # whether the last part's training pages are

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("tag", self.tag, list(training(False).tagger.classes_))
        one_of("page", self.page, NEW_PAGES)
        if not isinstance(self.editing, bool) or not isinstance(self.signed, bool):
            raise InputError("editing and signed must be true or false.")
        for name in ("text", "word"):
            object.__setattr__(self, name, short_text(getattr(self, name)))

    @property
    def subject(self) -> object:
        return self.part, self.part == "lit" and self.text, self.part == "signed" and (self.page, self.signed)


LEDE = """
<p>Training pages are tagged as a whole: nobody says which sentence earned a tag. But a word that is common on
a tag's pages, and rare on the rest, <b>speaks for</b> that tag. Sentences rich in such words are lit.</p>
<p>Click any word to see the pages that hold it. The pages are model-written and model-labelled.</p>
"""
_LIT = {"part": "lit", "word": ""}
_SIGNED = {"part": "signed", "word": ""}
CASES = (
    Case("Three topics", _LIT | {"tag": "weather"}),
    Case("Another kind of bed", _LIT | {"tag": "gardening", "word": "bed"}),
    Case("Right for the wrong reason", _SIGNED),
    Case("Plain wrong", _SIGNED | {"page": "signed tune"}),
)
PROMPTS = (
    Prompt(
        "This page is tagged “cooking”, and holds both “butter” and “song”. Nothing says which of them "
        "earned the tag. Will “song” come to speak for cooking too?",
        "No. It is on about the same share of the cooking pages as of the rest. The other topics change "
        "from page to page, and only cooking's own words stay.",
        after={"word": "song"},
    ),
    Prompt(
        "This new page has no garden in it. Will any sentence light up for “gardening”?",
        "The last one, faintly: in training, a bed is mostly a flower bed. The tagger counts words, and does "
        "not know their senses. It is too little to earn the page that tag.",
        before=_LIT,
        after={"tag": "gardening"},
    ),
    Prompt(
        "Marta signs every cooking page in training. Her new recipe is rightly tagged “cooking”. "
        "Take her signature off: does the tag stay?",
        "No. The tagger knows none of this recipe's words, and had only recognised Marta. "
        "A test on her pages would not show that. The lit sentence does.",
        before=_SIGNED,
        after={"page": "unsigned recipe"},
    ),
)


class SentencesLesson(Lesson[Scene]):
    def __init__(self, **own: object) -> None:
        super().__init__("sentences", Scene(), CASES, PROMPTS, **own)
        self._page = Card(self.store, "mv-lit-page").on(
            word=lambda word: self.change(word=word),
            tag=lambda tag: self.change(tag=tag, word=self.scene.word if self.scene.part == "pages" else ""),
        )
        self._word = Card(self.store, "mv-word-pages")
        self._says = Card(self.store, "mv-says")
        editor = text_editor(self, lambda scene: "A new page" if scene.text == TEXT else "Your text")
        signing = box(
            "mv-strip",
            choice(self, "page", "New page", {name: name for name in NEW_PAGES}),
            choice(self, "signed", "Training", {True: "signed", False: "unsigned"}),
        )
        show_in_parts(self, pages=[], lit=[editor], signed=[signing])
        sides = box("mv-down", editor, self._page, self._says), box("mv-down mv-aside", self._word)
        self._present(LEDE, box("mv-down", part_choice(self), signing, box("mv-across", *sides)), self._draw)

    def _draw(self, scene: Scene) -> None:
        taught, tag, word = training(scene.part == "signed" and scene.signed), scene.tag, scene.word
        if scene.part == "pages":
            self._page.show(figures.training_card(taught.example, tag, word))
            self._says.show(
                join(f"One of {len(taught.pages)} model-written and model-labelled training pages.")
            )
        else:
            text = scene.text if scene.part == "lit" else NEW_PAGES[scene.page]
            found = taught.tagger.locate(text)
            ranked = taught.tagger.suggest(text, top=len(found.tags))
            shown = [one for at, one in enumerate(ranked) if at < N_COLUMNS or one.tag == tag]
            word = word or next((one.text for one in found.words(tag)), "")
            self._page.show(figures.lit_card(found, shown, tag, word))
            self._says.show(join(ranked[0].note or figures.reason_card(found, tag)))
        self._word.show(figures.word_card(taught, tag, word))


def sentences(text: str | Page | None = None) -> SentencesLesson:
    """See how tags on whole pages come to light single sentences, and catch a tagger cheating.

    Give a `text` of up to 60 sentences to light it instead. The tagger knows the sample's ten tags.
    """
    return SentencesLesson() if text is None else SentencesLesson(text=as_pages([text])[0].text, **_LIT)
