name: warm
version: "1"
description: Starts sessions warm with example tool calls from warm-tui templates.
provides_tools:
  - warm_session
provides_hooks:
  - pre_llm_call
provides_middleware:
  - llm_execution
