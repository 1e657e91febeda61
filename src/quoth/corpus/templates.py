"""Everything that a generator does to a page's text before it parses the Markdown."""

from quoth.corpus.source import Source


def is_mdx(text: str, source: Source) -> bool:
    return False


def expand_templates(text: str, source: Source, jsx: bool) -> str:
    return text
