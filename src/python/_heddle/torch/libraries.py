"""The native parts. Before PyTorch's libraries load, all that they import; afterwards, the bridge."""

import ctypes
import re
from pathlib import Path

from .. import HOME, STAND_INS, builds
from . import extensions

SOURCES = Path(__file__).with_name("native")
CLANG = f"{HOME}/heddle-clang++"


def refusal(name: str) -> str:
    """PyTorch crashes unless the calls that describe an error give text."""
    if name.endswith("GetResultString"):
        return f"EXPLAIN_THROUGH({name})"
    return f"EXPLAIN({name})" if re.search("ErrorString|GetLastError", name) else f"REFUSE({name})"


def build_absent(package: Path, folder: Path) -> None:
    """One library refuses every function that Heddle lacks. An empty one takes each absent one's name."""
    table = builds.run("readelf", "--wide", "--dynamic", "--dyn-syms", *package.glob("lib/lib*.so"))
    imports = re.findall(r" GLOBAL .* UND ((?:_*cu|nccl|nv)\w+)(?:@(\S+))?", table)
    ours = {path.name: ctypes.CDLL(str(path)) for path in Path(STAND_INS).iterdir()}
    lacking = {name for name, _ in imports if not any(hasattr(library, name) for library in ours.values())}
    refusals, versions = folder / "refusals", folder / "versions"
    definition = "-DIMPORTS=" + " ".join(map(refusal, sorted(lacking)))
    command = CLANG, "-shared", "-fPIC", "-x", "c", SOURCES / "refusals.c"
    builds.run(*command, definition, "-o", refusals)
    versions.write_text("".join(f"{version} {{}};" for version in {version for _, version in imports} - {""}))
    for name in set(re.findall(r"Shared library: \[(lib(?:cu|nccl|nv)\S+)\]", table)) - set(ours):
        builds.run(
            *command, f"-Wl,-soname,{name}", "-Xlinker", f"--version-script={versions}", "-o", folder / name
        )


def load_absent(package: Path, release: str) -> None:
    what = f"stand-ins for the libraries of PyTorch {release}"
    folder = builds.once(what, [SOURCES / "refusals.c"], lambda folder: build_absent(package, folder))
    for path in folder / "refusals", *folder.glob("lib*"):
        ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)


def load(package: Path, name: str, what: str) -> tuple[Path, ctypes.CDLL]:
    """Builds native/NAME.cpp against the installed PyTorch."""
    file = f"libheddle-{name}.so"

    def build(folder: Path) -> None:
        flags = "-std=c++20", "-O2", "-g0", "-shared", "-fPIC", "-fvisibility=hidden", "-fclang-abi-compat=17"
        includes = f"-I{HOME}/cuda/include", f"-I{extensions.HEADERS}", "-isystem", f"{package}/include"
        libraries = f"-L{package}/lib", "-lc10", "-lc10_cuda", "-ltorch_cpu", "-ltorch_cuda"
        link = *libraries, f"{HOME}/libheddle.so.1", f"-Wl,-soname,{file}"
        builds.run(CLANG, *flags, *includes, SOURCES / f"{name}.cpp", *link, "-o", folder / file)

    path = builds.once(what, SOURCES.iterdir(), build) / file
    return path, ctypes.CDLL(str(path))
