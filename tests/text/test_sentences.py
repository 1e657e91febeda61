import pytest
from hypothesis import given
from hypothesis import strategies as st

from quoth.text.sentences import sentence_spans, split_sentences


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("en", ["Use a sort, e.g. Timsort, in v3.5.", "Then call np.argsort on it."]),
        ("en", ["Dr. Lee met J. R. R. Tolkien in St. Louis.", "He was late."]),
        ("en", ["The U.S. Army grew.", "It left the U.S.", "Then it came back."]),
        ("en", ["See Fig. 3 and No. 5, pp. 10-12.", "It took 5 ms.", "Nobody noticed."]),
        ("en", ["Bring pens, paper, etc. and sit.", "Bring ink, etc.", "The rest is here."]),
        ("en", ['She asked "Why?" and left.', '"Go."', "He went!", "Did he?"]),
        ("en", ["Run `make. Then wait` once.", "`make` is slow.", "Edit a.yml.", "Done."]),
        ("en", ["It is installed.", "npm does the rest."]),
        ("en", ["It is fast. [1]", "It is small.[2][3]", "It is free [4]."]),
        ("en", ["1. Open the file.", "It has 42.", "Close it."]),
        ("en", ["Wait... then go . . . and stop.", "Visit example.com/a.B today."]),
        ("de", ["Am 3. Oktober kam z. B. Ludwig XIV. Bourbon bzw. Karl.", "Das war 1990.", "Er ging."]),
        ("vi", ["Tôi ở TP. Hồ Chí Minh.", "Đó là nhà."]),
        ("hi", ["यह घर है।", "वह बड़ा है।"]),
    ],
)
def test_sentences_end_only_where_a_reader_would_end_them(language, sentences):
    assert split_sentences(" ".join(sentences), language) == sentences


@pytest.mark.parametrize(
    "sentences",
    [["版本是3.5。", "他说：“好！”", "真的吗?", "是。"], ["彼は「行く。」と言った。", "次です。"]],
)
def test_unspaced_sentences(sentences):
    assert split_sentences("".join(sentences)) == sentences


def test_thai_is_cut_at_spaces_between_long_clauses():
    clause = "ภาษาไทยเขียนติดกันโดยไม่เว้นวรรค" * 2
    assert split_sentences(f"{clause} สั้น {clause}", "th") == [clause, f"สั้น {clause}"]


def test_a_line_break_ends_a_sentence():
    assert split_sentences("  no stop\n\nanother  ") == ["no stop", "another"]


@given(st.text(st.sampled_from('aB1 .?!\n`"[]()。中ก\u00a0\r'), max_size=80) | st.text(max_size=40))
def test_spans_are_ordered_and_leave_out_only_space(text):
    spans = sentence_spans(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(edges)
    assert "".join("".join(split_sentences(text)).split()) == "".join(text.split())
