"""Inputs for the property-based tests."""

from hypothesis import strategies as st

NASTY = [
    *("[/", "range [a +", "[pid=7,state=gone]", "[/tmp/x]", "[@click=app.quit]x[/]", "[$x]", "\\["),
    *("\x1b[31mred", "\x1b]0;title\x07", "\x1b", "\x9b2J", "\x00", "\r", "\t", "\n", "\u202e", "\ud800"),
    *("日本語のテキスト", "👩‍👩‍👧🔥❤️", "e\u0301", "'; DROP TABLE sessions; --", "$(reboot)", "%s {0}"),
]

texts = st.lists(st.sampled_from(NASTY) | st.text(max_size=20), max_size=5).map(" ".join)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)
