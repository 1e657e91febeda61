import pytest

from quoth.text.match import holds_answer, holds_evidence


@pytest.mark.parametrize(
    ("text", "answer", "held"),
    [
        ("It was The Scotland Act.", "a scotland act", True),
        ("A Paris-based firm", "Paris", True),
        ("In the US.", "U.S.", True),
        ("About 1,000 rows", "1000", True),
        ("Tesla’s coil", "Tesla's coil", True),
        ("Grade A", "A", True),
        ("Write `a ~ b`.", "~", True),
        ("答案是布氏锥虫。", "布氏锥虫", True),
        ("在1998年", "1998", True),
        ("เมืองหลวงคือกรุงเทพนะ", "กรุงเทพ", True),
        ("cafe\u0301", "café", True),
        ("Parisian", "Paris", False),
        ("Version 3.5", "5", False),
        ("Version 3.5", "35", False),
        ("在1998年", "99", False),
        ("Grade B", "A", False),
        ("यह किला है", "कि", False),
        ("Anything", " ", False),
    ],
)
def test_answers_match_as_whole_words(text, answer, held):
    assert holds_answer(text, [answer]) is held


def test_evidence_ignores_quotes_spacing_and_case():
    assert holds_evidence("So: it's  `fast`, OK?", "It’s “fast”")
    assert not holds_evidence("It is fast.", "It is not fast.")
    assert not holds_evidence("It is fast.", "…")
