"""Base classes and parts that several guard types build on."""
