"""Calls to what runs outside the process: one path for any HTTP service, and on it the LLM judge."""
