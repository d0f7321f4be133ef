"""The one way to ask a model: plan, show, confirm, connect, send."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import catalog
from warm_tui.hermes.model import HermesModel, Model, of_function
from warm_tui.lessons.model.sending import Choices, Done, Plan, Planner, Watcher
from warm_tui.warming import install
from warm_tui.workspace import Workspace


class ReroutedError(WarmError):
    """The model is not where the operator was told. Its route is now the real one, for which to plan anew."""


def operators_model(workspace: Workspace) -> Model:
    """Return the model that Hermes uses. Nothing is started or installed until it connects."""

    def prepare() -> dict[str, Any]:
        if not install.status(workspace.home).ready:
            install.install(workspace)
        with workspace.ledger() as ledger:
            return catalog.tools(ledger)

    return workspace.stand_in or HermesModel(workspace.home, prepare)


def announcement(workspace: Workspace, model: Model, plan: Plan[Any]) -> str:
    """Return what the operator reads before they agree."""
    installs = plan.requests and isinstance(model, HermesModel) and not install.status(workspace.home).ready
    return f"{plan} It installs the plugin, through which Hermes is asked." if installs else str(plan)


def send(model: Model, plan: Plan[Done], watcher: Watcher) -> Done:
    """Connect, and carry out a plan that the operator has agreed to."""
    with closing(model):
        if plan.requests and not model.connect(watcher.cancelled):
            raise ReroutedError("Nothing was sent: Hermes takes another route than its config.yaml names.")
        return plan.send(model, watcher)


def ask_for_a_program(
    workspace: Workspace, planner: Planner[Done], choices: Choices, ask: Callable[[str], str] | None
) -> Done:
    """Plan and send at once, to `ask` or else to the operator's model. The library's caller agrees by calling."""
    if ask is not None and not callable(ask):
        raise WarmError("ask must be a function from text to text.")
    model = of_function(ask) if ask else operators_model(workspace)
    try:
        return send(model, planner(model.route, choices, Watcher()), Watcher())
    except ReroutedError:
        return send(model, planner(model.route, choices, Watcher()), Watcher())
