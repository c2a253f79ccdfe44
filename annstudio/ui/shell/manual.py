"""The manual's pages by the job that they help with, and a search through them. docs/README.md is the list."""

import re
from collections.abc import Iterator
from functools import cache
from math import log1p
from typing import NamedTuple

from annstudio.shipped import DOCS

GLOSSARY = "glossary.md"
_LINK = re.compile(r"(?<!!)\[([^\]]+)\]\(([\w-]+\.md)[^)]*\)")
_MOST_FOUND = 30
_FILLERS = {"a", "an", "the", "is", "are", "do", "does", "i", "my", "to", "of", "how", "what", "why", "can", "in", "it"}


class Section(NamedTuple):
    page: str
    title: str  # of the page
    heading: str
    text: str


@cache
def jobs() -> dict[str, dict[str, str]]:
    """Under each job, the titles of its pages by their files."""
    listed = _read("README.md").partition("## For programmers")[0].split("\n## ")[1:]
    return {part.partition("\n")[0]: {file: title for title, file in _LINK.findall(part)} for part in listed}


def pages() -> dict[str, str]:
    return {file: title for own in jobs().values() for file, title in own.items()}


def markdown_of(page: str) -> str:
    """A page that Help leaves out is named, but not linked to."""
    known = pages()
    return _LINK.sub(
        lambda link: link[0] if link[2] in known else f"{link[1]} (see the programmers’ pages)", _read(page)
    )


def anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def patterns_for(query: str) -> list[re.Pattern[str]]:
    """One for each word, which finds it with any ending and in either English spelling."""
    words = re.findall(r"\w+", query.casefold())
    stems = (
        re.sub(r"(?<=\w{4})(ing|ed|es|s|e)$", "", word) for word in [w for w in words if w not in _FILLERS] or words
    )
    spelled = (re.sub(r"(?<=\w{2})ou?r", "ou?r", re.sub(r"(?<=\w{2}[iy])[sz]", "[sz]", stem)) for stem in stems)
    return [re.compile(rf"\b{stem}\w*", re.IGNORECASE) for stem in spelled]


def search(query: str) -> list[Section]:
    """The sections that have the most of its words, first those that are headed by them."""
    patterns = patterns_for(query)

    def worth(section: Section) -> tuple[int, float]:
        whole = f"{section.title} {section.heading} {section.text}"
        heading = [len(hit) / len(section.heading) for pattern in patterns for hit in pattern.findall(section.heading)]
        hits = sum(log1p(len(pattern.findall(section.text))) for pattern in patterns)
        return sum(bool(pattern.search(whole)) for pattern in patterns), hits + sum(3 + 3 * share for share in heading)

    ranked = sorted(((worth(section), section) for section in _sections()), key=lambda each: each[0], reverse=True)
    return [section for (words, _), section in ranked[:_MOST_FOUND] if words == max(1, ranked[0][0][0])]


@cache
def _sections() -> list[Section]:
    return [section for page, title in pages().items() for section in _cut(page, title)]


def _cut(page: str, title: str) -> Iterator[Section]:
    text = re.sub(r"!\[.*?\]\(.*?\)|\]\(.*?\)|^```.*?^```", "", _read(page), flags=re.MULTILINE | re.DOTALL)
    for part in re.split(r"^#+ ", text, flags=re.MULTILINE)[1:]:
        heading, _, words = part.partition("\n")
        yield Section(page, title, heading, words)


def _read(page: str) -> str:
    return (DOCS / page).read_text(encoding="utf-8")
