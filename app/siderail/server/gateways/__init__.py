"""Other tools' APIs, as translations onto the same executor."""
