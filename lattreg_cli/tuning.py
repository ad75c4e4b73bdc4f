"""Every number of the fit that was chosen by trial. Each is read when it is used, so that a benchmark can sweep it.

Read them as `tuning.NAME`, and do not import the names. `python -m benchmarks.sweep` shows what changing one does.
"""

# The damped inversion, which finds the RGB that prints nearest to a colour.
DAMPING = 20.0  # squared ΔE that a step across the whole cube costs, for a colour that has been reached
DAMPING_PER_MISS = 100.0  # and how much more it costs for each ΔE that is still missing
DAMPING_FALL = 0.6  # the damping is multiplied by this after a step that helped
DAMPING_RISE = 6.0  # and by this after one that did not

# Gray balance.
GRAY_KNOTS = 13  # in each curve's slope
GRAY_SMOOTHING = 5.0  # ΔE of gray error that one unit of bend in a curve's log slope is worth
GRAY_STRAIGHTNESS = 0.1  # and that one unit of the log slope itself is worth
GRAY_SLOPE_RANGE = 2.0  # the limit on the log slope, which keeps every device value reachable across a plateau
BLACK_TINT_FADE = 0.04  # the share of the gray ramp over which the tint of the printer's black fades
KNEE = 0.015  # half the width, in balanced values, over which a channel eases into its limit

# The gray axis of the Lab→RGB table.
NEUTRAL_LIGHTNESS_WEIGHT = 4.0  # against 1 for a tint, so that a ramp keeps its steps where no true neutral exists
NEUTRAL_STEPS = 3  # of the inversion: few, so as to stay by the curves where several inkings print the same gray
SHALLOW_DIP = 1.0  # the L* by which black may print darker than asked, where a little less ink is darker than full ink
TINT_SLOPE = 2.5  # the chroma that grays may shed for each L* above a tinted black

# The density of the Lab→RGB table's nodes, against 1 across the gamut.
OUTSIDE_DENSITY = 0.3  # far outside the gamut
OUTSIDE_FADE_LIGHTNESS = 2.0  # the L* beyond the gamut over which the density falls to that
OUTSIDE_FADE_CHROMA = 15.0  # and the a* or b*
NEUTRAL_DENSITY = 1.0  # extra about gray, where drivers crease
NEUTRAL_FADE = 15.0  # the a* or b* over which that fades
END_DENSITY = 0.5  # extra at black and white, where the gamut comes to a point
END_FADE = 8.0  # the L* over which that fades
KNEE_DENSITY = 6.0  # about one more node beside black and white, so that grays keep their steps through the knee
KNEE_FADE = 0.5  # the L* over which that fades

# The clip, which takes a colour that cannot be printed to the nearest one that can. A lightness error counts 1.
CLIP_CHROMA_WEIGHT = 0.6  # of an error in chroma
CLIP_HUE_WEIGHT = 4.0  # and of one in hue
HUE_ONSET = 5.0  # the chroma below which a colour has little hue to hold
CLIP_SEEDS = 9  # a side, in the grid of RGB values from whose nearest the search starts
CLIP_STEPS = 6  # of the inversion
GAMUT_TOLERANCE = 0.5  # ΔE: a colour this near the gamut counts as printable

# The colorimetric table's fit. Weights are per node, and the samples in the gamut weigh 1 per node in all.
SMOOTHING = 0.006  # the weight of the roughness penalty, at 33 nodes a side
TETHER = 0.009  # the weight of an error in the values themselves, which settles them where the printer has a plateau
SURFACE_WEIGHT = 1.6  # a sample's weight is multiplied by this for each channel that is at its limit
OUTSIDE_WEIGHT = 0.009  # of the samples outside the gamut
OUTSIDE_ONSET = 4.0  # the ΔE from the gamut at which they have half that weight
OUTSIDE_FADE = 15.0  # and at which they have lost half again: far colours need smoothness more than precision
OUTSIDE_HUE_WEIGHT = 1.7  # of their hue error, against one of lightness or chroma
OUTSIDE_MARGIN = 0.4  # a cell is outside when all its corners are this many ΔE from the gamut
MAX_OVERSHOOT = 0.2  # how far beyond 0-1 the nodes may start
PLATEAU_SLOPE = 9.0  # ΔE per unit of RGB: a printer that changes this slowly in some direction is half a plateau
PLATEAU_DISCOUNT = 0.9  # the share of their weight that samples on a plateau lose
FLAT_SMOOTHING = 5.0  # SMOOTHING is multiplied by this for a printer with wide plateaus
FLAT_PRINTER_FROM = 0.17  # the share of the RGB cube that is plateau, from which that factor starts to grow
FLAT_PRINTER_FULL = 0.35  # and at which it is complete
DESCENT_ROUNDS = 3  # each works out the cost's curvature again
DESCENT_STEPS = 6  # in each round
CLIPPED_SLOPE = 0.3  # the share of a clipped channel's slope that the curvature keeps, since a step may unclip it

# The perceptual and saturation intents, which move colours along curves of constant hue.
PIVOT = 0.3  # the level whose curve stays straight; it is low since dark colours that lighten much look washed out
HALF_BEND = 120.0  # the chroma at which a curve has made half its bend
BOUNDARY_BLUR = 0.7  # of a gamut's boundary, in the cells in which it is found
PERCEPTUAL_BEND = 6.0  # how much further from the pivot a curve ends than it began, as a share of that distance
PERCEPTUAL_KNEE = 0.35  # the greatest share of the printer's chroma that is given up to hold colours from beyond it
PERCEPTUAL_FILL = 1.03  # of the printer's blurred boundary; over 1, it reaches the cusps and is clipped elsewhere
SATURATION_BEND = 3.0  # these three mean the same for the saturation intent
SATURATION_KNEE = 0.14
SATURATION_FILL = 1.08
SATURATION_BOOST = 1.2  # the gain in chroma before the squeeze
BOOST_ONSET = 20.0  # the chroma at which that gain is full; it fades out towards gray
EDGE_BLUR = 0.7  # in nodes: of the finished table outside the gamut, where it runs along the gamut's surface
EDGE_BLUR_FROM = 0.8  # the share of the printer's chroma at which that blur starts
EDGE_BLUR_FULL = 1.2  # and at which it is complete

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
