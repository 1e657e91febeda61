import json
import subprocess
import sys
from contextlib import chdir

import pytest
from click.testing import CliRunner
from support.sites import INDEX_STAGES, QUESTIONS, make_workspace

from quoth.cli.main import main
from quoth.records.files import read_json
from quoth.workspace import paths

MORE = [
    {"id": "by-post", "question": "Who flies with the swarm?", "post": "bees.md"},
    {"id": "missed", "question": "How long is the coastal path?", "post": "bread.md"},
    {"id": "edited", "question": "Which hive?", "post": "bees.md", "evidence": "Use a straw skep."},
    {"id": "bare", "question": "What is a starter?"},
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    stages = (*INDEX_STAGES, "retrieve")
    return make_workspace(folder, {"rerank.keep": 1}, questions=[*QUESTIONS, *MORE], stages=stages)


def search(root, *arguments):
    with chdir(root):
        return CliRunner().invoke(main, ["search", *arguments], catch_exceptions=False)


def test_the_stage_counts_recall_and_lists_each_miss(root):
    report = read_json(root / paths.RETRIEVAL)
    rows = {row["id"]: row for row in report["questions"]}
    assert (report["ceiling"], report["kept"]) == ({"count": 5, "of": 6}, {"count": 4, "of": 6})
    assert report["recall"]["rerank"]["20"] == {"count": 5, "of": 6}
    assert [miss["id"] for miss in report["misses"]] == ["missed", "edited"]
    assert rows["missed"]["ranks"]["bm25"] is None
    assert report["mrr"]["rerank"] == round((4 + 1 / rows["missed"]["ranks"]["rerank"]) / 6, 4)
    assert [rows[name]["evidence_in_post"] for name in ("honey", "edited", "by-post")] == [True, False, None]
    assert rows["chess"]["gold"] is rows["bare"]["gold"] is None


def test_no_questions_give_nulls(tmp_path):
    make_workspace(tmp_path, questions=[], stages=(*INDEX_STAGES, "retrieve"))
    assert read_json(tmp_path / paths.RETRIEVAL)["summary"]["recall"] is None


def test_a_file_gives_one_json_row_a_question(root):
    rows = list(map(json.loads, search(root, "--from", "data/questions.jsonl", "--json").stdout.splitlines()))
    assert [row["question"] for row in rows] == [row["question"] for row in [*QUESTIONS, *MORE]]
    assert rows[0]["passages"][0].keys() >= {"post", "title", "heading", "url", "text", "score"}
    assert rows[0]["passages"][0]["post"] == "bees.md"


def test_a_passage_is_shown_with_its_place_and_date(root):
    output = search(root, "When was the lighthouse built?").stdout
    assert "[1] A walk to the lighthouse > The tower" in output
    assert "2024-05-20" in output


def test_the_trace_of_a_test_question_matches_the_stage(root):
    missed = read_json(root / paths.RETRIEVAL)["misses"][0]
    assert (
        json.loads(search(root, missed["question"], "--trace", "--json").stdout)["trace"]["gold"]
        == missed["ranks"]
    )
    assert "the gold passage" in search(root, missed["question"], "--trace").stdout


def test_a_flag_can_be_searched_for(root):
    assert json.loads(search(root, "--dry-run", "--json").stdout)["question"] == "--dry-run"


@pytest.mark.parametrize(
    "arguments", [(), (" ",), ("bees", "--from", "x.csv"), ("--from", "absent.csv"), ("bees", "--jsn")]
)
def test_a_mistake_is_one_message(root, arguments):
    result = search(root, *arguments)
    assert result.exit_code
    assert "Error:" in result.stderr


def test_searching_before_building_says_what_to_run(tmp_path):
    assert "quoth build embed bm25" in search(make_workspace(tmp_path, stages=()), "bees").stderr


def test_a_search_imports_nothing_heavy(root):
    command = [sys.executable, "-X", "importtime", "-m", "quoth", "search", "bees"]
    log = subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stderr
    imported = {line.split("|")[-1].strip() for line in log.splitlines()}
    assert not imported & {"torch", "transformers", "dvc", "ray", "usearch"}
