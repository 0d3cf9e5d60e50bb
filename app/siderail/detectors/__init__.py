"""Text in, spans or scores out. Detectors know nothing of payloads, policies or HTTP."""
