"""Loads, stores and atomics that need no other thread.

A thread writes only elements that it owns, and a region has one type, so there is neither a race nor a pun.
Atomics on one counter commute, and their results are used only in ways that no order can change.
"""

from dataclasses import dataclass

from addresses import element
from draft import BLOCK, COMMON_PLANES, GRID, THREAD, Declaration, statement
from launches import ALIASINGS
from values import (
    INDEX_LIMIT,
    as_word,
    condition,
    converted,
    index,
    input_as,
    leaf,
    load,
    parting,
    value,
    variable,
)

SIZES = {"uint": 4, "int": 4, "float": 4, "u8": 1, "i16": 2, "u64": 8, "double": 8}
TURNED = "(gid - tid + (threadIdx.z * blockDim.x + threadIdx.x) * blockDim.y + threadIdx.y)"


@dataclass(frozen=True)
class Region:
    """An array in which each thread owns `slots` elements."""

    name: str
    kind: str
    space: str
    slots: int
    layout: str  # the index of a slot
    length: int

    def cell(self, at, slot=None):
        if slot is None:
            slot = at.pick(
                [at.between(0, self.slots - 1), f"{leaf(at, at.pick([BLOCK, THREAD]))} % {self.slots}"]
            )
        return element(at, self.name, self.layout.format(f"({slot})"), self.length, self.space == "global")


def take_planes(draft, name, kind, bytes_each):
    """Part of `out`, aligned for any type."""
    draft.declarations[name] = Declaration(f"{kind} *{name} = ({kind} *)(out + {draft.planes} * all);")
    draft.planes += -(-bytes_each // 16) * 4


def new_region(at):
    draft, kind = at.draft, at.pick(["uint", "uint", "float", *SIZES])
    space, slots, name = at.pick(["global", "global", "shared", "local"]), at.between(1, 4), draft.name("r")
    if space == "local":
        slots += 1
        layout, length, start = "{}", slots, f"{kind} {name}[{slots}];"
    elif space == "shared" and draft.take_shared(draft.most_threads * slots * SIZES[kind]):
        layout = at.pick(["{} * size + tid", "{} * size + (size - 1 - tid)", f"tid * {slots} + {{}}"])
        length = draft.most_threads * slots
        start = f"SHARED({kind}, {name}, {length});"
    else:
        owner = at.pick(["gid", "gid", "gid", "(all - 1 - gid)", TURNED])
        layout = at.pick([f"{{}} * all + {owner}"] * 3 + [f"{owner} * {slots} + {{}}"])
        take_planes(draft, name, kind, slots * SIZES[kind])
        return Region(name, kind, "global", slots, layout, draft.most_in_grid * slots)
    each, cell = f"for (uint j = 0; j < {slots}; j++)", f"{name}[{layout.format('j')}]"
    draft.declarations[name] = Declaration(
        f"{start}\n{each} {cell} = {converted(kind, '(gid * 7 + j)')};",
        f"{each} v0 = v0 * 31 + {as_word(kind, cell)};",
    )
    return Region(name, kind, space, slots, layout, length)


def region(at):
    """Statements often share a region, so that one's stores matter to another's loads."""
    regions = at.draft.regions
    if not regions or at.chance(0.35):
        regions.append(new_region(at))
    chosen = at.pick(regions)
    at.note(chosen.space)
    return chosen


def common(at, name):
    """`a`, `b` and `out` may be one array, or a plane apart. Either way a word has the same owner in all."""
    planes = COMMON_PLANES - 1
    return Region(name, "uint", "global", planes, "{} * all + gid", at.draft.most_in_grid * planes)


@statement(None, 0.8)
def update(at):
    r = region(at) if at.chance(0.7) else common(at, "out")
    if r.kind == "uint" and at.chance(0.5):
        write = f"{r.cell(at)} {at.pick(['+=', '^='])} {value(at)};"
    else:
        write = f"{r.cell(at)} = {converted(r.kind, value(at))};"
    read = f"{variable(at)} += {as_word(r.kind, r.cell(at))};"
    return at.pick([write, f"{write}\n{read}", f"{read}\n{write}"])


@statement("swaps", 6)
def swap(at):
    """Keeps what a store overwrites, under a branch of its own or under those around."""
    r, v = region(at), variable(at)
    turn = at.draft.name("i") if r.slots > 1 and at.chance(0.4) else None
    cell = r.cell(at, turn)
    carried = v if r.kind == "uint" and at.chance(0.5) else "kept"
    stored = at.pick([carried, carried, converted(r.kind, value(at, THREAD, 1))])
    test = parting(at) if at.chance(0.6) else condition(at)
    text = at.form({
        "guarded": f"if {test} {{ {r.kind} old = {cell}; {cell} = {stored}; {carried} = old; }}",
        "either": f"if {test} {{ {r.kind} old = {cell}; {cell} = {stored}; {carried} = old; }}\n"
                  f"else {variable(at)} += {as_word(r.kind, carried)};",
        "sorting": f"{{ {r.kind} old = {cell};\n"
                   f"if (old < {carried}) {{ {cell} = {carried}; {carried} = old; }} }}",
        "chosen": f"{{ bool c = {test}; {r.kind} old = c ? {cell} : {carried};\n"
                  f"if (c) {cell} = {stored};\n{carried} = old; }}",
        "bare": f"{{ {r.kind} old = {cell}; {cell} = {stored}; {carried} = old; }}",
    })  # fmt: skip
    if turn:
        text = f"for (uint {turn} = 0; {turn} < {r.slots}{at.pick(['', ' + z'])}; {turn}++) {{\n{text}\n}}"
    if carried == v:
        return text
    start = f"{r.kind} kept = {converted(r.kind, value(at, THREAD, 1))};"
    return f"{{\n{start}\n{text}\n{v} += {as_word(r.kind, 'kept')};\n}}"


@statement("aliases", 7)
def overlap(at):
    """Stores through one pointer between accesses through another, which some launches make the same."""
    first, second, apart = next(ALIASINGS[x.aliasing] for x in at.draft.launches if x.aliasing in ALIASINGS)
    slot = at.between(0, 2)
    cells = [common(at, first).cell(at, slot + apart), common(at, second).cell(at, slot)]
    one, other = at.random.sample(cells, 2)
    v, x, y = variable(at), value(at, THREAD, 1), value(at, THREAD, 1)
    return at.form({
        "forwarded": f"{one} = {x};\n{other} = {y} + 1;\n{v} += {one};",
        "reloaded": f"{v} += {one};\n{other} += {y} | 1;\n{v} = {v} * 3 + {one};",
        "overwritten": f"{one} = {x};\n{v} += {other};\n{one} = {y};",
        "hoisted": f"for (uint j = 0; j < u; j++) {other} += {one} + j;",
    })  # fmt: skip


@statement("bundles", 4)
def bundle(at):
    """Whole structs, whose members' accesses can be transposed together."""
    kind, size, count = at.pick(
        [("Triple<uint>", 12, 3), ("Triple<u16>", 6, 3), ("uint4", 16, 4), ("uchar4", 4, 4)]
    )
    if at.chance(0.5):
        where = element(at, input_as(at, kind), at.pick([index(at), "tid + u"]), INDEX_LIMIT)
        last = "(q.z ^ q.w)" if count == 4 else "q.z"
        return f"{{ {kind} q = {where}; {variable(at)} += (uint)q.x * q.y - {last}; }}"
    name, cast = at.draft.name("r"), {4: "(u8)", 6: "(u16)"}.get(size, "")
    take_planes(at.draft, name, kind, size)
    members = at.random.sample(["v0", "v1", "v2", "v3"], count - 1)
    members.insert(at.between(0, count - 1), value(at))
    where = element(at, name, at.pick(["gid", "gid", "all - 1 - gid"]), at.draft.most_in_grid)
    if at.chance(0.3):
        at.note("copied")
        return f"{where} = {element(at, input_as(at, kind), at.pick([index(at), 'tid + u']), INDEX_LIMIT)};"
    return f"{where} = {kind}{{{', '.join(cast + member for member in members)}}};"


@statement("bundles", 3)
def byte_strides(at):
    """An array in NumPy's style, whose small strides are built into the code."""
    offset = f"(i64)(({index(at)}) % 512) * step + (i64)({at.pick(['threadIdx.y', 'tid / 8'])} % 64) * leap"
    address = at.pick([f"(const u8 *)(in + 4096) + ({offset})", f"(u64)(in + 4096) + ({offset})"])
    return f"{variable(at)} += *(const uint *)({address});"


@statement("bundles", 4, lambda at: at.repeats < 40)
def rows(at):
    """Each thread walks along a row, or a block reads or writes a tile across its grain."""
    v, pitch, steps = variable(at), at.pick(["u", 17]), at.pick([3, "(tid % 5)"])
    turned = at.draft.name("r")
    take_planes(at.draft, turned, "uint", 4)
    return at.form({
        "walking": f"for (int j = 0; j < u * {steps}; j++) {v} = {v} * 3 + in[tid * {pitch} + j];",
        "shared_row": f"for (int j = 0; j < u * 3; j++)\n"
                      f"{v} += in[threadIdx.x * {pitch} + j] * in[threadIdx.y * {pitch} + j + 1];",
        "chasing": f"for (int j = in[tid] % 99; j < in[tid + 1] % 128; j++)\n"
                   f"{v} += in[in[j] % 4096] ^ in[j + 9];",
        "column": f"{v} += in[threadIdx.x * {pitch} + threadIdx.y + {leaf(at, BLOCK)} % 64];",
        "transposed": f"{turned}[{TURNED}] = {value(at)};",
    })  # fmt: skip


@statement("indices", 3)
def gather(at):
    return f"{variable(at)} += {load(at, THREAD)};"


@statement("atomics", 6)
def atomic(at):
    kind, function = at.pick([
        ("uint", "Add"), ("uint", "Add"), ("uint", "Sub"), ("int", "Max"), ("int", "Min"), ("uint", "Or"),
        ("uint", "Xor"), ("u64", "Add"), ("u64", "Max"), ("float", "Add"),
    ])  # fmt: skip
    if kind == "float" and at.draft.most_in_grid * at.repeats > 1 << 20:
        kind = "uint"  # the sum would no longer be exact
    counter = f"&{at.draft.tally(4, kind)}[{value(at, at.pick([GRID, BLOCK, THREAD]), 1)} % 4]"
    operand = f"(float)({value(at)} % 8)" if kind == "float" else converted(kind, value(at))
    return f"atomic{function}({counter}, {operand});"


@statement("atomics", 2)
def ticket(at):
    """Whoever draws which ticket, the same are drawn."""
    counter, total = at.draft.cells("next", 2, at.pick([GRID, BLOCK])), at.draft.tally()
    which = f"&{counter}[{value(at, at.pick([GRID, THREAD]), 1)} % 2]"
    draw = at.pick([f"atomicAdd({which}, 1u)", f"atomicAdd({which}, u)", f"atomicInc({which}, 37u)"])
    return f"{{ uint drawn = {draw}; atomicAdd({total}, drawn * drawn + 1); }}"


@statement("atomics", 1)
def own_atomic(at):
    """On a word that no other thread touches, so the result is known."""
    function = at.pick(["Exch", "Add", "Max", "And"])
    return f"{variable(at)} += atomic{function}(&{common(at, 'out').cell(at)}, {value(at)});"
