"""Speed beside other software. Run a script as `python -m benchmarks.<name>`."""
