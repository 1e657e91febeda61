import json

import pytest
from click.testing import CliRunner
from support.sites import make_workspace

from quoth.cli.main import main
from quoth.records.answers import Answer
from quoth.scoring.cost import measured_costs, sketch
from quoth.scoring.params import CostParams


def test_reproduces_the_recipes_table():
    prior, measured = sketch(CostParams(), 2000, 300), sketch(CostParams(), 699, 52)
    assert (round(prior["gpu_seconds_alone"], 2), round(prior["gpu_seconds_batched"], 3)) == (1.47, 0.082)
    assert (round(measured["gpu_seconds_alone"], 2), round(measured["gpu_seconds_batched"], 3)) == (
        0.26,
        0.017,
    )
    assert (round(measured["gpu_usd_alone"], 4), round(measured["gpu_usd_batched"], 5)) == (0.0002, 0.00001)
    assert round(measured["api_usd"], 4) == 0.0029


def test_a_cached_prefix_saves_only_its_prefill():
    whole, cached = sketch(CostParams(), 700, 50), sketch(CostParams(), 700, 50, tokens_cached=200)
    for key in ("gpu_seconds_alone", "gpu_seconds_batched"):
        assert whole[key] - cached[key] == pytest.approx(2 * 8e9 * 200 / 989e12)
    assert whole["api_usd"] - cached["api_usd"] == pytest.approx(200 * 2.7e-6)


def test_a_question_that_was_refused_early_costs_nothing():
    written = Answer("q", "a", "ok", generated=True, tokens_in=300, tokens_cached=100, tokens_out=20)
    refused = Answer("q", "no", "refused")
    costs = measured_costs(CostParams(), [written, refused])
    assert costs["per_answer_cached"] == sketch(CostParams(), 300, 20, 100)
    assert costs["per_question"]["api_usd"] == pytest.approx(costs["per_answer"]["api_usd"] / 2)
    only_refusals = measured_costs(CostParams(), [refused])
    assert (only_refusals["per_answer"], only_refusals["per_question"]["api_usd"]) == (None, 0)
    assert measured_costs(CostParams(), [])["per_question"] is None


def test_the_command_uses_the_workspaces_prices_and_needs_no_build(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arguments = ["cost", "--tokens-in", "699", "--tokens-out", "52", "--json"]
    outside = json.loads(CliRunner().invoke(main, arguments).stdout)
    make_workspace(tmp_path, {"cost.gpu_hour_usd": 5}, stages=())
    inside = json.loads(CliRunner().invoke(main, arguments).stdout)
    assert inside["gpu_seconds_alone"] == pytest.approx(0.26, abs=0.005)
    assert inside["gpu_usd_batched"] == pytest.approx(2 * outside["gpu_usd_batched"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "quoth build answer"),
        ("--tokens-in 5", "both"),
        ("--tokens-in -1 --tokens-out 1", "range"),
        ("--tokens-in 5 --tokens-out 1 --tokens-cached 6", "cannot be larger"),
    ],
)
def test_mistakes_get_one_message(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(make_workspace(tmp_path, stages=()))
    result = CliRunner().invoke(main, ["cost", *arguments.split()], catch_exceptions=False)
    assert result.exit_code and message in result.stderr and not result.stdout
