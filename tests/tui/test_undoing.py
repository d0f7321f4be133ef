"""Undo takes back its own change, and nobody else's."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import samples
from warm_tui.core.errors import WarmError
from warm_tui.lessons import taught
from warm_tui.templates import collection, reviewing
from warm_tui.templates.merging import with_change
from warm_tui.templates.model import Lesson, Template
from warm_tui.tui import undoing


def rules(workspace):
    return [each.lesson.rule for each in taught.every(workspace)]


def test_undoing_the_first_lesson_leaves_one_that_was_taught_elsewhere(workspace):
    done = undoing.created(workspace, taught.put(workspace, Lesson("Mine."))[0].name, "")
    done.undo()
    assert collection.store(workspace).deleted() == ["lessons"]
    done.redo()
    taught.put(workspace, Lesson("Theirs."))
    done.undo()
    assert rules(workspace) == ["Theirs."]
    done.redo()
    assert rules(workspace) == ["Mine.", "Theirs."]


def test_undoing_an_edit_leaves_other_fields_of_the_same_lesson_and_later_lessons(workspace):
    before, lesson = taught.put(workspace, Lesson("First."))
    taught.put(workspace, Lesson("Meanwhile."))
    done = undoing.revised(workspace, before.revision, taught.put(workspace, replace(lesson, rule="Reworded."))[0])
    taught.put(workspace, replace(lesson, rule="Reworded.", pinned=True))
    reviewing.edit(workspace, "lessons", guidance="Later.")
    done.undo()
    now = collection.store(workspace).load("lessons")
    assert (rules(workspace), now.lessons[0].pinned, now.guidance) == (["First.", "Meanwhile."], True, "Later.")


def test_what_was_changed_again_since_is_left_alone_and_that_is_said(workspace):
    before = collection.save(workspace, samples.template())
    done = undoing.revised(workspace, before.revision, reviewing.edit(workspace, "basics", guidance="Mine."))
    reviewing.edit(workspace, "basics", guidance="Theirs.")
    with pytest.raises(WarmError, match="The guidance has been changed again"):
        done.undo()
    reviewing.delete(workspace, "basics")
    collection.save(workspace, samples.template(created_at="2027-01-01"), "create")
    reviewing.edit(workspace, "basics", guidance="Mine.")
    with pytest.raises(WarmError, match="another template"):
        done.undo()


@given(*[st.lists(st.sampled_from("abcde"), unique=True)] * 2)
def test_any_change_to_a_list_is_taken_back_around_what_was_added_since(old, new):
    def template(names):
        lessons, examples = (tuple(map(make, names)) for make in (lambda n: Lesson(n, id=n), samples.example))
        return Template("t", examples, lessons=lessons, created_at="then")

    assert with_change(template([*new, "z"]), template(new), template(old)) == template([*old, "z"])
