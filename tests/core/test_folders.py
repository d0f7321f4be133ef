import os
import unicodedata

import pytest

from warm_tui.core.folders import is_inside, is_same, part_inside


@pytest.fixture
def mac(tmp_path, monkeypatch):
    """A stand-in for a Mac's disk: tmp is a link to private/tmp, and a name is found in any case and accent form."""
    (tmp_path / "private/tmp/café").mkdir(parents=True)
    (tmp_path / "tmp").symlink_to("private/tmp")

    def ignoring_case(ask):
        def asked(path, **options):
            above, ours, below = str(path).partition(str(tmp_path))
            return ask(above + ours + unicodedata.normalize("NFC", below).lower() if ours else path, **options)

        return asked

    for name in ("stat", "lstat", "readlink"):
        monkeypatch.setattr(os, name, ignoring_case(getattr(os, name)))
    return tmp_path


@pytest.mark.parametrize("path", ["tmp/café", "private/tmp/CAFÉ", "TMP/Café", "private/tmp/cafe\u0301"])
@pytest.mark.parametrize("folder", ["tmp/Café/", "private/tmp/café"])
def test_on_a_mac_a_folder_is_known_by_every_spelling(mac, path, folder):
    assert is_same(f"{mac}/{path}", f"{mac}/{folder}")
    assert part_inside(f"{mac}/{path}/New/file.py", f"{mac}/{folder}") == "New/file.py"
    assert not is_inside(f"{mac}/{path}-old", f"{mac}/{folder}")


def test_two_folders_that_differ_in_case_stay_two(tmp_path):
    (tmp_path / "shop").mkdir()
    if (tmp_path / "Shop").exists():
        pytest.skip("This disk ignores letter case.")
    (tmp_path / "Shop").mkdir()
    assert not is_inside(f"{tmp_path}/Shop/src", f"{tmp_path}/shop")


def test_the_root_holds_everything_and_an_impossible_name_is_nowhere():
    assert part_inside("/srv/shop", "/") == "srv/shop"
    assert not is_inside("/srv", "/srv/shop")
    assert not is_inside("/srv/a\0b", "/opt")
