"""Metrics, spans and the log. They hear of each check, and never of its content."""
