"""Ask the operator's own model again at past turns, cold and warm, with no tool run."""
