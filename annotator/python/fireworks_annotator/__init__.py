"""Reads a Python function on the host, without running it. The analysis is the guest compiler's own."""
