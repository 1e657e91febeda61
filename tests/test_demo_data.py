"""The demo blog and its questions agree with each other, and are as large as the docs say."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

DATA = Path(__file__).parents[1] / "data"
POSTS = {path.name: path.read_text(encoding="utf-8") for path in sorted((DATA / "blog").glob("*.md"))}
ROWS = [json.loads(line) for line in (DATA / "questions.jsonl").read_text(encoding="utf-8").splitlines()]
ANSWERABLE = [row for row in ROWS if row["kind"] == "answerable"]


def leaves(post):
    """The post's body as Markdown tokens, parsed without Quoth's own extractor."""
    blocks = MarkdownIt().enable("table").parse(POSTS[post].split("---\n", 2)[2])
    return [leaf for block in blocks for leaf in block.children or [block]]


def words(text):
    return " " + " ".join(re.findall(r"[a-z0-9]+", text.lower())) + " "


RENDERED = {post: " ".join(leaf.content for leaf in leaves(post)) for post in POSTS}


def test_counts():
    assert len(POSTS) >= 20
    assert Counter(row["kind"] for row in ROWS) == {"answerable": 150, "out_of_scope": 15, "near_miss": 10}
    assert Counter(row["split"] for row in ANSWERABLE) == {"dev": 75, "test": 75}
    assert sum(len(row.get("rewordings", [])) for row in ROWS) == 30
    assert {row["post"] for row in ANSWERABLE} == set(POSTS)


def test_no_id_or_wording_repeats():
    wordings = [words(text) for row in ROWS for text in (row["question"], *row.get("rewordings", []))]
    assert len(set(wordings)) == len(wordings)
    assert len({row["id"] for row in ROWS}) == len(ROWS)


@pytest.mark.parametrize("post", POSTS)
def test_post_is_a_full_article_with_working_links(post):
    assert set(YAML(typ="safe").load(POSTS[post].split("---\n")[1])) == {"title", "date"}
    assert sum(any(map(str.isalnum, word)) for word in RENDERED[post].split()) >= 600
    assert {"heading_open", "fence", "table_open"} <= {leaf.type for leaf in leaves(post)}
    links = {leaf.attrs["href"] for leaf in leaves(post) if leaf.type == "link_open"}
    assert links
    assert links <= set(POSTS) - {post}


def test_each_evidence_is_in_its_post():
    assert [
        row["id"] for row in ANSWERABLE if words(row["evidence"]) not in words(RENDERED[row["post"]])
    ] == []


def test_the_first_answer_is_in_the_evidence():
    assert [row["id"] for row in ANSWERABLE if words(row["answers"][0]) not in words(row["evidence"])] == []


def test_no_question_holds_its_own_answer():
    given_away = [
        row["id"]
        for row in ANSWERABLE
        for question in (row["question"], *row.get("rewordings", []))
        if any(words(answer) in words(question) for answer in row["answers"])
    ]
    assert given_away == []
