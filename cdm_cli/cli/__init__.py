"""The `cdm` command: Typer, the hand-over to Hydra, and what the terminal shows."""
