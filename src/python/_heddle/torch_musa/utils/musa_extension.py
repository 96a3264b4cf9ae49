"""MUSA's extensions. mcc compiles the .mu files, and the rest is one of PyTorch's C++ extensions."""

import hashlib
import subprocess
import sysconfig
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from _heddle import HOME

from .. import LIBRARY

plain = import_module("torch.utils.cpp_extension")

MUSA_HOME = f"{HOME}/musa"
INCLUDES = [str(Path(__file__).parents[1] / "include"), f"{MUSA_HOME}/include"]
LINK = [f"-L{MUSA_HOME}/lib", "-lmusart", "-lmublas", f"-L{LIBRARY.parent}", f"-l:{LIBRARY.name}"]


def include_paths(musa: bool = False) -> list[str]:
    return [*INCLUDES * musa, *plain.include_paths()]


def library_paths(musa: bool = False) -> list[str]:
    return [*plain.library_paths(), *[f"{MUSA_HOME}/lib"] * musa]


def compile_kernels(
    name: str, sources: Iterable[Any], flags: list[str], folder: Path
) -> tuple[list[str], list[str]]:
    """Returns the other sources, and the objects. Those are named by their contents, so a change relinks."""
    others, objects, made = [], [], folder / "kernels.o"
    folder.mkdir(parents=True, exist_ok=True)
    system = [f"-isystem{path}" for path in (INCLUDES[0], *include_paths(), sysconfig.get_path("include"))]
    command = [f"{MUSA_HOME}/bin/mcc", "--heddle-extension", "-std=c++20", "-O2", "-fPIC", *system, *flags]
    command += [f"-DTORCH_EXTENSION_NAME={name}", "-DTORCH_API_INCLUDE_EXTENSION_H", "-o", str(made), "-c"]
    for source in map(str, sources):
        if not source.endswith(".mu"):
            others.append(source)
        elif subprocess.run([*command, source], check=False).returncode:
            raise RuntimeError(f"Error building extension '{name}': mcc failed on {source}")
        else:
            objects.append(
                str(made.replace(folder / f"{hashlib.sha256(made.read_bytes()).hexdigest()[:16]}.o"))
            )
    if not others:  # PyTorch wants one
        (folder / "empty.cpp").touch()
    return others or [str(folder / "empty.cpp")], objects


def MUSAExtension(name: str, sources: list[str], *arguments: Any, **named: Any) -> Any:
    extension = plain.CppExtension(name, sources, *arguments, **named)
    extension.include_dirs[:0] = INCLUDES
    extension.extra_link_args += LINK
    return extension


class BuildExtension(plain.BuildExtension):  # type: ignore[name-defined]
    def build_extension(self, extension: Any) -> None:
        given = extension.extra_compile_args
        flags = given.get("mcc", []) if isinstance(given, dict) else []
        flags = [*flags, *(f"-I{path}" for path in extension.include_dirs if path not in include_paths(True))]
        flags += [f"-D{name}={1 if value is None else value}" for name, value in extension.define_macros]
        name, folder = extension.name.rpartition(".")[2], Path(self.build_temp).absolute()
        extension.sources, objects = compile_kernels(name, extension.sources, flags, folder)
        extension.extra_objects += objects
        extension.depends += objects
        super().build_extension(extension)


def prepare(name: str, sources: list[Any], named: dict[str, Any]) -> list[str]:
    """Turns the options of a build into those of PyTorch's own, and returns its sources."""
    folder = Path(named.get("build_directory") or plain._get_build_directory(name, False)).absolute()
    includes = named.get("extra_include_paths") or []
    flags = [*(named.pop("extra_musa_cflags", None) or []), *(f"-I{path}" for path in includes)]
    others, objects = compile_kernels(name, sources, flags, folder)
    named.pop("with_musa", None)
    named["extra_include_paths"] = [*INCLUDES, *includes]
    named["extra_ldflags"] = [*objects, *(named.get("extra_ldflags") or []), *LINK]
    return others


def load(name: str, sources: Any, **named: Any) -> Any:
    others = prepare(name, [sources] if isinstance(sources, str) else sources, named)
    return plain.load(name, others, **named)


def load_inline(name: str, cpp_sources: Any, musa_sources: Any = None, **named: Any) -> Any:
    source = Path(named.get("build_directory") or plain._get_build_directory(name, False), "musa.mu")
    parts = [musa_sources] if isinstance(musa_sources, str) else musa_sources or []
    headers = [f"#include <{header}>" for header in ("torch/types.h", "musa.h", "musa_runtime.h")]
    source.write_text("\n".join(headers + parts), encoding="utf-8")
    prepare(name, [source], named)
    return plain.load_inline(name, cpp_sources, **named)
