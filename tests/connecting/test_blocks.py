from hypothesis import given
from hypothesis import strategies as st

from learning.agents.delivering.blocks import with_block, without_block

texts = st.lists(st.sampled_from(["a", "字", "\n", "\r\n", "\r", "\ufeff", " "])).map("".join)


@given(texts)
def test_a_block_can_be_added_changed_and_removed_without_a_trace(theirs):
    changed = with_block(with_block(theirs, ["one"]), ["two"])
    assert changed.startswith(theirs) and "one" not in changed
    assert without_block(changed) == theirs


def test_their_lines_around_the_block_stay_apart():
    assert without_block(with_block("before", ["ours"]) + "after\n") == "before\nafter\n"


def test_a_marker_named_within_a_line_is_their_text():
    theirs = "SM Learn writes after `<!-- smlearn:begin -->`\n"
    assert without_block(with_block(theirs, ["ours"])) == theirs
