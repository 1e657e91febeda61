"""A small site for each generator, which that generator can build, and the URLs that it gives the pages.

Every page that must stay unpublished holds the word SECRET. `python -m support.generator_sites DIR`, run in
tests/, writes the sites out for benchmarks/addresses.py.
"""

import sys
from pathlib import Path

from support.content_files import write_files

HEADINGS = ["What's new in v2.0?", "Café & crème", "Use `a_b()` -- now", "Setup", "Setup", "1. First step"]


def _page(front: str = "", text: str = "Kettles boil water.", mark: str = "---") -> str:
    sections = "".join(f"\n## {heading}\n\n{text}\n" for heading in HEADINGS)
    return (f"{mark}\n{front}\n{mark}\n" if mark else f"{front}\n\n") + f"{text}\n{sections}"


def _rst(title: str, fields: str = "", text: str = "Kettles boil water.") -> str:
    sections = "".join(f"\n{heading.replace('`', '``')}\n{'-' * 30}\n\n{text}\n" for heading in HEADINGS)
    return f"{title}\n{'=' * 30}\n\n{fields}\n{text}\n{sections}"


_FRAME = (
    "<html><head><title>{0}</title></head><body><nav>Menu</nav><main><h1>{0}</h1>{1}</main></body></html>"
)

FILES = {
    "jekyll": {
        "_config.yml": """
url: https://example.com
baseurl: /site
exclude: [scratch]
collections:
  guides: {output: true}
  recipes: {output: true, permalink: "/cook/:name/"}
  team: {output: false}
defaults:
  - {scope: {path: ""}, values: {layout: page}}
  - {scope: {path: internal}, values: {published: false}}
""",
        "_layouts/page.html": _FRAME.format("{{ page.title }}", "{{ content }}"),
        "_posts/2020-01-02-Hello World.md": _page("title: A\ncategories: Tea Time"),
        "_posts/2020-01-03-b.md": _page("title: B\nslug: other\ndate: 2021-03-04 10:00"),
        "news/_posts/2020-01-04-v1.2.md": _page("title: C"),
        "_posts/2020-01-05-d.md": _page("title: D\npermalink: /:year/:title/"),
        "_guides/deep/One.md": _page("title: E"),
        "_recipes/Green Tea.md": _page("title: F"),
        "about.md": _page("title: G"),
        "help/index.md": _page("title: H"),
        "_posts/2999-01-01-later.md": _page("title: X", "SECRET"),
        "_posts/2020-01-06-off.md": _page("published: false", "SECRET"),
        "_posts/undated.md": _page("title: X", "SECRET"),
        "_drafts/idea.md": _page("title: X", "SECRET"),
        "_team/member.md": _page("title: X", "SECRET"),
        "internal/plan.md": _page("title: X", "SECRET"),
        "scratch/note.md": _page("title: X", "SECRET"),
    },
    "hugo": {
        "hugo.toml": """
baseURL = "https://example.com/site/"
disableKinds = ["taxonomy", "term", "section", "home"]
[permalinks]
posts = "/:year/:month/:slug/"
[languages.en]
weight = 1
[languages.de]
weight = 2
""",
        "layouts/_default/single.html": _FRAME.format("{{ .Title }}", "{{ .Content }}"),
        "content/posts/a.md": _page("title: What's New, in v2.0?\ndate: 2020-01-02"),
        "content/posts/b/index.md": _page('title = "B"\nslug = "bee"\ndate = 2020-02-03', mark="+++"),
        "content/docs/Deep Dive.md": _page("title: C"),
        "content/docs/d.md": _page("title: D\nurl: /fixed/place"),
        "content/docs/e.md": _page("title: E\nslug: eee"),
        "content/docs/e.de.md": _page("title: F"),
        "content/posts/b/notes.md": _page("title: X", "SECRET"),
        "content/posts/draft.md": _page("title: X\ndraft: true", "SECRET"),
        "content/posts/later.md": _page("title: X\ndate: 2020-01-01\npublishDate: 2999-01-01", "SECRET"),
        "content/posts/gone.md": _page("title: X\nexpiryDate: 2001-01-01", "SECRET"),
        "content/inner/_index.md": "---\ncascade: {draft: true}\n---\n",
        "content/inner/plan.md": _page("title: X", "SECRET"),
        "archetypes/default.md": _page("title: X", "SECRET"),
    },
    "zola": {
        "config.toml": 'base_url = "https://example.com/site"\n[languages.de]\n',
        "templates/page.html": _FRAME.format("{{ page.title }}", "{{ page.content | safe }}"),
        "content/blog/_index.md": "+++\n+++\n",
        "content/blog/2020-01-02-Crème Brûlée.md": _page('title = "A"', mark="+++"),
        "content/blog/b/index.md": _page('title = "B"\nslug = "Bee Hive"', mark="+++"),
        "content/blog/c.md": _page('title = "C"\npath = "2020/Kept.As-Is"', mark="+++"),
        "content/about.de.md": _page('title = "D"', mark="+++"),
        "content/blog/draft.md": _page("draft = true", "SECRET", "+++"),
        "content/inner/_index.md": "+++\ndraft = true\n+++\n",
        "content/inner/plan.md": _page('title = "X"', "SECRET", "+++"),
    },
    "mkdocs": {
        "mkdocs.yml": "site_name: Site\nsite_url: https://example.com/site/\ndraft_docs: |\n  wip-*.md\n",
        "docs/index.md": _page("title: A"),
        "docs/User Guide/README.md": _page("title: B"),
        "docs/User Guide/Set_Up.md": _page("title: C\nslug: ignored"),
        "docs/wip-plan.md": _page("title: X", "SECRET"),
        "NOTES.md": "SECRET",
    },
    "pelican": {
        "pelicanconf.py": 'PATH = "content"\nTIMEZONE = "UTC"\nARTICLE_URL = "{category}/{date:%Y}/{slug}/"\n'
        'ARTICLE_SAVE_AS = ARTICLE_URL + "index.html"\n',
        "publishconf.py": 'from pelicanconf import *\nSITEURL = "https://example.com/site"\n',
        "content/tea/a.md": _page("Title: What's new: Café v2.0\nDate: 2020-01-02 10:20", mark=""),
        "content/b.rst": _rst("Second post", ":date: 2021-01-02\n:slug: bee\n:category: Hot Drinks\n"),
        "content/pages/about.md": _page("Title: About us", mark=""),
        "content/draft.md": _page("Title: X\nDate: 2020-01-01\nStatus: draft", "SECRET", ""),
        "content/hidden.rst": _rst("Hidden", ":date: 2020-01-01\n:status: hidden\n", "SECRET"),
    },
    "sphinx": {
        "conf.py": 'project = "S"\nhtml_baseurl = "https://example.com/site/"\nexclude_patterns = ["wip"]\n',
        "index.rst": _rst("Welcome"),
        "guide/set_up.rst": _rst("Setting up"),
        "wip/plan.rst": _rst("Plan", text="SECRET"),
    },
    "docusaurus": {
        "docusaurus.config.js": "export default {url: 'https://example.com', baseUrl: '/site/', presets: "
        "[['classic', {docs: {routeBasePath: 'manual'}, blog: {showReadingTime: true}}]]}",
        "docs/01-basics/02-install.md": _page("title: A"),
        "docs/01-basics/index.mdx": _page("title: B"),
        "docs/guide/c.md": _page("title: C\nid: sea"),
        "docs/guide/d.md": _page("title: D\nslug: /top"),
        "docs/guide/e.md": _page("title: E\nslug: near"),
        "blog/2020-01-02-hello/index.md": _page("title: F"),
        "blog/2020-01-03-g.md": _page("title: G\nslug: gee"),
        "src/pages/about.md": _page("title: H"),
        "docs/draft.md": _page("draft: true", "SECRET"),
        "docs/unlisted.md": _page("unlisted: true", "SECRET"),
        "docs/_partial.mdx": "SECRET",
    },
}

# Under https://example.com/site, by title.
ADDRESSES = {
    "jekyll": {
        "A": "/tea/time/2020/01/02/Hello-World.html",
        "B": "/2021/03/04/other.html",
        "C": "/news/2020/01/04/v1.2.html",
        "D": "/2020/d/",
        "E": "/guides/deep/One.html",
        "F": "/cook/green-tea/",
        "G": "/about.html",
        "H": "/help/",
    },
    "hugo": {
        "What's New, in v2.0?": "/2020/01/whats-new-in-v2.0/",
        "B": "/2020/02/bee/",
        "C": "/docs/deep-dive/",
        "D": "/fixed/place/",
        "E": "/docs/eee/",
        "F": "/de/docs/e/",
    },
    "zola": {"A": "/blog/creme-brulee/", "B": "/blog/bee-hive/", "C": "/2020/Kept.As-Is/", "D": "/de/about/"},
    "mkdocs": {"A": "/", "B": "/User%20Guide/", "C": "/User%20Guide/Set_Up/"},
    "pelican": {
        "What's new: Café v2.0": "/tea/2020/whats-new-cafe-v20/",
        "Second post": "/hot-drinks/2021/bee/",
        "About us": "/pages/about-us.html",
    },
    "sphinx": {"Welcome": "/index.html", "Setting up": "/guide/set_up.html"},
    "docusaurus": {
        "A": "/manual/basics/install",
        "B": "/manual/basics/",
        "C": "/manual/guide/sea",
        "D": "/manual/top",
        "E": "/manual/guide/near",
        "F": "/blog/2020/01/02/hello",
        "G": "/blog/gee",
        "H": "/about",
    },
}

if __name__ == "__main__":
    for generator, files in FILES.items():
        write_files(Path(sys.argv[1], generator), files)
