import pytest

from tests.support import samples
from tests.support.hooks import Hermes
from warm_tui.templates import collection
from warm_tui.warming import provisions


@pytest.fixture
def hermes(workspace):
    collection.save(workspace, samples.template())
    provisions.set_auto(workspace, True, 0)
    return Hermes(workspace)
