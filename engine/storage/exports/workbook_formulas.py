"""The workbook's formulas. They refer to cells and named ranges, and never hold users' text.

One prediction is one SUMPRODUCT over all the centres, so a row can be copied down and needs no array entry.
`MMULT(matrix, ones)` sums each of a matrix's rows.
"""

from collections.abc import Sequence

from svr_lab.engine.solvers.kernels import Kernel
from svr_lab.engine.storage.exports.portable import MATERN_FACTORS
from svr_lab.engine.svr.transform import Transform

# The day on which spreadsheets start 1970, and the decimals of a second that their dates can hold.
EPOCH_DAY = 25569
SECOND_DECIMALS = 5


def seconds_of(cell: str) -> str:
    return f"ROUND(({cell}-{EPOCH_DAY})*86400,{SECOND_DECIMALS})"


def scaled(value: str, transform: Transform, row: int) -> str:
    """`row` is the transform's row on the Scaling sheet."""
    centre, gain, origin, knee = _scaling_cells(row)
    if transform.knee is not None:
        value = f"ASINH(({value}-{origin})/{knee})"
    return f"({value}-{centre})*{gain}"


def unscaled(value: str, transform: Transform, row: int) -> str:
    centre, gain, origin, knee = _scaling_cells(row)
    value = f"({value})/{gain}+{centre}"
    return value if transform.knee is None else f"{origin}+{knee}*SINH({value})"


def kernel_sum(kernel: Kernel, cells: Sequence[str]) -> str:
    """Σ coefficient · k(centre, z), where `cells` hold z side by side."""
    z = f"{cells[0]}:{cells[-1]}"
    dot, squared = f"MMULT(centres*{z},ones)", f"MMULT((centres-{z})^2,ones)"
    match kernel.name:
        case "linear":
            values = dot
        case "poly":
            # A spreadsheet takes 0^0 for an error.
            values = f"(kernel_gamma*{dot}+kernel_coef0)^{kernel.degree}" if kernel.degree else "1"
        case "rbf":
            values = f"EXP(-kernel_gamma*{squared})"
        case "laplacian":
            values = f"EXP(-kernel_gamma*MMULT(ABS(centres-{z}),ones))"
        case "matern32" | "matern52":
            square = f"{MATERN_FACTORS[kernel.name]}*kernel_gamma*{squared}"
            last = f"+{square}/3" if kernel.name == "matern52" else ""
            values = f"(1+SQRT({square}){last})*EXP(-SQRT({square}))"
        case "spline":
            values = "*".join(f"k_{feature + 1}" for feature in range(len(cells)))
    return f"SUMPRODUCT(coefficients*{values})"


def _scaling_cells(row: int) -> list[str]:
    return [f"Scaling!${column}${row + 1}" for column in "CDEF"]


def spline_factor(kernel: Kernel, z: str, feature: int) -> str:
    """What the name k_1, k_2 and so on stands for. Written out, a few dozen would fill a cell's formula.

    With infinitely many knots, both `z` and the centres have been mapped from their span to [0, 1].
    """
    c = f"z_{feature}"
    if kernel.knots == 0:
        m = f"(({c}+{z}-ABS({c}-{z}))/2)"
        clipped = f"((ABS({m})-ABS({m}-1)+1)/2)"
        return f"(1+{c}*{z}+{clipped}*({c}*{z}+{clipped}*({clipped}/3-({c}+{z})/2)))"
    t = f"t_{feature}"
    powers = "".join(f"+({c}*{z})^{power}" for power in range(1, kernel.degree + 1))
    hinges = f"({c}>{t})*({z}>{t})" + (f"*(({c}-{t})*({z}-{t}))^{kernel.degree}" if kernel.degree else "")
    return f"(1{powers}+MMULT({hinges},knot_ones))"
