"""How far profiles and readings are from a reference, why, and what to do about it.

Each becomes a `Subject`. `pairing` finds the colours on which two can be compared, and `rows` sums up the difference.
"""
