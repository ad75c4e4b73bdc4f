# Every setting, at its default. Copy this to ./lattreg.yaml, or pass it with --config, and change what you need.
# A key is a long option's name. A flag on the command line wins over it, and an empty value leaves the default.

# The printer profile for apply, evaluate, export and chart --verify, relative to this file.
profile: profile.icc           # empty: the only printer profile in the current folder

# lattreg profile
method: model         # model, or paper: the lattice fitted straight to the patches, as published
grid: 9               # nodes a side in the Lab-to-RGB tables, 9 to 65; empty: 39, or 17 for method paper
icc-version: 4        # 2 or 4
source-gamut: AdobeRGB        # the RGB space that perceptual and saturation are fitted to: a file, sRGB, AdobeRGB, ...
copyright: © Sample studio
strict: false         # true: a misread patch fails the run

# lattreg profile, for method paper only
bias: gp              # none, linear or gp
penalty: laplacian    # laplacian or thin-plate
select: cv            # cv or sic

# Reading measurements, for profile and evaluate
condition:            # M0 to M3; empty: M1, else M2, else M0
illuminant:           # the viewing light, for spectra; empty: D50
rgb-scale:            # the RGB value of paper white; empty: worked out from the file

# Limits in delta E 1976, for profile and evaluate. Past one, the exit code is 3.
max-mean: 4
max-p95:
max-error:

# lattreg apply and lattreg export
intent: perceptual    # perceptual, relative, saturation or absolute
bpc: true             # black point compensation
depth:                # apply only: 8 or 16; empty: as the source

# lattreg chart
paper: Letter         # A4, Letter or A3
