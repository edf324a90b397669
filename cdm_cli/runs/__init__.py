"""The pipelines behind the commands, and the folders that they write."""
