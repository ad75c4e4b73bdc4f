"""Self-contained HTML reports. `frame` is what they share, and `accuracy` is that of `evaluate` and `profile`."""
