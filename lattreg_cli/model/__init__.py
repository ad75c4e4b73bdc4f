"""The printer model: what colour each RGB prints as, and how sure that is."""
