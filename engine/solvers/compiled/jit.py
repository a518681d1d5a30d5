"""How every inner loop is compiled, and the array types that their signatures use.

Left to itself, numba optimises each helper and makes machine code for it, and then does both again inside every
caller. Here only entry points get that far.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any

from numba import njit, types
from numba.core import cgutils, codegen, compiler
from numba.core.registry import cpu_target

from svr_lab.engine.solvers.compiled.caching import Cache
from svr_lab.engine.solvers.compiled.lanes import intrinsic

COMPILING = "Compiling the solvers for this computer, which is needed only once"

Compiled = Callable[..., Any]
Kinds = tuple[types.Type, ...]


def reads(dtype: types.Type, dimensions: int = 1) -> types.Array:
    return types.Array(dtype, dimensions, "C", readonly=True)


FLAG = reads(types.uint8)
_CALLEE_FLAGS = {
    "error_model": "numpy",
    "nrt": True,
    "no_compile": True,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def compiled(*signatures: Kinds) -> Callable[[Compiled], Compiled]:
    """An entry point that runs without the GIL. Its code is cached wherever numba finds a place to write."""

    def decorate(function: Compiled) -> Compiled:
        options: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True, "pipeline_class": _Compiler}
        dispatcher: Any = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # numba's way of saying that there is no such place
            dispatcher._cache = Cache(function)
        for signature in signatures:
            dispatcher.compile(signature)
        dispatcher.disable_compile()
        return dispatcher

    return decorate


def translator(function: Compiled, **options: Any) -> Callable[[Kinds], Any]:
    """What turns a function into LLVM code, once for each list of argument types."""

    @cache
    def translate(kinds: Kinds) -> Any:
        flags, context = compiler.Flags(), cpu_target.target_context
        for name, value in (_CALLEE_FLAGS | options).items():
            setattr(flags, name, value)
        library = _Source(context.codegen(), function.__qualname__)
        return compiler.compile_extra(cpu_target.typing_context, context, function, kinds, None, flags, {}, library)

    return lambda kinds: translate(tuple(map(types.unliteral, kinds)))


def call_translated(context: Any, builder: Any, code: Any, arguments: list[Any]) -> Any:
    context.add_linking_libs([code.library])
    return context.call_internal(builder, code.fndesc, code.signature, arguments)


def helper(function: Compiled, **options: Any) -> Compiled:
    """A function that is only called from compiled code."""
    translate = translator(function, **options)

    @intrinsic
    def call(typing: Any, *kinds: Any) -> Any:
        code = translate(kinds)

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return call_translated(context, builder, code, cgutils.unpack_tuple(builder, *values))

        return code.signature.return_type(types.StarArgTuple(code.signature.args)), emit

    return call


# A helper that makes no array. It counts no references, which threads would otherwise queue to do.
lean = partial(helper, nrt=False)
# A lean helper that is small or hot enough to be copied into each caller. Its arithmetic is never reordered.
inlined = partial(lean, forceinline=True)
# A helper whose sums may be reordered, which lets its loops vectorise.
vectorised = partial(helper, fastmath=True)


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """The passes over the whole module repeat these."""
        module.data_layout = self._codegen._data_layout


class _Source(_Library):
    """Code that is only ever linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@cache
def _announce() -> None:
    logging.getLogger("svr_lab").warning("%s.", COMPILING)


class _Compiler(compiler.Compiler):
    def compile_extra(self, function: Compiled) -> Any:
        _announce()
        self.state.library = _Library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
