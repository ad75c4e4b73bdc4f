"""The printer model's priors and limits. Read them as `tuning.NAME`, so that a benchmark can change them.

`python -m benchmarks.priors` fits the priors, and `python -m benchmarks.stated_error` the forecast of the error.
A name with LOG holds natural logarithms, and a SPREAD is a prior's standard deviation.
docs/method.md has the equations.
"""

# Priors of the plain fit. A feature's scale is one over its correlation length.
SMOOTH_LOG_SCALES = {
    "curved channel": 0.5,
    "extreme": -0.5,
    "saturation": -1.0,
    "hue": -1.5,
    "channel": 0.5,
    "paper": -4.5,
    "gray": -3.5,
    "face": -3.5,
}
ROUGH_LOG_SCALES = {
    "curved channel": 1.7,
    "extreme": 0.7,
    "saturation": 0.2,
    "hue": -0.3,
    "channel": 1.7,
    "paper": -0.3,
    "gray": 0.2,
    "face": -0.3,
}
CHANNEL_SCALE_SPREAD = 0.3  # of the log scales of R, G and B
FEATURE_SCALE_SPREAD = 1.0  # of those of the other features
OVERALL_SCALE_SPREAD = 0.7  # of a term's log scales all together
SHARED_CURVE_SPREAD = 0.3  # of the first harmonic of the curve that all channels share; the nth has 1/n of it
CHANNEL_CURVE_SPREAD = 0.15  # the same for each channel's own curve
LOG_AMPLITUDES = {"smooth": 3.9, "rough": 0.0}  # Lab units
AMPLITUDE_SPREAD = 1.0
LOG_NOISE = -2.0  # the variance of one reading
NOISE_SPREAD = 3.0
NOISE_TREND_SPREAD = 0.5  # of the log variance's slopes in the largest channel, the smallest, and grayness

# Priors of the correlated refit of a small chart. Sizes are relative to the plain fit's.
REFIT_LOG_SIZES = {
    "smooth colour": -0.1,
    "smooth ink": -4.0,
    "rough colour": -0.3,
    "rough ink": -3.5,
    "reading noise": 0.0,
    "print noise": -3.8,
}
REFIT_LIGHTNESS_SHARE = 0.26  # the size of the colour effects in L*, against 1 for a* and b*
REFIT_SPREAD = 0.31
REFIT_SCALE = 1.4  # multiplies the plain fit's feature scales
REFIT_SHARE = 0.69  # of the refit, in its blend with the plain fit

# Priors of a printer's departure from a base profile.
DEPARTURE_LOG_SIZES = {
    "shape": -1.2,
    "flare": -4.3,
    "density": -3.0,
    "ink strength": -4.9,
    "tone": -3.8,
    "curves": -4.9,
    "broad colour": 0.1,
    "broad ink": -2.7,
    "fine colour": 0.3,
    "fine ink": -3.0,
    "mapped colour": 1.0,
    "reading noise": -0.9,
    "print noise": -6.3,
}
DEPARTURE_SPREAD = 0.42  # of each log size alone
DRIFT_SPREAD = 0.78  # the same for ink strength, tone and curves, which can drift while all else stays
DEPARTURE_NOISE_SPREAD = 0.66  # and for the noise
UNLIKENESS_SPREAD = 0.77  # of all the log sizes together, apart from the noise
BROAD_LOG_SCALES = {"channel": 0.5, "extreme": -0.4, "saturation": 1.0, "hue": -0.1}
FINE_LOG_SCALES = {
    "channel": 0.8,
    "extreme": 0.0,
    "saturation": 0.0,
    "hue": 0.0,
    "paper": 0.1,
    "gray": -0.3,
    "face": -0.2,
}
MAPPED_LENGTHS = {"lightness": 133.0, "chroma": 98.0}  # correlation lengths in the base's Lab
SIZE_TRENDS = {"lightness": -0.17, "chroma": 0.18, "ink": 0.34, "corner": 0.18}  # slopes of the local effects' log size
LIGHTNESS_SHARE = 0.49  # the size of a local change in L*, against 1 for a* and b*
CURVE_DECAY = 1.6  # the nth harmonic of a change in a tone curve has the size n to the minus this
FLARE_TINT = 0.26  # the size of coloured flare, against 1 for neutral flare
INK_BALANCE = 0.55  # the size of a change in the balance of the inks, against 1 for a change in all of them
INK_FADE = {"none": 0.91, "full": 0.98}  # the powers with which an ink's variation fades towards none of it and all

# Priors of the weight that bases get.
PLAIN_OPTIMISM = 5.0  # the plain fit's held-out error is too low by the share this / patches
TRUST_SHARPNESS = 8.0  # the odds against a base are the ratio of the held-out errors to this power
MIXING_SPREAD = 0.3  # of another base's weight, if it is as near to the readings as the best one

# The stated error, which is meant to be above the true one for three small charts in four.
HELD_OUT_SCALING = 0.4  # the share of the way, in logarithms, from a held-out patch's spread to a usual colour's
ERROR_MARGIN = 1.7  # a small chart's errors are raised by the share this / patches
ERROR_LIMIT = {"always": 1.16, "by sample": 0.43}  # the limit over the stated mean; the second is divided by √patches

# Set by judgement: what the words in a summary mean, and what is known of instruments.
PAPER_WEIGHT = 40.0  # a reading of bare paper counts as this many: it has no printing noise, and all colours rest on it
NOISE_FLOOR = 0.03  # ΔE76: no instrument repeats better
RENEWAL = 0.8  # an update is preferred to its own base only if it cuts the held-out error to this share
HELPFUL_TRUST = 0.4  # a base with less weight than this is said not to have helped
WORTHWHILE_SHARE = 0.65  # the advised number of patches gains this share of what 400 more would gain
WORTHWHILE_GAIN = 0.15  # ΔE76: more patches are not advised for a smaller gain
SMALL_ENOUGH_ERROR = 0.75  # ΔE76: nor when the mean error is below this, which nobody can see

# Limits on the work, in patches unless they are steps of a search.
SMALL_CHART = 300  # a larger chart gains too little from the refit, and its held-out errors are typical as they are
AMPLE_CHART = 1000  # more patches than this never pay
BASE_PATCHES = 2500  # a larger chart needs no base
MIXING_PATCHES = 60  # on which several bases are compared
LIKELIHOOD_BLOCK = 200  # the plain fit's likelihood is taken over independent blocks of this size
LIKELIHOOD_BLOCKS = 12
LIKELIHOOD_STEPS = 45
EXPERT_PATCHES = 1100  # past this, each part of the cube gets its own process
EXPERT_OVERLAP = 0.05  # in device units: the width over which neighbouring processes are blended
GUIDED_WHOLE = 200  # up to this many, a guided fit's likelihood is taken over all of them together
GUIDED_BLOCK = 110  # and past it, over blocks of this size
GUIDED_BLOCKS = 4
GUIDED_STEPS = 20
GUIDED_EXPERT_PATCHES = 320
