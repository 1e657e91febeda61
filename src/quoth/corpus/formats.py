"""Which reader takes which file."""

from quoth.corpus.document import Document
from quoth.corpus.source import Source

_SUFFIXES = {
    "markdown": ".md .markdown .mdown .mkd .mkdn .mdx .qmd .rmd .rmarkdown",
    "html_page": ".html .htm .xhtml",
    "notebook": ".ipynb",
    "rst": ".rst .rest",
    "plain_text": ".txt .text",
    "pdf": ".pdf",
    "feed": ".xml .rss .atom .wxr",
}
READERS = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}


def read_documents(source: Source) -> list[Document]:
    # Imported here, because the PDF and reStructuredText libraries are slow to load and seldom needed.
    match READERS[source.suffix]:
        case "markdown":
            from quoth.corpus.markdown import read_markdown

            return read_markdown(source)
        case "html_page":
            from quoth.corpus.html_page import read_html_page

            return read_html_page(source)
        case "notebook":
            from quoth.corpus.notebook import read_notebook

            return read_notebook(source)
        case "rst":
            from quoth.corpus.rst import read_rst

            return read_rst(source)
        case "plain_text":
            from quoth.corpus.plain_text import read_plain_text

            return read_plain_text(source)
        case "pdf":
            from quoth.corpus.pdf import read_pdf

            return read_pdf(source)
        case _:
            from quoth.corpus.feed import read_feed

            return read_feed(source)
