import pytest

import warm_tui
from tests.support import samples
from warm_tui.history.classify import Category
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Origin, Status


@pytest.fixture
def shelf(workspace):
    disk = samples.example("df -h", "40G", "Check the disk space.")
    for template in (
        samples.template("tests", score=0.7, category=Category.CODING, tags=("Python",)),
        samples.template("disk-a", disk, score=0.9, category=Category.OPS),
        samples.template("disk-b", disk, score=0.9, category=Category.OPS),
        samples.template("draft", score=1.0, status=Status.DRAFT),
    ):
        collection.save(workspace, template)


def chosen(**wanted):
    return warm_tui.provision_session(**wanted).template.name


def test_fit_comes_first_then_score_then_the_least_used(shelf):
    provision = warm_tui.provision_session(task_hint="Running uploaded tests")
    assert provision.template.name == "tests" and "shares running, uploaded, tests" in provision.reason
    assert [chosen(), chosen(), chosen()] == ["disk-a", "disk-b", "disk-a"]


def test_filters_narrow_the_choice(shelf):
    assert chosen(category="Coding") == chosen(tags=["python", "other"]) == chosen(name="TESTS") == "tests"
    assert warm_tui.load_template("ops").name == "disk-a"


@pytest.mark.parametrize(
    ("wanted", "cause"),
    [
        ({"name": "draft"}, "is a draft"),
        ({"name": "test"}, "Did you mean tests"),
        ({"category": "research"}, "no active"),
        ({"category": "x"}, "Unknown"),
    ],
)
def test_only_an_active_template_is_provisioned(shelf, wanted, cause):
    with pytest.raises(warm_tui.WarmError, match=cause):
        chosen(**wanted)
    assert warm_tui.get_provision_stats().total_provisions == 0


def test_a_hint_is_cleaned_before_the_ledger_keeps_it(shelf):
    chosen(task_hint=f"push with {samples.GITHUB_TOKEN}")
    assert warm_tui.get_provision_stats().recent_provisions[0].hint == "push with $GITHUB_TOKEN"


def test_the_weakest_of_six_mined_templates_is_archived_but_never_a_picked_one(workspace, told):
    collection.save(workspace, samples.template("picked", score=0.1))
    for number, score in enumerate((0.5, 0.3, 0.6, 0.7, 0.8, 0.9)):
        collection.save(workspace, samples.template(f"m{number}", score=score, origin=Origin.MINED))
    assert [t.name for t in warm_tui.list_templates() if t.status == "archived"] == ["m1"] and "Archived m1" in told[0]


def test_the_library_takes_none_for_a_default_and_names_a_wrong_type(shelf):
    assert chosen(name=None, category=None, tags=None, task_hint=None) == "disk-a"
    for wrong in (lambda: warm_tui.delete_template(samples.template()), lambda: warm_tui.score_session("hi")):
        with pytest.raises(warm_tui.WarmError, match="must be"):
            wrong()


def test_the_cap_never_archives_a_template_that_the_operator_has_edited(workspace):
    def mine(number):
        collection.save(workspace, samples.template(f"m{number}", origin=Origin.MINED, score=number / 10))

    mine(0)
    reviewing.edit(workspace, "m0", description="Mine now")
    for number in range(1, 7):
        mine(number)
    assert [t.name for t in warm_tui.list_templates() if t.status == "archived"] == ["m1"]
