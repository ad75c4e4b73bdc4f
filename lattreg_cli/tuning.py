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
GAMT_MARGIN = 0.5  # ΔE: the gamt tag calls a colour printable if it is this near the gamut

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

# The saturation intent, which moves colours along curves of constant hue.
PIVOT = 0.3  # the level whose curve stays straight; it is low since dark colours that lighten much look washed out
HALF_BEND = 120.0  # the chroma at which a curve has made half its bend
BOUNDARY_BLUR = 0.7  # of a gamut's boundary, in the cells in which it is found
SATURATION_BEND = 3.0  # how much further from the pivot a curve ends than it began, as a share of that distance
SATURATION_KNEE = 0.14  # the greatest share of the printer's chroma that is given up to hold colours from beyond it
SATURATION_FILL = 1.08  # of the printer's blurred boundary; over 1, it reaches the cusps and is clipped elsewhere
SATURATION_BOOST = 1.2  # the gain in chroma before the squeeze
BOOST_ONSET = 20.0  # the chroma at which that gain is full; it fades out towards gray
EDGE_BLUR = 0.7  # in nodes: of the finished table outside the gamut, where it runs along the gamut's surface
EDGE_BLUR_FROM = 0.8  # the share of the printer's chroma at which that blur starts
EDGE_BLUR_FULL = 1.2  # and at which it is complete

# The uniform space, in which a print is compared with its picture. `python -m benchmarks.uniform_space` fits these.
CHROMA_GAIN = 1.245  # chroma becomes gain · log(1 + compression · C*) / compression
CHROMA_COMPRESSION = 0.066
RED_GREEN_GAIN = 0.038  # the share by which chroma counts more along a*, and less along b*
# Where Lab's hue lines bend: hue, width, the C* at which the bend is half made, its turn, and extra chroma.
HUE_BENDS = (  # angles are in radians
    (4.838, 0.269, 143.6, -1.293, -0.185),  # blue
    (5.248, 0.162, 160.0, -0.939, -0.337),  # violet
    (1.849, 0.476, 62.1, 0.293, 0.112),  # yellow-green
    (0.657, 0.289, 160.0, -0.323, 0.43),  # red
)
# These two are not fitted. They bring dark blues that are lightened near to Oklab's constant hue.
DARK_BLUES = (5.0, 0.35, 25.0)  # hue, width, and the C* at which the turn is half made
DARK_BLUE_TURN = -0.014  # for each L* darker

# What the perceptual and picture intents minimise. `python -m benchmarks.photographs` scores a change.
NEIGHBOURS = 6  # pixels in a neighbourhood
HUE_WEIGHT = 0.02  # of a neighbourhood's squared error in hue; this is iCID's
LIGHTNESS_FLOOR = 3.0  # a variance far below this counts for little; iCID's 10 lets soft shading go flat
CHROMA_FLOOR = 10.0  # the same for chroma; this is iCID's
SHADOW_RECOVERY = 0.25  # shadows win back this share, in logarithms, of what black point compensation loses
SHADOW_WEIGHT = 4.0  # of the contrast that they lack
SLOPE_WEIGHT = 5e-5  # of the square by which a step of lightness between two nodes is too small or too large
REVERSAL_WEIGHT = 0.01  # of the squares of the steps on which a ramp of colours turns darker
MAX_LIFT = 7.0  # the uniform lightness by which a colour of such a ramp may print above the toe's curve
LIGHTENING_WEIGHT = 0.01  # of the mean square by which it prints lighter still
MAX_SLOPE = 1.25  # of lightness; a steeper ramp would show the steps of an 8-bit picture
MAX_TOE_SLOPE = 0.7  # a paper with a deep black would otherwise get a toe that reaches the midtones
TOE_KNEE = 0.3  # the half-width of the toe's rounded corner, as a share of the paper's black
MAPPING_STEPS = 13  # in each round of descent
MAPPING_CURVATURE = 0.01  # the usual second derivative of the image difference, for the preconditioner

# The made-up photographs that the perceptual table is fitted to. That benchmark's --fit refits the last six numbers.
# It looks only at photographs, so check the table's smoothness before taking its result.
TYPICAL_NEIGHBOURHOODS = 1500
PROPHOTO_SHARE = 0.03  # of their weight
ADOBE_SHARE = 0.42  # the rest is sRGB's
SATURATION_RARITY = 1.4  # a fully saturated colour is rarer than a gray by e to this power
BRIGHTNESS_RARITY = 2.8  # and a bright one than a dark one
TYPICAL_CONTRAST = 0.029  # the mean standard deviation of light and shade in a neighbourhood, in RGB from 0 to 1
SHEEN = 0.2  # how much a colour pales where it is lit, against that
SPECKLE = 0.1  # how much each channel varies alone, against that

# The two fits. gamut_mapping.fit.FitSettings says what each number means.
PERCEPTUAL_SIDE = 13
PERCEPTUAL_SMOOTHING = 1e-5
PERCEPTUAL_TETHER = 3e-4  # more would let colours far outside the gamut ripple
PERCEPTUAL_LEAST_SLOPE = 1.0
PERCEPTUAL_MEAN_WEIGHTS = (0.003, 0.002)  # more lightness than in iCID, so that far colours stay near their tone
PERCEPTUAL_ROUNDS = 1
PICTURE_SIDE = 17
PICTURE_SMOOTHING = 1e-6
PICTURE_TETHER = 1e-4
PICTURE_LEAST_SLOPE = 0.5
PICTURE_MEAN_WEIGHTS = (0.002, 0.0026)  # more chroma than in iCID, which forgives a pale print
PICTURE_ROUNDS = 3
PICTURE_NEIGHBOURHOODS = 3000  # sampled from a picture, or from a whole series
NEIGHBOURHOOD_SPREAD = 0.006  # the standard deviation of their pixels' places, over the square root of the area
