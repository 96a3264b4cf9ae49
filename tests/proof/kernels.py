"""Makes a kernel from a seed, and a program from kernels. The same text is CUDA and, with emulator.h, C++.

A kernel draws a few families of statements and uses only those. With all of them at once it would be large,
and the compiler's boldest paths, which one barrier or volatile access closes, would never be taken.
"""

import re
from pathlib import Path

import arithmetic  # noqa: F401 - these register their statements
import barriers  # noqa: F401
import contention  # noqa: F401
import control  # noqa: F401
import matrices  # noqa: F401
import memory  # noqa: F401
import sums  # noqa: F401
import waits  # noqa: F401
import warps  # noqa: F401
from draft import Declaration, Draft, Place
from duplicates import duplicate_threads
from launches import MOST_CUDA_BLOCKS, SPECIAL_VARIANTS, choose_launches, shared_room
from parameters import Parameters

INPUTS = Path(__file__).resolve().parent / "Inputs"
FAMILIES = {"swaps": 3, "aliases": 3, "bundles": 2, "indices": 5, "far": 1.3, "division": 1.2, "unset": 1.2,
            "atomics": 1.5, "barriers": 2.3, "leaders": 2.7, "warps": 2.3, "meetings": 1.2, "polls": 0.8,
            "locks": 1.2, "retries": 0.8, "waits": 1.6, "grid_waits": 1}  # fmt: skip
COMPANIONS = {  # families that are hard on the compiler together, and how often one brings another
    "aliases": (["parameters"], 0.7),
    **dict.fromkeys(
        ["polls", "locks", "retries", "waits", "grid_waits"],
        (["warps", "warps", "warps", "meetings", "barriers", "barriers", "leaders"], 0.4),
    ),
}
BUDGETS = {1: 14, 2: 34, 3: 30, 4: 14, 5: 5, 7: 2.3, 12: 0.6, 24: 0.1}


def builtins(draft):
    starts = {
        "size": "blockDim.x * blockDim.y * blockDim.z",
        "blocks": "gridDim.x * gridDim.y * gridDim.z",
        "all": "size * blocks",
        "tid": "(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x",
        "bid": "(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x",
        "gid": "bid * size + tid",
        "lane": "tid % 32",
        "warp": "tid / 32",
        "tile": f"{(1 << draft.tile) - 1}u << (lane & {32 - draft.tile})",
        "v0": "gid",
    }
    variables = {"v1": "u", "v2": "in[tid]", "v3": "1", "vb": "bid + u", "vw": "warp"}
    return {name: Declaration(f"uint {name} = {start};") for name, start in starts.items()} | {
        name: Declaration(f"uint {name} = {start};", f"v0 = v0 * 31 + {name};")
        for name, start in variables.items()
    }


def choose_families(draft):
    families = [draft.weighted(FAMILIES) for _ in range(draft.pick([1, 1, 1, 2, 2, 2, 3]))]
    for companions, probability in filter(None, [COMPANIONS.get(family) for family in families]):
        if draft.chance(probability):
            families.append(draft.pick(companions))
    return set(families + ["parameters"] * draft.chance(0.1))


def words(text):
    """The names that some code mentions, without those of members."""
    return set(re.findall(r"\w+", re.sub(r"/\*.*?\*/|\.\w+", "", text)))


def indented(text):
    lines, depth = [], 0
    for line in filter(None, map(str.strip, text.splitlines())):
        lines.append("    " * (depth - line.startswith("}")) + line)
        depth += line.count("{") - line.count("}")
    return "\n".join(lines) + "\n"


class Kernel:
    """`omitted` holds the numbers of options, from `range(options)`, that take their simpler form."""

    def __init__(self, seed, omitted=frozenset()):
        self.seed, self.omitted = seed, omitted
        draft = Draft(seed, omitted)
        draft.families = choose_families(draft)
        draft.launches = choose_launches(draft)
        draft.shared_room = shared_room(draft)
        draft.exits = draft.chance(0.2)
        draft.strays = "barriers" in draft.families and draft.chance(0.3)
        draft.budget = min(draft.weighted(BUDGETS), 3 if len(draft.launches) > SPECIAL_VARIANTS else 99)
        draft.budget = max(draft.budget, len(draft.families - {"parameters"}))
        draft.declarations = builtins(draft)
        parameters, statements = Parameters(draft), []
        while draft.budget > 0:
            statements.append(Place(draft).statement())
        launches = [launch for launch in draft.launches if draft.optional(True, False)] or draft.launches[:1]
        text = self.write(draft, parameters, "\n".join(statements), launches)
        self.text = indented(duplicate_threads(draft, text))
        self.options, self.launches = draft.options, len(launches)
        self.features = words(" ".join(re.findall(r"/\*(.*?)\*/", self.text)))

    def suits_gpu(self):
        return not self.features & {"heddle_only", "musa"}

    def without(self, options):
        return Kernel(self.seed, self.omitted | set(options))

    def write(self, draft, parameters, body, launches):
        is_tall = any(launch.blocks > 1000 for launch in launches)
        ending = f"out[gid] += v0{' + blockIdx.y / 65536 + blockIdx.z / 65536' * is_tall};"
        names, used = words(body + ending), []
        for name, declaration in reversed(draft.declarations.items()):  # each mentions only earlier ones
            if name in names:
                used.insert(0, declaration)
                names |= words(declaration.start + declaration.end)
        signature = parameters.signature(names)
        features = signature.features + launch_features(launches, names)
        pitch = draft.pitch if "far" in names else 0
        needs = f"{{{draft.planes}, {draft.tallies}, {draft.scratch}, {pitch}}}"
        bounds = "__launch_bounds__(1024) " if draft.most_threads > 256 else ""
        return "\n".join([
            f"/* {' '.join(dict.fromkeys(features))} */" if features else "",
            *signature.types,
            f"__global__ void {bounds}kernel({', '.join(signature.parameters)})\n{{",
            *signature.unpacking,
            *(declaration.start for declaration in used),
            "__syncthreads();" if any(declaration.needs_barrier for declaration in used) else "",
            body,
            *(declaration.end for declaration in used),
            f"{ending}\n}}",
            "static void launch(const Launch &l)\n{",
            *signature.packing,
            f"LAUNCH(kernel, l, {', '.join(signature.parameters.values())});\n}}",
            "static void test()\n{",
            *(f"run({self.seed}, launch, {needs}, {launch});" for launch in launches),
            "}",
        ])  # fmt: skip


def launch_features(launches, names):
    shapes = len({launch.block for launch in launches})
    features = {
        "reshaped": shapes > 1,
        "generic": shapes > SPECIAL_VARIANTS,
        "aliased": names & {"a", "b"} and any(launch.aliasing != "APART" for launch in launches),
        "ballast": any(launch.ballast_gib for launch in launches),
        "musa": any(max(launch.grid[1:]) > MOST_CUDA_BLOCKS for launch in launches),
        "tall": any(launch.blocks > 1000 for launch in launches),
    }
    return [name for name, holds in features.items() if holds]


def program(kernels):
    """With numbers as arguments, it runs only the kernels at those positions."""
    cases = [f"namespace case{i} {{\n{kernel.text}}}\n" for i, kernel in enumerate(kernels)]
    tests = ", ".join(f"case{i}::test" for i in range(len(kernels)))
    main = f"""int main(int argc, char **argv)
        {{
        void (*const cases[])() = {{{tests}}};
        return run_cases(cases, {len(kernels)}, argc, argv);
        }}"""
    return "\n".join([(INPUTS / "harness.h").read_text(), *cases, indented(main)])
