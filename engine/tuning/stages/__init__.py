"""The stages of the search, in order. Each makes the model richer only where the one rule says that it is better."""

from svr_lab.engine.tuning.search import Stage
from svr_lab.engine.tuning.stages import noise, outliers, structure, sums

STAGES = (
    *structure.STAGES,
    Stage("outliers", "Looking for outliers", outliers.set_outliers_aside),
    Stage("lone outlier", "Looking for outliers", outliers.set_lone_outliers_aside),
    Stage("proportional noise", "Measuring the noise", noise.settle_growth),
    Stage("specimens", "Measuring the noise", noise.settle_specimens),
    Stage("heteroscedastic noise", "Measuring the noise", noise.let_the_size_vary),
    Stage("sum of terms", "Adding terms", sums.try_more_terms),
    Stage("noise shape", "Measuring the noise", noise.find_the_shape),
)
