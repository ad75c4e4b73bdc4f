"""The printer model's priors and limits. Read them as `tuning.NAME`, so that a benchmark can change them."""

# The printer model's plain fit.
PAPER_WEIGHT = 40.0  # readings that one of bare paper is worth: it has no printing noise, and every colour rests on it
LIKELIHOOD_BLOCK = 200  # patches in each of the independent blocks that the likelihood is taken over
LIKELIHOOD_BLOCKS = 12  # the most blocks
LIKELIHOOD_STEPS = 45
EXPERT_PATCHES = 1100  # past this, each part of the cube gets its own process
EXPERT_OVERLAP = 0.05  # in device units: the width over which neighbouring processes are blended
NOISE_FLOOR = 0.03  # ΔE: no instrument repeats better, and it keeps the covariance well conditioned
PAPER_DEPTH = 0.03  # in device units: how far the step at the first drop of ink reaches
GRAY_DEPTH = 0.125  # and how far from the gray axis a driver treats a colour as gray
FACE_DEPTH = 0.08  # and how far from a face of the cube an ink starts, or reaches its limit
# For each feature: the mean log of its scale in the smooth term and in the rough one, and the spread of both.
FEATURE_PRIOR = {
    "curved channel": (0.0, 0.0, 0.3),  # R, G and B, each through its own curve
    "extreme": (-1.0, -1.0, 1.0),  # the largest and the smallest of them
    "saturation": (-1.5, -1.5, 1.0),  # as seen from black, and as seen from white
    "hue": (-2.0, -2.0, 1.0),
    "channel": (0.0, 0.0, 0.3),  # R, G and B as they are
    "paper": (-5.0, -2.0, 0.7),  # nearness to bare paper
    "gray": (-4.0, -1.5, 1.0),  # nearness to gray
    "face": (-4.0, -2.0, 1.0),  # nearness to full ink, and to no ink, in each channel
}
# For each other parameter: its mean, its spread, and the unit of length of the search. All but the curves are logs.
SHARED_CURVE_PRIOR = (0.0, 0.3, 0.2)  # of the first harmonic; the nth has 1/n of that spread
CHANNEL_CURVE_PRIOR = (0.0, 0.15, 0.2)
OVERALL_SCALE_PRIOR = ((0.5, 1.7), 0.7, 0.2)  # of the smooth term and of the rough one
AMPLITUDE_PRIOR = ((3.9, 0.0), 1.0, 0.3)
NOISE_PRIOR = ((-2.0, 0, 0, 0), (3.0, 0.5, 0.5, 0.5), 0.4)  # the variance, and its growth with max, min and grayness
FEATURE_STEP = 0.5

# The guided fits: the polish of a small chart, and the departure from a base profile.
GUIDE_BLURS = (1.2, 3.5)  # in nodes: the blurs that part a guide's detail from its shape, and its shape from the rest
GUIDED_WHOLE = 200  # up to this many patches, the likelihood is taken over all of them together
GUIDED_BLOCK = 110  # and past it, over blocks of this size
GUIDED_BLOCKS = 4
GUIDED_STEPS = 20
GUIDED_EXPERT_PATCHES = 320
# The powers with which an ink's freedom to vary fades, towards none of it and towards all.
POLISH_INK_ENDS = (1.1, 1.6)
DEPARTURE_INK_ENDS = (0.8, 0.95)
SMALL_CHART = 300  # patches; a larger chart gains too little from the polish, and its held-out errors are typical
POLISH_SHARE = 0.75  # of the polished fit, in its blend with the plain one
POLISH_SCALES = (1.35, 1.5)  # of the plain fit's smooth features, and of its rough ones
POLISH_CURVE_DECAY = (1.1, 0.3)  # the power with which harmonics shrink, in the shared curve and in each channel's
# For each effect: its mean log size, its own spread, and its share in a factor that moves them all.
POLISH_PRIOR = {
    "tone": (-3.6, 0.7, 0),
    "curves": (-5.9, 0.7, 0),
    "smooth lightness": (-1.8, 0.3, 0),
    "smooth chroma": (-0.3, 0.3, 0),
    "smooth ink": (-5.2, 0.5, 0),
    "rough lightness": (-1.4, 0.3, 0),
    "rough chroma": (-0.3, 0.3, 0),
    "rough ink": (-2.8, 0.7, 0),
    "noise lightness": (0.6, 0.3, 0.2),
    "noise chroma": (0.8, 0.3, 0.2),
    "noise ink": (-4.3, 0.7, 0.2),
}
# The same. The shared factor is how unlike the base the printer is.
DEPARTURE_PRIOR = {
    "shape": (-0.3, 0.35, 0.8),  # more or less of the base's own curvature
    "flare": (-4.7, 0.35, 0),  # light that the surface adds to dark colours
    "density": (-2.5, 0.35, 1),  # all inks darker or lighter, in proportion
    "ink strength": (-5.1, 0.9, 0.5),
    "tone": (-3.8, 0.9, 0.3),  # one curve for all channels: dot gain
    "curves": (-5.0, 0.9, 0.3),  # a curve for each
    "broad colour": (0.8, 0.35, 1),  # changes that are smooth in RGB, of the colour itself
    "broad ink": (-2.3, 0.35, 1),  # and of the amounts of ink
    "fine colour": (0.3, 0.35, 0.7),  # the same, but rough
    "fine ink": (-2.8, 0.35, 0.7),
    "detail": (-0.2, 0.35, 0.3),  # more or less of the base's own detail, from place to place
    "mapped colour": (1.25, 0.35, 1),  # changes that are smooth in the base's Lab
    "mapped ink": (-3.0, 0.35, 1),
    "reading noise": (-1.0, 0.6, 0),
    "print noise": (-6.4, 0.6, 0),
}
# For each correlation: how its log size grows with lightness, chroma, ink and nearness to a corner; and L*'s share.
DEPARTURE_SHAPES = {
    "broad": ((-0.1, 0.5, -0.2, 0.1), 0.25),
    "fine": ((0.0, -0.1, 0.5, 0.4), 0.55),
    "mapped": ((-0.5, 0.3, 0.8, 0.2), 0.33),
}
# The log scales of the features of FEATURE_PRIOR, in the broad term and in the fine one. Pairs count separately.
DEPARTURE_SCALES = (
    (-0.2, -0.2, -0.2, 0.2, -0.9, 1.1, -0.6, 0.1, -0.2, -0.2, -0.2, -4.0, -2.2, -4.0, -4.0),
    (0.6, 0.6, 0.6, 0.0, 0.7, -0.7, -0.2, -0.6, 0.6, 0.6, 0.6, -1.1, 0.0, -0.4, -0.8),
)
DEPARTURE_LAB_LENGTHS = (125.0, 65.0, 65.0, 270.0)  # of the mapped term, in L*, a*, b* and chroma
DEPARTURE_CURVE_DECAY = (1.8, 1.7)
FLARE_TINT = 0.15  # against 1 for neutral flare
INKS_APART = 0.6  # a change in the balance of the inks, against 1 for a change in all of them
BASE_PATCHES = 2500  # a larger chart needs no base
MIXING_PATCHES = 60  # on which several bases are compared
MIXING_SPREAD = 0.3  # the prior standard deviation of another base's weight, if it is as near as the best one
RENEWAL = 0.8  # an update replaces its own base as the base only if it cuts the held-out error to this share
PLAIN_OPTIMISM = 5.0  # the plain fit's held-out error is too low by this, divided by the number of patches
TRUST_SHARPNESS = 8.0  # the power of the ratio of held-out errors that gives the odds against the base
HELPFUL_TRUST = 0.4  # a base that is trusted less than this is said not to have helped

# What is said of a small chart's error.
HELD_OUT_SCALING = 0.6  # the share of the way, in logarithms, from a held-out patch's spread to a usual colour's
AMPLE_CHART = 1000  # patches; more than this never pay
WORTHWHILE_SHARE = 0.65  # of what 400 more patches would gain, that the advised number must gain
WORTHWHILE_GAIN = 0.15  # ΔE76: a smaller gain does not pay
