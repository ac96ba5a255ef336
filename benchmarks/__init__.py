"""Our speed and memory beside that of peer programs. Run `python -m benchmarks --help`."""
