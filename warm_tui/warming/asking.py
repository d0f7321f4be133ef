"""The model that drafts and replays are put to."""

from typing import Any

from warm_tui.core.ledger import catalog
from warm_tui.hermes.model import HermesModel, Model
from warm_tui.warming import install
from warm_tui.workspace import Workspace

REROUTED = "Nothing was sent: Hermes takes another route than its config.yaml names."


def operators_model(workspace: Workspace) -> Model:
    """Nothing is started or installed until it connects."""

    def prepare() -> dict[str, Any]:
        if not install.status(workspace.home).ready:
            install.install(workspace)
        with workspace.ledger() as ledger:
            return catalog.tools(ledger)

    return workspace.stand_in or HermesModel(workspace.home, prepare)


def what_it_installs(workspace: Workspace, model: Model) -> str:
    """For the question that is asked first."""
    needed = isinstance(model, HermesModel) and not install.status(workspace.home).ready
    return " It installs the plugin, through which Hermes is asked." if needed else ""
