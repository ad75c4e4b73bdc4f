"""Black-and-white printer modes, which take one gray level and so are one curve from that level to Lab.

A level runs from 0 (black) to 1 (bare paper), as RGB does. `wedge` checks the readings, `fit` and `misreads` find the
curve, and `tables` writes it as a profile. `gray_profiles` shows a GRAY profile as an RGB one, so that the rest of
lattreg needs to know only the one kind.
"""
