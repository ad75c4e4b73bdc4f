"""Self-contained HTML reports. `page` is what they share, and `accuracy` is that of `evaluate` and `profile`."""
