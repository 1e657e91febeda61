"""Posts and the chunks that are cut from them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Section:
    """The text under one heading.

    Blocks are separated by a blank line: paragraphs on one line each, fenced code, pipe tables with a
    header and a `---` row, and lists with one `- ` or `1. ` item a line. Inline code keeps its backticks.
    """

    heading: str
    anchor: str
    text: str
    path: tuple[str, ...] = ()  # The headings down to and including this one.


@dataclass(frozen=True, slots=True)
class Post:
    post: str  # Path relative to the content folder.
    title: str
    url: str
    date: str | None  # YYYY-MM-DD
    sections: tuple[Section, ...]
    language: str = "en"


@dataclass(frozen=True, slots=True)
class Chunk:
    id: str  # From the content, so an edit elsewhere in the post leaves it alone.
    post: str
    position: int
    title: str
    heading: str  # The heading path, joined by " > ".
    url: str  # With the section's anchor.
    date: str | None
    language: str
    text: str  # Written like a section's text.

    @property
    def header(self) -> str:
        """What both indexes read before the text."""
        return " > ".join(part for part in (self.title, self.heading) if part)
