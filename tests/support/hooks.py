"""A stand-in for Hermes that calls the plugin's hooks as it does."""

from warm_tui.core.ledger import assignments
from warm_tui.plugin.agent_tool import AgentTool
from warm_tui.plugin.delivery import Delivery
from warm_tui.plugin.ledger_access import LedgerAccess
from warm_tui.plugin.tool_calls import ToolCalls

RAN = '{"output": "", "exit_code": 0}'
FITTING = "the upload tests are failing"
TERMINAL = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}


class Refusal(Exception):
    def __init__(self, status, text="no"):
        super().__init__(text)
        self.status_code = status


class Hermes:
    def __init__(self, workspace):
        self.workspace, self.access = workspace, LedgerAccess(workspace.home)
        self.delivery = Delivery(self.access)
        self.calls = ToolCalls(self.access, self.delivery.sessions, self.delivery.assigner.confined)
        self.tools = {"terminal": TERMINAL}
        self.sent = []

    def begin(self, session_id="s", message=FITTING, platform="cli", **context):
        self.delivery.on_turn(session_id=session_id, is_first_turn=True, user_message=message, platform=platform)
        return self.request(session_id, **context)

    def request(self, session_id="s", error=None, extra=None, **context):
        def send(request):
            self.sent.append(request["messages"])
            if error:
                raise error

        tools = [{"function": {"name": name, "parameters": schema}} for name, schema in self.tools.items()]
        request = {"messages": [{"role": "system", "content": "S"}, {"role": "user", "content": "U"}], "tools": tools}
        self.delivery.on_request(
            request | (extra or {}), send, session_id=session_id, **{"api_mode": "chat_completions", **context}
        )
        assert len(request["messages"]) == 2
        return self.sent[-1]

    def call(self, command, session_id="s", result=RAN, **context):
        """The result that the model gets."""
        return self.calls.on_tool("terminal", {"command": command}, lambda _: result, session_id=session_id, **context)

    def tool(self, **arguments):
        return AgentTool(self.access, self.delivery).call(arguments, session_id="s")

    @property
    def given(self):
        with self.workspace.ledger() as ledger:
            return assignments.every(ledger)
