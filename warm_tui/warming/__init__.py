"""Get a seed into Hermes: provision, run, auto, install and doctor."""
