"""Configures LLVM's lit for every test. `make check` passes the parameters."""

import os
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent
build = Path(lit_config.params.get("build", tests.parent / "build")).resolve()
llvm_bin = lit_config.params.get("llvm_bin", "/usr/lib/llvm-22/bin")
root = build / "root"
home = root / "lib/heddle"

if unusable := set(f"{tests}{build}") & set("'\"\\$%:,"):
    lit_config.fatal(f"run the tests from a path without {' '.join(sorted(unusable))}")

config.name = "heddle"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cu", ".mu", ".mlu", ".c", ".cpp", ".ll", ".test"]
config.excludes = ["Inputs"]
lit_config.maxIndividualTestTime = lit_config.maxIndividualTestTime or 600
config.test_source_root = str(tests)
config.test_exec_root = str(build / "tests")

# Nothing of the user's set-up reaches a test: no vendor's toolkit, no library path, no shared cache.
config.environment = {
    "PATH": os.pathsep.join([llvm_bin, "/usr/bin", "/bin"]),
    "HOME": str(build / "tests"),
    "HEDDLE_CACHE": str(build / "tests/cache"),
    "HEDDLE_DEVICE": "cpu",
    "LC_ALL": "C.UTF-8",
}


def command(*words):
    """Quotes every word, needed or not, so that a test which misquotes a path fails in every checkout."""
    return " ".join(f"'{word}'" for word in words)


def watched_by(sanitizer):
    """The flags that link a program to the runtime of tests/sanitizers/build.mk."""
    library = {"address": "-lasan", "thread": "-ltsan"}[sanitizer]
    flags = ["--no-as-needed", library, "--disable-new-dtags", f"-rpath={build / sanitizer}/root/lib/heddle"]
    return [word for flag in flags for word in ("-Xlinker", flag)]


def for_nvcc(flags):
    """Unlike mcc and cncc, nvcc splits the value of -Xlinker as a shell would."""
    return [f'"{flag}"' if " " in flag else flag for flag in flags]


config.available_features |= {"sanitized", "long"} & set(lit_config.params)
linking = []
if sanitizer := lit_config.params.get("sanitizer"):
    linking = watched_by(sanitizer)
    config.available_features |= {"sanitizer", f"{sanitizer}-sanitizer"}
    config.test_exec_root = str(build / sanitizer / "tests")
    options = f"log_path='{build / sanitizer}/reports/log'"
    options += ":allocator_may_return_null=1:handle_segv=0:use_sigaltstack=0"
    config.environment |= {
        "ASAN_OPTIONS": options,
        "UBSAN_OPTIONS": options,
        "TSAN_OPTIONS": f"{options}:report_signal_unsafe=0",  # our handler does not return
    }
    config.environment["HEDDLE_SANITIZER"] = sanitizer
if sanitizer != "thread":  # TSan leaves the checker too little address space
    config.available_features.add("checker")

# Each of these is quoted already, so a test keeps it outside its own quotes: %t/'a b'.
config.substitutions += [
    ("%nvcc", command(home / "cuda/bin/nvcc", *for_nvcc(linking))),
    ("%mcc", command(home / "musa/bin/mcc", *linking)),
    ("%cncc", command(home / "neuware/bin/cncc", *linking)),
    ("%address", command(*for_nvcc(watched_by("address")))),
    ("%thread", command(*for_nvcc(watched_by("thread")))),
    ("%heddle", command(root / "bin/heddle")),
    ("%compile", command(home / "heddle-compile")),
    ("%root", command(root)),
    ("%home", command(home)),
    ("%both", command(tests / "Inputs/both")),
    ("%everywhere", command(tests / "Inputs/everywhere")),
    ("%python", command(sys.executable)),
    *((path, command(path)) for path in ("%s", "%S", "%t")),  # lit's own paths, which it fills in afterwards
]
