"""HTTP: who may call, how much they may send, and the routes."""
