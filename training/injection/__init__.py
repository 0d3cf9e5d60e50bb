"""Trains and measures the embedded prompt-injection model; see docs/injection-model.md."""
