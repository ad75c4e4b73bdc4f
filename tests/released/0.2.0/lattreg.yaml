profile: update.icc
grid: 9
icc-version: 4
source-gamut: AdobeRGB
illuminant: F11
media: Simulated rag
notes: 1440 dpi
shop: Sample studio
accept: [over-inked, poor-fit]
intent: perceptual
paper: Letter
