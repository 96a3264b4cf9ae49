"""Expressions. Each is an `uint` with no effect, that differs among threads by no more than was asked.

They read only `in`, which nobody writes. Floats stay exact, so it does not matter which products are fused.
"""

from addresses import element
from draft import BLOCK, GRID, THREAD, TILE, WARP, Declaration

INDEX_LIMIT = 8192  # `in` has room for so many elements of 16 bytes
NAMES = {
    GRID: ["u", "(uint)n"],
    BLOCK: ["blockIdx.x", "blockIdx.y", "bid", "vb"],
    WARP: ["warp", "warp", "vw"],
    THREAD: ["threadIdx.x", "threadIdx.y", "threadIdx.z", "tid", "tid", "tid", "gid", "lane"]
    + 2 * ["v0", "v1", "v2", "v3"],
}
ELEMENTS = 5 * ["uint"] + ["u8", "i8", "i16", "u64", "Triple<u8>", "Triple<u16>", "Triple<uint>", "uint4"]
CONSTANTS = [1, 2, 3, 4, 7, 8, 15, 16, 24, 31, 32, 33, 64, 100, 2**31 - 9, 2**32 - 3]


def variable(at):
    return f"v{at.between(0, 3)}"


def constant(at):
    return f"{at.pick(CONSTANTS)}u"


def leaf(at, by):
    names = [name for level, names in NAMES.items() if level <= by for name in names]
    names += [name for name, level in at.counters if level <= by] * 3
    names += [f"(tid / {at.draft.tile})"] * (6 if by == TILE else by > TILE)
    return at.pick(names) if at.chance(0.85) else constant(at)


def index(at, by=THREAD):
    """Below INDEX_LIMIT. It is often affine, and then as often an int, which promises not to overflow."""
    if by < THREAD or at.chance(0.35):
        return f"{value(at, by, 2)} % {at.pick([INDEX_LIMIT, INDEX_LIMIT, 1000, 256])}"
    base = at.pick(["tid", "tid", "threadIdx.x", "threadIdx.y", "(tid / 4)", "(tid ^ 5)", "(size - 1 - tid)",
                    "(tid % 8)"])  # fmt: skip
    stride, start = at.pick([1, 1, 1, 2, 3, 4, "u"]), f"{leaf(at, BLOCK)} % 512"
    if at.chance(0.5):
        return f"{base} * {stride} + {start}"
    shift = at.between(0, 40)
    return f"((int){base} - {shift}) * (int){stride} + (int)({start} + {shift} * {stride})"


def input_as(at, kind):
    """The name of a pointer through which `in` is read as another type."""
    if kind == "uint":
        return "in"
    name = "in_" + kind.lower().replace("<", "_").rstrip(">")
    at.draft.declarations[name] = Declaration(f"const {kind} *{name} = (const {kind} *)in;")
    return name


def load(at, by):
    kind = at.pick(ELEMENTS)
    text = element(at, input_as(at, kind), index(at, by), INDEX_LIMIT)
    if kind == "u64":
        return f"fold({text})"
    return f"(uint){text}{'.' + at.pick('xyz') if kind.startswith(('Triple', 'uint4')) else ''}"


def compound(at, by, depth):
    def part():
        return value(at, by, depth + 1)

    small = at.between(1, 6)
    return at.weighted({
        lambda: f"({part()} {at.pick('+-*&|^+')} {part()})": 3,
        lambda: f"({part()} {at.pick('+-*&|^/%')} {constant(at)})": 2,
        lambda: f"({part()} {at.pick(['<<', '>>'])} {small})": 1,
        lambda: f"(uint)((int){part()} {at.pick(['>>', '/', '%'])} {small})": 1,
        lambda: f"({part()} {at.pick('/%')} ({part()} | 1))": 0.3,
        lambda: f"(uint)((int){part()} {at.pick('/%')} (int)({part()} % 1000 + 1))": 0.3,
        lambda: f"(uint)({at.pick(['u8', 'i8', 'u16', 'i16'])}){part()}": 1,
        lambda: f"(uint)(((i64)(int){part()} * {small} + {part()}) >> {at.pick([3, 30])})": 0.7,
        lambda: f"{at.pick(['min', 'max'])}({part()}, {part()})": 1,
        lambda: f"({condition(at, by, depth + 1)} ? {part()} : {part()})": 1,
        lambda: f"(uint)((float)({part()} % 999) * 0.375f + (float)({part()} % 99))": 0.7,
        lambda: load(at, by): 2,
    })()  # fmt: skip


def value(at, by=THREAD, depth=0):
    if at.chance([0.3, 0.65, 0.9, 1][min(depth, 3)]):
        return leaf(at, by)
    return at.draft.optional(compound(at, by, depth), "tid" if by == THREAD else "u")


def condition(at, by=THREAD, depth=0):
    if by == THREAD and at.chance(0.4):
        bit = 1 << at.between(0, 6)
        text = at.pick([
            "(int)gid < n", f"tid < {constant(at)}", f"tid >= {leaf(at, BLOCK)}", "tid == 0",
            f"(tid & {bit}) == 0", f"(tid ^ {bit}) > tid", f"({variable(at)} + tid) % 3 != 0",
        ])  # fmt: skip
    elif at.chance(0.6):
        text = f"{value(at, by, depth + 1)} % {at.pick([2, 2, 3, 4, 16])} {at.pick(['==', '!='])} 0"
    else:
        kind, left, right = at.pick(["", "(int)"]), value(at, by, depth + 1), value(at, by, depth + 1)
        text = f"{kind}{left} {at.pick(['<', '>', '<=', '>='])} {kind}{right}"
    return at.draft.optional(f"({text})", "(true)")


def parting(at):
    """A condition that is all but sure to part the lanes of every warp."""
    return at.pick([
        f"(tid % {at.pick([2, 3, 5])} == 1)", f"(lane < {at.between(1, 31)})", "(in[tid] >> 7 & 1)",
        f"((tid + {leaf(at, THREAD)} / 2) % 3 != 0)", "(in[tid + u] % 3 != 0)",
    ])  # fmt: skip


def converted(kind, text):
    """An `uint` as another type."""
    if kind in ("float", "double"):
        return f"({kind})({text} % 4096)"
    return f"{text} * 0x100000003ull" if kind == "u64" else text if kind == "uint" else f"({kind}){text}"


def as_word(kind, text):
    """Another type as an `uint`."""
    forms = {"float": "__float_as_uint({})", "double": "fold(__double_as_longlong({}))", "u64": "fold({})"}
    return forms.get(kind, "(uint){}").format(text)
