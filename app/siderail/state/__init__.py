"""What guards remember between checks: in SQLite for one pod, in Redis for a fleet."""
