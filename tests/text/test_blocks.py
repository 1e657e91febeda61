from hypothesis import given
from hypothesis import strategies as st

from quoth.text.blocks import Block, list_items, parse_blocks, split_code, table_rows


def test_each_kind_comes_back_as_written():
    blocks = [
        Block("paragraph", "A | in prose, and ```inline``` code."),
        Block("code", "````md\n```sh\n# install\n\n- not a list\n```\n````"),
        Block("table", "| a | b |\n| --- | :-: |\n| 1 | 2 |"),
        Block("list", "1. one\n   - nested\n2. two"),
        Block("paragraph", "| not a table |"),
        Block("paragraph", "-5 is negative."),
    ]
    assert parse_blocks("\n\n".join(block.text for block in blocks)) == blocks


def test_an_indented_fence_inside_code_does_not_close_it():
    assert [block.kind for block in parse_blocks("```\n    ```\nmore\n```\n\nAfter.")] == [
        "code",
        "paragraph",
    ]


def test_an_unclosed_fence_runs_to_the_end():
    [block] = parse_blocks("```py\nx = 1\n\ny = 2")
    assert split_code(block.text) == ("```py", ["x = 1", "", "y = 2"], "```")


def test_cells_keep_their_columns():
    rows = table_rows('| Disk | Note | Op |\n| --- | --- | --- |\n| 5" disk |  | a \\| b |\n| - | - |  |')
    assert [row.cells for row in rows] == [("Disk", "Note", "Op"), ('5" disk', "", "a | b"), ("-", "-", "")]


def test_items_lose_only_their_markers():
    assert list_items("- one\n  more\n  - two\n10. three\n-") == ["one\n  more", "two", "three"]


@given(
    st.lists(st.sampled_from(["", "```", "````", "~~~", "| a |", "| --- |", "- x", "  1. y", "text", " "]))
)
def test_blocks_are_substrings_that_cover_every_line(lines):
    text = "\n".join(lines)
    blocks = parse_blocks(text)
    assert all(block.text in text for block in blocks)
    assert "\n".join(block.text for block in blocks).split() == text.split()
