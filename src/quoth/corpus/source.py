"""One file on its way through a reader, and the only door to other files."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from quoth.corpus.document import Meta
from quoth.corpus.limits import MAX_FILE_BYTES, MAX_TEXT_BYTES, Unreadable, too_large
from quoth.corpus.site import Site
from quoth.text.encoding import decode_text

BULKY = {".html", ".htm", ".xhtml", ".ipynb", ".pdf", ".xml", ".rss", ".atom", ".wxr"}


def read_bytes(path: Path) -> bytes:
    limit = MAX_FILE_BYTES if path.suffix.lower() in BULKY else MAX_TEXT_BYTES
    if path.stat().st_size > limit:
        raise too_large("its size", limit)
    return path.read_bytes()


def to_text(data: bytes) -> str:
    try:
        return decode_text(data)
    except ValueError:
        raise Unreadable("a binary file, not text; rename it or exclude it") from None


@dataclass(slots=True)
class Source:
    page: PurePosixPath  # Relative to the site's root.
    data: bytes
    site: Site
    boundary: Path | None = None  # No include leaves this folder. None: there are no other files.
    meta: Meta = field(default_factory=dict)
    lost: list[str] = field(default_factory=list)  # What the page shows that its source doesn't hold.
    included_bytes: int = 0

    @property
    def suffix(self) -> str:
        return self.page.suffix.lower()

    @property
    def folder(self) -> Path:
        return self.site.root / self.page.parent

    def text(self) -> str:
        return to_text(self.data)

    def lose(self, what: str) -> None:
        if what not in self.lost:
            self.lost.append(what)

    def find(self, name: str, *folders: Path) -> Path | None:
        """The file that an include names, if it is inside the content folder and not a hidden one."""
        for folder in folders if self.boundary else ():
            try:
                path = (folder / name.lstrip("/")).resolve()
                inside = path.relative_to(self.boundary or "")
                if path.is_file() and not any(part.startswith(".") for part in inside.parts):
                    return path
            except (OSError, ValueError, RuntimeError):
                continue
        return None

    def read_included(self, path: Path) -> str:
        text = to_text(read_bytes(path))
        if path.suffix.lower() not in BULKY:
            # A floor for each file, so that includes of includes of tiny files end quickly too.
            self.included_bytes += max(len(text), 2000)
        if self.included_bytes > MAX_TEXT_BYTES:
            raise too_large("the text of its includes", MAX_TEXT_BYTES)
        return text
