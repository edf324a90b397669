"""What any sampler needs and no model owns: running chains, judging them, and fast arithmetic."""
