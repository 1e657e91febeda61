"""Links come from posts, so any that is not http, https or a path on the site is dropped."""

import re
from typing import Any

_IGNORED_BY_BROWSERS = re.compile(r"[\x00-\x20]")
_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*):", re.IGNORECASE)


def safe_url(url: str) -> str:
    scheme = _SCHEME.match(_IGNORED_BY_BROWSERS.sub("", url))
    return url if not scheme or scheme[1].lower() in ("http", "https") else ""


def with_safe_urls(row: Any) -> Any:
    """A copy of a JSON value, with every `url` in it made safe."""
    if isinstance(row, dict):
        return {key: safe_url(value) if key == "url" else with_safe_urls(value) for key, value in row.items()}
    if isinstance(row, list | tuple):
        return [with_safe_urls(item) for item in row]
    return row
