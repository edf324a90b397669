"""What `irt` and `dina` share: both are fitted by marginal maximum likelihood."""
