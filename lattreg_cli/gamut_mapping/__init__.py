"""Fits the tones and colours of photographs onto a paper, for the perceptual table and for the picture intent."""
