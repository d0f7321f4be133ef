name: warm-tui
version: "4.0.0"
description: Starts sessions warm with lessons and example tool calls from warm-tui templates.
author: The warm-tui authors
provides_tools:
  - warm_session
provides_hooks:
  - pre_llm_call
  - subagent_start
  - pre_verify
provides_middleware:
  - llm_execution
  - tool_execution
