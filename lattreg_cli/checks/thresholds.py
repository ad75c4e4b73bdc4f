"""Every tuned number of the checks. Errors and sizes are in ΔE76, and evidence is in natural log odds.

`python -m benchmarks.calibrate_checks` fits the numbers marked (f) to real charts, and scores them with each printer
left out. Where one is more lenient than its fit, that leaves room for printers unlike those. The other numbers are
choices: `python -m benchmarks.mistakes --set NAME=VALUE` shows what a change to one does on the same charts.
"""

# What counts as little and as much
LEAST_SPREAD = 0.15  # in each of L*, a* and b*; no printer and instrument repeat better
TOLERABLE = 1.5  # two prints, or two parts of one, that are this close can be averaged
SAME_COLOUR = 2.5  # two readings of one RGB value that are this close bear each other out
GROSS_CHANGE = 5.0  # this is a fault however noisy the printer is
PRINTER_SPREAD = 9.0  # in each of L*, a* and b*, of real printers about the typical one
FEW = 0.15  # the share of a chart that the rest always outvotes, and the most that may be bad readings
MINORITY = 0.4  # the share that is outvoted if there is a second sign against it

# The neighbours' predictions
KRIGING_LENGTH = 0.4  # (f) of the Matérn 5/2 kernel, in sides of the RGB cube
KRIGING_NOISE = 4e-4  # (f) the variance of a reading, as a share of the kernel's
KRIGING_CREASE = 0.35  # (f) the weight of max(R, G, B) and min(R, G, B) as inputs
KRIGING_GRAY_STEP = 0.03  # (f) how far exact grays are set apart
LOCAL_SHARE = 0.75  # (f) how much of a patch's spread comes from its neighbours, and not from the whole chart
MOST_SWAY = 4.0  # in usual errors: the most that one reading counts for in a sum

# Outliers
OUTLIER_ERROR = 3.5  # a smaller error does a profile less harm than losing a true reading
OUTLIER_SCORE = 3.2  # (f) spreads, on top of that
NEAR_FACE = 0.04  # in RGB
FACE_LEEWAY = 1.2  # (f) the factor on the limit, for each face of the cube that a patch is near
SMALL_SAMPLE = 60  # patches; on a chart this small, evidence counts half and an outlier's spread a third more

# Readings in the wrong order, or of another chart
SLIP_EVIDENCE = 25.0  # (f)
WORTH_A_LOOK = 10.0  # the evidence for which a slip or a region is fitted closely
MISFIT_COST = 5.0  # the negative log-likelihood that one sound reading in a hundred reaches
UNEXPLAINED_COST = 10.0  # the same for a reading that is left out
MOVE_COST = 0.05  # for each reading that a repair moves
MOST_MISFITS = 0.2  # the share of a repaired strip that may still be wrong
NATURAL_END_ODDS = 2.5  # for each end of a slip or region that is the end of a strip
MOST_UNPREDICTABLE = 0.5  # (f) the median error, as a share of the range of the colours
LEAST_CORRELATION = 0.3  # of L*, a* and b* with what drives each; real printers give over 0.7

# White and black
IMPOSSIBLE_ERROR = 35.0  # (f)
WHITE_BELOW_TINTS = 2.5  # (f) L*
DOUBTFUL_END = 2.3  # (f) spreads, on top of SAME_COLOUR
YELLOW_PAPER = 4.0  # (f) the b* that few papers exceed
DOUBT_IF_YELLOW = 0.5  # in place of DOUBTFUL_END, for a white that does

# Unevenness
FAULT_PRIOR = 3.0  # the standard deviation of each fault's size, before it is learned
UNEVEN_EVIDENCE = 26.0  # (f)
FILE_FAVOUR = 1.5  # the factor on a file's evidence, or some run of nearly the same patches would fit better by chance
UNEVEN_STRIP = 2.0  # the least unevenness that is named on a few patches
UNEVEN_PAGE = 1.3  # the same on more
LEAST_DRIFT = 1.0  # the same between files
STRIP_OVER_NOISE = 2.2  # (f) the least as a multiple of the median error, on a few patches or at the top of a slope
PAGE_OVER_NOISE = 1.4  # (f) the same on more
NOISY_LEEWAY = 2.3  # the most by which those two may raise UNEVEN_STRIP and UNEVEN_PAGE
MOST_WIDENING = 1.5  # a fault of a few patches must leave their errors at most this many times the usual
MOST_CORRECTED = 8.0  # over a large part; past it, too little is known of the sound printer
LEAST_VISIBILITY = 0.5  # the share of a fault that must show; a shuffled chart gives about 1

# Colour management
MODERATE_CHROMA = 40.0  # any printer can print such colours, and those under half of it are nearly gray
MANAGED_CHANCE = 3.0  # by how much one patch may come closer to a working space by luck
DEGREES_A_DELTA_E = 5.0  # how the cyans' hue is weighed against the moderate colours
MANAGED_CERTAIN = 4.0  # (f) for both signs together; a driver that imitates a space gives about 5
MANAGED_LIKELY = 3.5  # (f) for the moderate colours alone
MANAGED_CYAN_TURN = 10.0  # (f) degrees, within which the cyans are those of the space
MANAGED_WITH_CYANS = 10.0  # in place of MANAGED_LIKELY, if they are
MANAGED_NEARER = 0.7  # a managed print is at most this share as far from the space as from what it should be

# Inks. Strengths are shares of the sound ink's.
FAILING_INK = 0.92  # against the profile of a test print, or an earlier print
WEAK_INK = 0.86  # against a base, which may be old; ordinary drift stays above it
WEAK_IN_GRAYS = 0.8  # (f) without a base
WEAK_SOLID = 0.55  # (f) as a share of a typical printer's chroma
MISSING_INK = 0.57  # no profile is written under this
INK_EXPLAINS = 0.55  # the most of a change that may be left once one ink is allowed for, if it is to be named
PALE_BLACK = 42.0  # L*; plain paper reaches 35
MISSING_BLACK = 55.0  # L*

# Too much ink, and noise
SHADOW_REVERSAL = 2.5  # (f) L*
FLAT_RAMP = 0.14  # (f) the share of the gray ramp that may print alike
TONER_BLACK = 19.0  # the L* past which black is taken for toner, which stays flat twice as long
FLAT_SHADOWS = 0.45  # the share of a profile's shadow contrast that an over-inked test print keeps at most
POOR_FIT = 4.0  # (f) the mean held-out error, on a chart of 400 patches or more
ERROR_GROWTH = 0.42  # the power by which that rises on smaller charts

# The change from a profile or an earlier print
USUAL_EXCESS = 1.5  # a sound test print may miss a profile by this many times its stated error
LEAST_PART = 0.1  # the share of a change that a further source must explain, to be named
SLOPE_ERROR = 0.2  # the share by which a model of one strip may misjudge how an ink moves a colour
