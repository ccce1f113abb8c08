"""Markdown as the text that a reader sees. Template tags, code blocks and link targets would leak tags."""

import re
from collections.abc import Callable
from functools import cache

from mimlviz.core.errors import InputError
from mimlviz.data.pages.fields import check_length
from mimlviz.data.pages.html_text import Block, fragment_blocks

# Every pattern stops at the next opening of its own kind, so that an unclosed one costs little.
_HIDING = r"(?:highlight|codeblock|comment|capture)"
_TEMPLATES = re.compile(
    rf"\{{%-?\s*({_HIDING})\b(?:(?!\{{%-?\s*{_HIDING}).)*?\{{%-?\s*end\1\s*-?%\}}"
    r"|\{\{[<%]\s*highlight\b(?:(?!\{\{[<%]\s*highlight).)*?\{\{[<%]\s*/\s*highlight\s*[>%]\}\}"
    r"|\{%(?:(?!\{%|```).)*?%\}"
    r"|\{\{(?:(?!\{\{|```).)*?\}\}"
    r"|\{(?::|#\w)[^{}\n]{0,200}\}"
    r"|!\[\[[^\[\]\n]*\]\]",
    re.DOTALL,
)
_EMBEDDED = re.compile(r";base64,[A-Za-z0-9+/=]+")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|\n]*\|)?([^\[\]|\n]+)\]\]")
_FOOTNOTE = re.compile(r"\[\^[^\s\[\]]{1,50}\]:?")
# What is left of a link whose target holds a space, or whose target was a template tag.
_LEFT_OVER = re.compile(r"\[([^\[\]]{0,500})\]\([^()]{0,500}\)|^\[[^\[\]]{1,200}\]:\s*$")
_ADDRESS = re.compile(r"\(?\bhttps?://[!-~]*[A-Za-z0-9/)]")


def markdown_blocks(body: str) -> list[Block]:
    """The paragraphs, headings and list items.

    >>> markdown_blocks("See [the *guide*](/tags/tea/).{% include tags.html %}\\n\\n```\\ncode\\n```")
    [Block(text='See the guide.', tag='p')]
    """
    body = _EMBEDDED.sub("", body)
    if fault := check_length(body):  # before the slow step
        raise InputError(fault)
    body = _FOOTNOTE.sub("", _WIKI_LINK.sub(r"\1", _TEMPLATES.sub("", body)))
    return without_addresses(fragment_blocks(_renderer()(body)))


def without_addresses(blocks: list[Block]) -> list[Block]:
    texts = (" ".join(_ADDRESS.sub("", _LEFT_OVER.sub(r"\1", block.text)).split()) for block in blocks)
    return [Block(text, block.tag) for text, block in zip(texts, blocks, strict=True) if text]


@cache
def _renderer() -> Callable[[str], str]:
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"html": True, "maxNesting": 40}).render
