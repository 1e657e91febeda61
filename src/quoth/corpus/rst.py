"""reStructuredText, parsed by docutils with every way of reaching a file or a URL turned off."""

import html
from types import SimpleNamespace
from typing import Any

from docutils import nodes
from docutils.core import publish_doctree

from quoth.corpus.document import Document, Meta
from quoth.corpus.html_blocks import html_blocks
from quoth.corpus.limits import MAX_DEPTH, too_deep
from quoth.corpus.markdown_fences import code_html
from quoth.corpus.rst_directives import register
from quoth.corpus.source import Source

_SETTINGS = {
    "_disable_config": True,
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "doctitle_xform": False,
    "docinfo_xform": False,
    "syntax_highlight": "none",
    "traceback": True,
    "line_length_limit": 100_000,
}
_TAGS = {"literal": "code", "superscript": "sup", "bullet_list": "ul", "enumerated_list": "ol"}
_TAGS |= {"list_item": "li", "table": "table", "thead": "thead", "tbody": "tbody", "row": "tr"}
_SILENT = (nodes.comment, nodes.substitution_definition, nodes.system_message, nodes.colspec, nodes.pending)
_SILENT_TOO = (nodes.footnote_reference, nodes.label, nodes.decoration, nodes.meta)


def read_rst(source: Source) -> list[Document]:
    tree = _parse(source.text(), source)
    source.meta = source.site.with_defaults(source.page, _take_metadata(tree))
    return [Document(source.meta, html_blocks(_html(tree, 0)))]


def rst_fragment(text: str) -> str:
    return _html(_parse(text, None), 1)


def _parse(text: str, source: Source | None) -> nodes.document:
    if source:
        values = source.site.variables
        text += "\n\n" + "\n".join(str(values.get(name) or "") for name in ("rst_prolog", "rst_epilog"))
        for name in ("release", "version", "project"):
            if values.get(name) and f".. |{name}|" not in text:
                text += f"\n.. |{name}| replace:: {values[name]}\n"
    register(text)
    # docutils copies its settings, and the directives need the one Source.
    context = SimpleNamespace(source=lambda: source)
    tree = publish_doctree(text, settings_overrides={**_SETTINGS, "quoth": context})
    for message in tree.transform_messages + tree.parse_messages:
        if "line-length-limit" in message.astext():
            raise ValueError("a line or a substitution is over 100,000 characters")
    return tree


def _take_metadata(tree: nodes.document) -> Meta:
    """The field list that opens the file, or that follows its title."""
    children = [child for child in tree.children if not isinstance(child, (*_SILENT, nodes.target))]
    if children and isinstance(children[0], nodes.section):
        children = children[0].children[1:]
    if not children or not isinstance(fields := children[0], nodes.field_list):
        return {}
    fields.parent.remove(fields)
    meta: Meta = {field.children[0].astext().lower(): field.children[1].astext() for field in fields.children}
    return {**meta, "search_exclude": True} if "nosearch" in meta or "no-search" in meta else meta


def _html(node: Any, level: int, depth: int = 0) -> str:
    if isinstance(node, nodes.Text):
        return html.escape(node.astext())
    if depth > MAX_DEPTH:
        raise too_deep()
    if isinstance(node, nodes.system_message):
        # Markup that docutils rejects, such as a misaligned table, is still the author's text.
        broken = [block.astext() for block in node.findall(nodes.literal_block) if node["level"] >= 3]
        return "".join(code_html(text) for text in broken if not text.lstrip().startswith(".. "))
    if isinstance(node, (*_SILENT, *_SILENT_TOO)):
        return ""
    if isinstance(node, nodes.literal_block | nodes.doctest_block):
        return code_html(node.astext(), node.get("language", ""))
    if isinstance(node, nodes.raw):
        return node.astext()
    if isinstance(node, nodes.image):
        return f'<img alt="{html.escape(node.get("alt", ""))}">'
    level += isinstance(node, nodes.section)
    inner = "".join(_html(child, level, depth + 1) for child in node.children)
    if isinstance(node, nodes.math | nodes.math_block):
        return f"${inner}$" if isinstance(node, nodes.math) else f"<p>$${inner}$$</p>"
    if isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
        return f'<h{min(level, 6)} id="{html.escape(node.parent["ids"][0])}">{inner}</h{min(level, 6)}>'
    if isinstance(node, nodes.entry):
        return f'<td colspan="{node.get("morecols", 0) + 1}" rowspan="{node.get("morerows", 0) + 1}">{inner}</td>'
    if isinstance(node, nodes.Admonition) and not isinstance(node, nodes.admonition):
        inner = f"{node.tagname.capitalize()}:{inner}"
    if tag := _TAGS.get(node.tagname):
        return f"<{tag}>{inner}</{tag}>"
    return inner if isinstance(node, nodes.Inline | nodes.tgroup) else f"<div>{inner}</div>"
