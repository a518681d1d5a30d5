"""The stages that choose the function: its scales, its warps and its kernel."""

from svr_lab.engine.tuning.search import Stage
from svr_lab.engine.tuning.stages import curves, kernels, scales, series, warps

STAGES = (
    Stage("ARD", "Scaling each input", scales.scale_each_input),
    Stage("screening", "Scaling each input", scales.find_overlooked_inputs),
    Stage("input warps", "Trying warps", warps.warp_inputs),
    Stage("target warp", "Trying warps", warps.warp_target),
    Stage("roughness", "Choosing the kernel", kernels.choose_roughness),
    Stage("larger blocks", "Refining", kernels.refine),
    Stage("line", "Trying a straight line", kernels.try_a_line),
    Stage("power law", "Trying a straight line", kernels.try_a_power_law),
    Stage("standard curve", "Trying shapes of curve", curves.try_shapes),
    Stage("series", "Looking for cycles", series.try_trend_and_cycles),
)
