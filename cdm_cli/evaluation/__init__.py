"""How well a fit predicts, and how far an exam can be trusted."""
