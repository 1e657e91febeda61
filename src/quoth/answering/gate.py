"""Deciding whether the answer is here, apart from writing it."""

import json
import logging
import math
from importlib import resources
from typing import Any

from quoth.answering.evidence import Evidence
from quoth.answering.params import GateParams

ANY = "any"


def gate_features(evidence: Evidence, same_language: bool) -> dict[str, float]:
    """Each is 0 where it says nothing: the reader on a how-to, or shared words across languages."""
    margins = [candidate.margin for candidate in evidence.ranked if candidate.margin is not None]
    return {
        "passage": evidence.relevance,
        "unit": max(candidate.relevance for candidate in evidence.ranked),
        "margin": max(-12.0, min(12.0, max(margins, default=0.0))),
        "unread": float(not margins),
        "uncovered": (1 - evidence.coverage) * same_language,
        "off_point": (1 - evidence.own_coverage) * same_language,
        "unnamed": (1 - evidence.names_found) * same_language,
        "foreign": float(not same_language),
    }


class Gate:
    """A logistic model of "the site answers this". Its weights belong to the models that score the evidence.

    `scorer` names the reranker, or the embedder where there is none.
    """

    def __init__(self, params: GateParams, scorer: str, reader: str | None) -> None:
        self.params = params
        self.models = f"{scorer} + {reader}" if reader else scorer
        profile = _profile(scorer, reader)
        self._weights: dict[str, float] = profile["weights"]
        self.threshold: float = profile["threshold"] if params.enabled else 0.0
        if not params.enabled:
            return
        if params.threshold is not None and params.fitted_to in (None, self.models):
            self.threshold = params.threshold
        elif params.threshold is not None:
            _warn(f"gate.threshold was fitted to {params.fitted_to}, not {self.models}, so it is not used")
        elif profile["scorer"] == ANY:
            _warn(f"The refusal gate has no fit for {scorer}, so it ignores that model's scores")

    def confidence(self, features: dict[str, float]) -> float:
        logit = sum(weight * features.get(name, 1.0) for name, weight in self._weights.items())
        return round(1 / (1 + math.exp(-max(-30.0, logit))), 4)


def _profile(scorer: str, reader: str | None) -> dict[str, Any]:
    profiles = json.loads((resources.files(__package__) / "assets" / "gate.json").read_text("utf-8"))
    if scorer.startswith("scripted"):  # Scripted models imitate the default ones' scales.
        return profiles[0]
    return next(p for p in profiles if p["scorer"] in (scorer, ANY) and p["reader"] in (reader, None))


def _warn(problem: str) -> None:
    logging.getLogger("quoth").warning("%s. Run `quoth calibrate --apply` to fit your questions.", problem)
