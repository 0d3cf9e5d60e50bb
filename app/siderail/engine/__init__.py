"""Runs a policy's guards on a payload. Knows no HTTP and no guard type."""
