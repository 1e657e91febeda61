"""A built HTML page: its article, without the site around it."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from quoth.corpus.dates import parse_date
from quoth.corpus.document import Document, Heading, Meta, one_line
from quoth.corpus.front_matter import split_front_matter
from quoth.corpus.html_blocks import HEADINGS, html_blocks, node_blocks, parse_html
from quoth.corpus.html_inline import classes, inline_text, names
from quoth.corpus.limits import LeftOut
from quoth.corpus.source import Source
from quoth.corpus.templates import expand_templates

_CONTAINERS = "div, section, aside, ol, ul, li, article, p, header, footer, form, table, details"
_COMMENTS = re.compile(
    r"(?:(?:post|blog|user|article|entry|page|js|wp-block|wp-block-post|static|isso|hc)[-_]+)?"
    r"(?:comments?(?:[-_]*(?:list|area|section|thread|wrap|wrapper|container|body|content|form|block|\d+))?)"
    r"|respond|disqus_thread|isso-thread|giscus|utterances|webmentions?|[pu]-comment|remark42|commento",
    re.I,
)
_CHROME_ROLES = names("navigation banner contentinfo search complementary dialog")
_CHROME_NAMES = names(
    "nav navbar navigation menu sidebar footer site-footer site-header masthead breadcrumb breadcrumbs toc "
    "table-of-contents tableofcontents toctree-wrapper pagination pager post-nav post-navigation "
    "prev-next-area share sharing share-buttons social-share sharedaddy related related-posts newsletter "
    "subscribe cookie-banner cookie-notice cookie-consent tags post-tags meta post-meta entry-meta skip-link "
    "sphinxsidebar md-source-file theme-doc-toc-mobile theme-doc-version-badge advertisement"
)
_MAIN = (
    "article",
    "[itemprop=articleBody]",
    "main, [role=main]",
    ".post-content, .entry-content, .post-body",
    "#content, #main, #main-content",
)
_LISTING_PATH = re.compile(
    r"(?:^|/)(?:(?:tags?|categor(?:y|ies)|authors?)(?:/[^/]+)?|archives?|page/?\d+|index\d+|genindex[\w-]*"
    r"|py-modindex|search|404|sitemap|\d{4}(?:/\d\d){0,2})$"
)
_DATE_TAGS = (
    'meta[property="article:published_time"], meta[itemprop=datePublished], meta[name=date], '
    'meta[name="dcterms.date"]'
)


def read_html_page(source: Source) -> list[Document]:
    text = source.text()
    front, body = split_front_matter(text) if text.lstrip().startswith(("---", "+++")) else ({}, text)
    if body != text:
        source.meta = source.site.with_defaults(source.page, front)
        return [Document(source.meta, html_blocks(expand_templates(body, source, False)))]
    if re.match(r"\s*(?:\{%-? *(?:extends|block|macro|include|load)|\{\{-? *(?:define|partial))\b", text):
        raise LeftOut("a template")

    tree = parse_html(text)
    meta = _metadata(tree)
    url = _attribute(tree, "link[rel=canonical]", "href") or _attribute(tree, 'meta[property="og:url"]')
    _remove_comments(tree)
    if tree.body is None:
        return [Document(meta)]
    date = _attribute(tree, _DATE_TAGS) or _visible_date(tree)
    heading = tree.css_first("article h1") or tree.css_first("main h1") or tree.css_first("h1")
    meta["title"] = _title(meta["title"], one_line(inline_text(heading)) if heading else "", tree)
    main = _main(tree.body)
    _remove_chrome(main)
    if _is_listing(source, main):
        raise LeftOut("a tag, archive or index page")
    blocks = node_blocks(main)
    while blocks and isinstance(last := blocks[-1], Heading) and last.text.lower() == "comments":
        blocks.pop()
    meta = source.site.with_defaults(source.page, {"date": date, **meta})
    return [Document(meta, blocks, url=url)]


def _attribute(tree: LexborHTMLParser, selector: str, name: str = "content") -> str:
    node = tree.css_first(selector)
    return one_line(node.attributes.get(name) or "") if node else ""


def _metadata(tree: LexborHTMLParser) -> Meta:
    title = tree.css_first("head title")
    meta = {
        "title": _attribute(tree, 'meta[property="og:title"]') or (one_line(title.text()) if title else ""),
        "lang": _attribute(tree, "html", "lang"),
        "redirect_to": "url=" in _attribute(tree, 'meta[http-equiv="refresh" i]').lower(),
    }
    given = {name: _attribute(tree, f'meta[name="{name}" i]') for name in ("robots", "status", "slug")}
    return {**meta, **{name: value for name, value in given.items() if value}}


def _title(tab: str, heading: str, tree: LexborHTMLParser) -> str:
    """The page's own name: a browser tab usually adds the site's, and an <h1> may be only the site's."""
    parts = re.split(r" [|·•–—«»-] | :: ", tab)
    link = tree.css_first("h1 a[href]")
    links_home = link and re.fullmatch(
        r"(?:https?://[^/]+)?[./]*(?:index\.html)?", link.attributes["href"] or ""
    )
    if heading and link and links_home and one_line(link.text()) == heading:
        return next((part for part in parts if part and part != heading), heading)
    if heading and (len(parts) == 1 or heading != parts[-1] or tree.css_first("article h1, main h1")):
        return heading
    return parts[0] if len(parts) == 2 else tab


def _visible_date(tree: LexborHTMLParser) -> str:
    # A <time> in the middle of the text is something the post talks about.
    for node in tree.css("header time, time[pubdate], time.published, time.dt-published, [class*=meta] time, "
                         "article > time, time[itemprop=datePublished], .post-date, .published"):  # fmt: skip
        for value in (node.attributes.get("datetime"), node.text()):
            if parse_date(value):
                return value or ""
    return ""


def _remove(nodes: list[LexborNode]) -> None:
    for node in reversed(nodes):  # Inner before outer.
        node.decompose(recursive=False)


def _is_authors_section(node: LexborNode) -> bool:
    """Sphinx and Pandoc name a section after its heading, which may well be "Comments" or "Navigation"."""
    return bool({"section", "level1", "level2", "level3"} & set(classes(node))) or any(
        child.tag in HEADINGS and child.css_first("a.headerlink") for child in node.iter()
    )


def _labels(node: LexborNode) -> list[str]:
    return classes(node) + ([node.id] if node.id and not _is_authors_section(node) else [])


def _remove_comments(tree: LexborHTMLParser) -> None:
    in_code = {node.mem_id for node in tree.css("pre *, code *")}
    _remove(
        [
            node
            for node in tree.css(_CONTAINERS)
            if node.mem_id not in in_code
            and (any(map(_COMMENTS.fullmatch, _labels(node))) or node.attributes.get("itemprop") == "comment")
        ]
    )
    _remove(tree.css("style, nav, noscript, script:not([type^=math])"))


def _size(node: LexborNode) -> int:
    return len(node.text(strip=True))


def _main(body: LexborNode) -> LexborNode:
    """The narrowest element that marks itself as the content and holds the bulk of the page's text."""
    for selector in _MAIN:
        sizes = [(_size(node), node) for node in body.css(selector)]
        if sizes:
            size, best = max(sizes, key=lambda pair: pair[0])
            stands_out = size > 0.5 * sum(other for other, _ in sizes) or len(sizes) == 2
            if stands_out and (size > 0.3 * _size(body) or best.css_first("h1")) and len(_teasers(body)) < 2:
                return best
    return body.css_first("main") or body


def _remove_chrome(main: LexborNode) -> None:
    total = _size(main)
    doomed = []
    for node in main.css(_CONTAINERS + ", a.skip-link, header time"):
        named = not _CHROME_NAMES.isdisjoint(label.lower() for label in _labels(node))
        outside = main.tag == "body" and node.tag in ("header", "aside") and not _holds_title(node)
        is_footer = node.tag == "footer" and not _is_content_footer(node)
        marked = node.tag in ("form", "time") or node.attributes.get("role") in _CHROME_ROLES
        # Layout classes such as "sidebar" and ASP.NET's <form> can wrap the whole page.
        wraps_page = node.tag not in ("footer", "header", "aside") and _size(node) > 0.6 * total
        if (named or outside or is_footer or marked) and node.mem_id != main.mem_id and not wraps_page:
            doomed.append(node)
    _remove(doomed)


def _holds_title(node: LexborNode) -> bool:
    return node.tag == "header" and bool(node.css_first("h1")) and not node.css_first("h1 a")


def _is_content_footer(node: LexborNode) -> bool:
    in_quote = node.parent is not None and node.parent.tag in ("blockquote", "figure")
    return in_quote or "footnotes" in classes(node)


def _teasers(main: LexborNode) -> list[LexborNode]:
    """Articles whose heading links to another page, unless the page has an article of its own."""
    teasers = []
    for article in main.css("article, .post, .post-entry"):
        heading = article.css_first("h1, h2, h3")
        link = heading and (heading.css_first("a[href]") or article.css_first("a.entry-link"))
        if link and "#" not in (link.attributes["href"] or ""):
            teasers.append(heading)
        elif heading and heading.tag == "h1":
            return []
    return list({heading.mem_id: heading for heading in teasers if heading}.values())


def _is_listing(source: Source, main: LexborNode) -> bool:
    address = re.sub(r"/index$", "", str(source.page.with_suffix("")).lower())
    total = _size(main)
    links = [link for link in main.css("a[href]") if not (link.attributes["href"] or "").startswith("#")]
    linked = sum(map(_size, links)) / max(total, 1)
    teasers = len(_teasers(main))
    if _LISTING_PATH.search(address):
        return linked > 0.2 or teasers > 0 or address in ("404", "search") or "/tag" in f"/{address}"
    prose = sum(map(_size, main.css("p, pre, td"))) - sum(map(_size, main.css("p a, td a")))
    is_index = source.page.stem.lower() == "index"
    return teasers >= 2 or (linked > 0.5 and len(links) >= (2 if is_index else 5) and prose < 200)
