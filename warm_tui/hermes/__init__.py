"""All that knows Hermes: homes, state.db, exports, result envelopes and launching."""
