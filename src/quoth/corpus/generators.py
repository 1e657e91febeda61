"""Recognising a site's generator from its config or its layout."""

from pathlib import Path

from quoth.corpus.site import Site


def site_at(folder: Path) -> Site | None:
    return None


def find_site(content: Path, generator: str = "auto") -> Site:
    return Site(content)
