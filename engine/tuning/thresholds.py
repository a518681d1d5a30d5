"""Every number on which a choice of the search turns. A lead is in log-likelihood, as `comparing.lead` gives it."""

# The rule. Errors beyond this quantile count in proportion rather than squared, so that a few rows can't decide.
SQUARED_SHARE = 0.98
# However strong the evidence, it can't outvote more left-out error than this.
LOUDEST_EVIDENCE = 10.0
# Left-out errors get half of their vote at so many specimens, since on few they are a noisy judge.
HALF_TRUSTED = 10.0

# The lead that a challenger needs. A warp makes the model less plain, and a rougher kernel has a rippled slope.
WARP_MARGIN = 1.0
# A warp of a skewed target has all the evidence, so its error in the target's own units must be not much worse.
TARGET_WARP_MARGIN = 3.0
ROUGHNESS_MARGIN = 0.5
# A line extrapolates better than a curve, and on a tall table only a kernel of low rank is quick to solve.
LINE_MARGIN = -1.0
LOW_RANK_MARGIN = -5.0
# A line is not tried if it can't come within this factor of the curve's error, or within this lead.
PLAINLY_CURVED, HOPELESS_LINE = 1.3, 25.0
# The log-likelihood on left-out rows that a varying size of the noise must win before the tube may follow it.
VARYING_NOISE_GAIN = 6.0
# It then has all the evidence, so its left-out errors must be not much worse, or for lopsided noise better.
VARYING_MARGIN, LOPSIDED_VARYING_MARGIN = 2.0, 7.0
# The log of the odds against a table's having any outlier, and the lead that setting rows aside then needs,
# unless they miss by this share of the targets' range.
OUTLIER_ODDS, OUTLIER_MARGIN, GROSS = 3.0, 1.0, 0.25

# The rows that the search works on: a sample of so many, or of so many cells, or more for a finely detailed curve.
MOST_ROWS, MOST_CELLS, MOST_ROWS_OF_A_CURVE = 2000, 400_000, 32_000
# A very tall table can afford more, and needs them: its fit resolves detail that a sparse sample doesn't show.
ONE_ROW_IN, MOST_ROWS_OF_VERY_MANY = 50, 10_000
# The rows in a block of the likelihood, at first and at last. Except on a free curve, more rows get smaller blocks
# at last, so that these hold no more than so many pairs of rows.
BLOCK_ROWS, LARGE_BLOCK_ROWS, MOST_PAIRS = 200, 500, 500_000
# Above this many rows, a chosen kernel without low rank is fitted on a reduced set of centres.
MOST_ROWS_AT_FULL_RANK = 100_000
# Up to this many rows it is affordable to have every one a support vector.
MOST_DENSE_ROWS = 2000
# Up to this many, a curve is held monotone unasked.
MOST_MONOTONE_ROWS = 20_000
MOST_SCALED_INPUTS, MOST_WARPED_INPUTS = 150, 40
# Up to so many levels of one input make a standard curve. Up to so many rows, one outlier can hide itself.
FEW_LEVELS, FEW_ROWS = 24, 40
# Fewer rows can't tell a curve from a line, or show that noise grows; and fewer repeats can't show their scatter.
FEWEST_FOR_A_CURVE, FEWEST_FOR_GROWTH, FEWEST_REPEATS = 4, 5, 3

# Priors, as the mean and spread of a logarithm, or just the spread about the starting value.
RIDGE_PRIOR, FIRST_RIDGE = (-4.0, 8.0), 0.03
SPECIMEN_PRIOR = (0.0, 4.0)
SHARPNESS_SPREAD, RELEVANCE_SPREAD, KNEE_SPREAD, ORIGIN_SPREAD = 2.5, 1.0, 1.5, 1.0
# Inputs are first taken to matter about alike, since scales fitted to noise cost more than they gain. If their own
# scales lead by this much even so, they may differ more.
ALIKE_SPREAD, UNLIKE_LEAD, UNLIKE_MARGIN = 0.6, 12.0, 7.0
# For a standard curve: the middle and the width of its S, what departs from an S, and where growing noise levels off.
MIDDLE_SPREAD, WIDTH_PRIOR, DEPARTURE_PRIOR, NOISE_FLOOR_SPREAD = 2.0, (-0.7, 1.2), (-4.0, 2.5), 2.0
# In log x the width is one over the Hill slope, which is near 1 whatever the range of the standards.
HILL_WIDTH_PRIOR = (-0.3, 0.7)
# The most that even spacing on one scale counts against the other.
SPACING_ODDS = 3.0
# Against a logarithmic target, under which a reading near 0 by chance would seem very precise.
LOG_TARGET_ODDS = 2.0
# Against an S in x where one in log x, the usual dose response, is possible.
PLAIN_S_ODDS = 0.7
# A shape that is this far behind in evidence still counts in full towards the doubt about the noise.
NOT_RULED_OUT = 2.0
# Noise beyond this share of the standards' spread counts against a shape: so much for each factor of e, up to a limit.
USUAL_NOISE, NOISE_ODDS, MOST_NOISE_ODDS = 0.06, 1.5, 2.3

# Shares of the target's spread below which σ counts as nothing: always, and where the ridge can go no lower.
EXACT, EXACT_AT_LEAST_RIDGE = 1e-6, 1e-3
# The search is run again if σ falls below this share once outliers are set aside.
MISLED = 0.6
# Outliers are set aside if they hold this share of the squared error.
OUTLIERS_SHARE_OF_ERROR = 0.3
# Residuals far smaller than the likelihood expects mean that the function is hard in places, and there it needs its C.
LEAST_SIZE = 0.7
# Error bars are taken at their word unless the scatter differs from them by more than this factor.
ERROR_BAR_TOLERANCE = 1.5
# 1-norm slack resists outliers and needs fewer support vectors, so 2-norm slack must win by this share of the error.
SLACK_MARGIN, SLACK_TRIAL_ROWS = 0.03, 400
# On many rows, a kernel of full rank needs a tube of at least this share of the target's spread.
THINNEST_TUBE = 1e-3
# The most by which doubt about the noise may hide a turn.
MOST_DOUBT = 3.0
# In standard errors: a fall that shows that a curve is not monotone, and a stretch that the fit has missed.
REAL_TURN, REAL_FEATURE = 4.0, 12.0

# Sums. An amplitude is shared among its term's inputs. That of the slopes is relative to the target's variance, that
# of the levels to the first term's, and the others to the variance of what the first terms miss.
LEVELS_PRIOR, SLOPES_PRIOR, BENDS_PRIOR, JOINT_STEPS_PRIOR = (-2.0, 1.5), (-1.5, 1.0), (-1.0, 1.0), (-0.5, 1.0)
CATEGORY_PRIOR, BENDS_REACH, JOINT_STEPS_SHARPNESS = (-1.5, 2.0), (1.2, 0.5), (-0.5, 1.5)
EFFECT_SPREAD, JOINT_STEPS_SPREAD = 1.0, 0.7
LEAST_EXPLAINED = 0.01
# A sum needs a lead. But where this share of the variance is missed, it hedges between shapes that the rows can't
# tell apart, and may be a little behind.
SUM_MARGIN, NOISY_SHARE, HEDGING_MARGIN, MOST_SUMMED_INPUTS = 1.0, 0.03, -2.0, 60
# Effects alone are tried if the full sum leads by the first of these, and given up if they are behind by the second.
ADDITIVE_HINT, HOPELESS, LONE_EFFECT_SPREAD = 3.0, 15.0, 2.5
# A part may go if the likelihood is better without it, or if it fits next to nothing. Each has the lead that it needs.
HARMFUL_PART, PRUNING_MARGIN, IDLE_PART, IDLE_MARGIN = 0.5, 3.0, 0.003, -0.2

# Series. Lengths are shares of the span, and a period's spread is in turns over the span.
SERIES_BLOCK_ROWS = 320
DRIFT_PRIOR, SERIES_NOISE_PRIOR = (-2.0, 1.5), (-4.0, 3.0)
TREND_PRIOR, TREND_LENGTH = (-2.0, 1.5), (-0.3, 0.8)
WANDER_PRIOR, WANDER_LENGTH = (-3.0, 2.0), (-1.3, 1.2)
# A wander of fewer steps counts as noise, unless the left-out error would grow by this factor.
BRIEFEST_WANDER, BRIEF_WANDER_GAIN = 2.0, 1.05
CYCLE_PRIOR, CYCLE_DETAIL, DAY_DETAIL, FADING_LENGTH, PERIOD_SPREAD = (
    (-2.0, 3.0),
    (0.7, 2.0),
    (-1.0, 2.0),
    (1.5, 1.5),
    0.5,
)
# The log of the odds against a cycle of a usual length, and against one of any length, besides the choice of that.
USUAL_PERIOD_ODDS, ANY_PERIOD_ODDS, MOVED_PERIOD_GAIN = 3.0, 2.0, 6.0
# The log of the odds against noise giving a peak in the periodogram that is worth a trial.
PEAK_BAR = 3.0
# A trend forecasts better than one kernel, which falls back to the mean. A curve that is no log needs a clear cycle.
SERIES_MARGIN, CYCLE_MARGIN = -8.0, 3.0
# A series that spans this factor may be fitted as log(y + this share of its mean). A plain logarithm forecasts too
# much growth.
LEAST_GROWTH, SERIES_LOG_SHIFT, SERIES_LOG_MARGIN = 1.3, 0.3, 0.5
