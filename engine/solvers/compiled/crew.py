"""Sharing a loop with helper threads from inside compiled code, in about a microsecond and with no need of the GIL.

The threads meet at a `board`. The caller posts a job there and works on it too, and waits only for helpers that have
taken it up. Whoever waits yields the core, so a busy machine loses little.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import int64, types
from numba.core import cgutils

from svr_lab.engine.arrays import Ints
from svr_lab.engine.solvers.compiled.jit import Compiled, call_translated, compiled, inlined, translator
from svr_lab.engine.solvers.compiled.lanes import intrinsic

# YIELD holds the address of the system's function. The TICKET is odd while a job is open. DISMISSED sends idle
# helpers back to their pool.
YIELD, CALLERS, TICKET, LOOP, ARGUMENTS, DISMISSED, INSIDE = range(7)
BOARD = int64[::1]
# A helper goes back to sleep after yielding so many times in a row, which is about a third of a millisecond.
PATIENCE = 600

_WORD = ir.IntType(64)
_JOB = ir.FunctionType(ir.VoidType(), [_WORD])


def new_board(yielding: int) -> Ints:
    board = np.zeros(INSIDE + 1, np.int64)
    board[YIELD] = yielding
    return board


@intrinsic
def _add_atomically(typing: Any, counters: Any, place: Any, change: Any) -> Any:
    """Gives the value before the change."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> ir.Value:
        data = context.make_array(counters)(context, builder, values[0]).data
        return builder.atomic_rmw("add", builder.gep(data, [values[1]]), values[2], "seq_cst")

    return types.int64(counters, types.intp, types.int64), emit


@inlined
def claim(counter: Ints) -> int:
    """The next number from a counter that several threads share."""
    return _add_atomically(counter, 0, 1)


@intrinsic
def _call(typing: Any, address: Any, argument: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
        builder.call(builder.inttoptr(values[0], _JOB.as_pointer()), [values[1]])

    return types.void(types.int64, types.int64), emit


@translator
def _run_together(board: Ints, loop: int, arguments: int) -> None:
    """A caller that finds the board in use works alone."""
    leading = _add_atomically(board, CALLERS, 1) == 0
    if leading:
        board[LOOP], board[ARGUMENTS] = loop, arguments
        _add_atomically(board, TICKET, 1)
    else:
        _add_atomically(board, CALLERS, -1)
    _call(loop, arguments)
    if leading:
        _add_atomically(board, TICKET, 1)
        while _add_atomically(board, INSIDE, 0):
            _call(board[YIELD], 0)
        _add_atomically(board, CALLERS, -1)


@compiled((BOARD,))
def serve(board: Ints) -> None:
    """Help with every job that is posted, until none has been for a while."""
    idle, last = 0, 0
    while idle < PATIENCE and not _add_atomically(board, DISMISSED, 0):
        ticket = _add_atomically(board, TICKET, 0)
        if ticket % 2 and ticket != last:
            _add_atomically(board, INSIDE, 1)
            if _add_atomically(board, TICKET, 0) == ticket:
                _call(board[LOOP], board[ARGUMENTS])
            _add_atomically(board, INSIDE, -1)
            idle, last = 0, ticket
        idle += 1
        _call(board[YIELD], 0)


def shared(loop: Compiled) -> Compiled:
    """A helper that claims its pieces from a counter. It is called with a board before its own arguments."""
    translate = translator(loop)

    @intrinsic
    def call(typing: Any, board: Any, *kinds: Any) -> Any:
        work, together = translate(kinds), _run_together((board, types.int64, types.int64))

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> None:
            packed = cgutils.alloca_once_value(builder, values[1])
            job = ir.Function(builder.module, _JOB, builder.module.get_unique_name("job"))
            job.linkage = "internal"
            inside = ir.IRBuilder(job.append_basic_block())
            arguments = cgutils.unpack_tuple(inside, inside.load(inside.inttoptr(job.args[0], packed.type)))
            context.add_linking_libs([work.library])
            context.call_internal_no_propagate(inside, work.fndesc, work.signature, arguments)
            inside.ret_void()
            call_translated(
                context, builder, together, [values[0], *(builder.ptrtoint(each, _WORD) for each in (job, packed))]
            )

        return types.void(board, types.StarArgTuple(work.signature.args)), emit

    return call
