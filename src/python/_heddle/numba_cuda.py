"""numba-cuda. It needs nothing but the libraries to run; this is for the cache and for the tools."""

from __future__ import annotations

import os
import sys
from functools import partial, wraps

from . import IS_CHECKED, imports, releases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def order_modules(codegen: Any) -> None:
    """A kernel's helpers are kept in a set, whose order is new in each run, and so the cache would miss."""
    library = codegen.CUDACodeLibrary
    unordered = library.llvm_strs.fget

    def ordered(self: Any) -> list[str]:
        own, *helpers = unordered(self)
        return [own, *sorted(set(helpers))]

    library.llvm_strs = property(ordered)


def defer_ptx(dispatcher: Any) -> None:
    """A new kernel's PTX is only searched for the helpers that it needs, and takes a third of the time.

    So it gets just their declarations. Whoever asks afterwards gets the real thing.
    """
    compile_cuda, construct = dispatcher.compile_cuda, dispatcher._Kernel.__init__

    def declarations(library: Any) -> str:
        del library.get_asm_str
        functions = (function for module in library.modules for function in module.functions)
        return "".join(f".extern .func {f.name}();\n" for f in functions if f.is_declaration)

    @wraps(compile_cuda)
    def compile_kernel(*arguments: Any, **named: Any) -> Any:
        result = compile_cuda(*arguments, **named)
        if sys._getframe(1).f_code is construct.__wrapped__.__code__ and not dispatcher.config.DUMP_ASSEMBLY:
            result.library.get_asm_str = partial(declarations, result.library)
        return result

    dispatcher.compile_cuda = compile_kernel


def add_lines(compiler: Any) -> None:
    """Compiles every function as if with lineinfo=True, which changes no code."""
    compile_cuda = compiler.compile_cuda

    @wraps(compile_cuda)
    def with_lines(*arguments: Any, **named: Any) -> Any:
        if not named.get("debug"):
            named["lineinfo"] = True
        return compile_cuda(*arguments, **named)

    compiler.compile_cuda = with_lines


def bypass_cache(dispatcher: Any) -> None:
    """Kernels that cache=True has stored have no lines, and a plain run must not get those that do."""
    dispatcher.CUDADispatcher.enable_caching = lambda _: None


def prepare() -> None:
    releases.require("numba-cuda", "0.30", "0.31")
    imports.after("numba.cuda.codegen", order_modules)
    imports.after("numba.cuda.dispatcher", defer_ptx)
    if IS_CHECKED or "HEDDLE_PROFILE_LEDGERS" in os.environ:
        imports.after("numba.cuda.compiler", add_lines)
        imports.after("numba.cuda.dispatcher", bypass_cache)
