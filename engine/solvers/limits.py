"""The sizes at which the solvers change, or refuse, and the cores that they use."""

import os

# Up to this many rows the kernel matrix is stored, and the solution is exact.
EXACT_ROWS = 512
# A matrix whose values are dear to make again is stored up to this many rows, which is 0.2 GB.
MAX_STORED_ROWS = 5_000
MAX_QP_ROWS = 5_000
# For a kernel without low rank, the work grows as the square of the rows.
MAX_FULL_RANK_ROWS = 1_000_000
# The active-set method holds two square matrices of at most this many rows, which is 0.6 GB.
MAX_BLOCK = 6_000
MAX_RANK = 1_200
# A low-rank factor is stored up to this many values, which is 0.4 GB, and is remade in pieces beyond.
MAX_STORED_FEATURES = 50_000_000


def cores() -> int:
    """Those that this process may use. joblib gives each of its workers a share through OMP_NUM_THREADS."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    share = os.environ.get("OMP_NUM_THREADS", "")
    return min(allowed, int(share) or allowed) if share.isdecimal() else allowed
