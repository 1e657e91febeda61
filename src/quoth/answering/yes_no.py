"""A yes or a no, only where the quotation entails it."""

from quoth.answering.evidence import Evidence
from quoth.answering.question import as_statement
from quoth.answering.support import exact_problem, is_negated
from quoth.answering.units import Unit
from quoth.models.interfaces import Entailer

_SURE = 0.9


def entailed_verdict(evidence: Evidence, entailer: Entailer) -> tuple[str, Unit] | None:
    """ "Yes." or "No." with the unit that settles it. None where none does, or two disagree."""
    if is_negated(evidence.question):  # "Yes" to "Isn't it...?" means different things to different readers.
        return None
    statement = as_statement(evidence.question)
    units = [c.unit for c in evidence.best(3, within=3.0) if not exact_problem(statement, c.unit)]
    verdicts = []
    for unit, result in zip(units, entailer.entail([(unit.text, statement) for unit in units]), strict=True):
        # The model also calls merely unrelated statements contradictions, so a no needs a negation.
        if result.contradicted >= _SURE and is_negated(unit.text) and unit is evidence.ranked[0].unit:
            verdicts.append(("No.", unit))
        elif result.entailed >= _SURE:
            verdicts.append(("Yes.", unit))
    return verdicts[0] if len({word for word, _ in verdicts}) == 1 else None
