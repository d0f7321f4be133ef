"""Widths and cuts go by grapheme."""

from warm_tui.views.lines import fit, plain, text_of, width_of, wrap


def test_a_script_with_combining_marks_fills_its_lines():
    first, *_ = wrap([plain("किताबें" * 20)], 20)
    assert width_of(first) >= 19


def test_no_grapheme_is_cut_in_half():
    assert text_of(fit(plain("🇯🇵🇫🇷🇩🇪"), 4)) == "🇯🇵… "
    assert [text_of(line) for line in wrap([plain("a👩‍👩‍👧👩‍👩‍👧e\u0301")], 4)] == ["a👩‍👩‍👧", "👩‍👩‍👧e\u0301"]


def test_a_word_of_several_roles_is_not_broken_between_them():
    line = [("Use it as ", ""), ("`pip`", "string"), (".", "")]
    assert [text_of(each) for each in wrap([line], 15)] == ["Use it as", "`pip`."]
