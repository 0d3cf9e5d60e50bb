"""A policy author's tools: tests of a policy, and its measurement on labelled rows."""
