# Every setting, at its default. Copy this to ./lattreg.yaml, or pass it with --config, and change what you need.
# A key is a long option's name. A flag on the command line wins over it, and an empty value leaves the default.

# The printer profile for apply, evaluate, export, lookup and chart --verify, relative to this file.
profile:              # empty: the only printer profile in the current folder

# lattreg profile
method: model         # model, or paper: the lattice fitted straight to the patches, as published
grid:                 # nodes a side in the Lab-to-RGB tables, 9 to 65; empty: 39, or 17 for method paper
icc-version: 2        # 2 or 4
gray: false           # true: a gray wedge gives a GRAY profile, and not an RGB one
source-gamut:         # the RGB space that perceptual and saturation are fitted to: a file, sRGB, AdobeRGB, ...
copyright: No copyright, use freely
printer:              # the printer's name, stored in the profile
media:                # the paper's name, stored in the profile
notes:                # the driver's settings, stored in the profile
shop:                 # your name, for the head of every report
strict: false         # true: any finding, such as a misread patch, fails the run
accept:               # kinds of finding to build in spite of, such as: colour-managed, over-inked

# lattreg profile, for method paper only
bias: gp              # none, linear or gp
penalty: laplacian    # laplacian or thin-plate
select: cv            # cv or sic

# Reading measurements, for profile and evaluate
condition:            # M0 to M3; empty: M1, else M2, else M0
illuminant:           # the viewing light, for spectra: a name, 3000K or a spectrum file; empty: D50
uv:                   # how far brighteners glow, from 0 to 1; empty: as measured, or 0 for a light with no UV
rgb-scale:            # the RGB value of paper white; empty: worked out from the file

# Limits in delta E 1976, for profile and evaluate. Past one, the exit code is 3.
max-mean:
max-p95:
max-error:

# lattreg apply, export and lookup
intent: relative      # perceptual, relative, saturation or absolute; for apply also picture
bpc: true             # black point compensation
simulate:             # apply only: the profile of another printer, whose prints to match
depth:                # apply only: 8 or 16; empty: as the source
format:               # apply only: tif, jpg or png; empty: tif
quality:              # apply only: for JPEG, 1 to 100
embed: true           # apply only: false leaves the prints untagged
size:                 # apply only: resample to a print of this size, such as 8x10in or A4
dpi: 300              # apply only: pixels an inch, with a size
fill: false           # apply only: true crops to the size, and false fits inside it
suffix:               # apply only: follows each image's name; "" for none; empty: .print
keep-location: false  # apply only: true keeps GPS positions, serial numbers and maker notes

# lattreg chart
paper: A4             # A4, A3, A3+, A2, Letter, Legal, 4x6, 5x7, 13x19, or a size in mm such as 152x203
instrument:           # i1pro, i1pro3plus or colormunki: lay the pages out for that strip reader
