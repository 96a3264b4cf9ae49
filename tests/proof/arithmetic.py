"""Arithmetic that is harmless only in the threads that use it: wrapping indices, divisions and unset bits."""

from addresses import element
from draft import BLOCK, THREAD, statement
from memory import region
from values import INDEX_LIMIT, as_word, condition, converted, index, input_as, leaf, parting, value, variable

ISLANDS = 5  # of `far`; see harness.h
READ_ONLY = 1024  # bytes on either side of an island's middle; stores go just above them
STORING_BLOCKS = 8


def position(at):
    return at.pick(["threadIdx.x", "tid", "tid", "gid"])


def rank(at, place):
    """An int that is 0 in some thread in the midst of its gang, and counts up or down from there."""
    zero = at.between(0, min(at.draft.most_threads - 1, 70))
    zero = at.pick([zero, f"(int)({zero} + z)"])
    return at.pick([f"(int){place} - {zero}"] * 3 + [f"{zero} - (int){place}"])


def few(at, count):
    """Admits the threads whose rank `k` is below a count that the compiler cannot see."""
    return at.pick([f"k >= 0 && k < (int)({count} + z)", f"(uint)k < {count} + z"])


@statement("indices", 3)
def idle_overflow(at):
    """An int that would overflow in the threads that the branch leaves out."""
    v, place = variable(at), position(at)
    stride = at.pick([1 << 27, 1 << 28, 1 << 29, 1 << 30, 3 << 27, 1000000007])
    if at.chance(0.3):
        at.note("by_sum")
        count = at.between(1, 40)
        top = 2**31 - count
        array = input_as(at, at.pick(["uint", "u8"]))
        where = at.pick([f"{array}[k + {top} - ({top}ll + z)]", f"({array} - ({top}ll + z))[k + {top}]"])
        return f"{{ int k = {rank(at, place)}; if ({few(at, count)}) {v} += {where}; }}"
    at.note("by_product")
    if at.chance(0.5):
        array = input_as(at, at.pick(["uint", "u8", "u16"]))
        action = f"{v} += {array}[k * {stride} + (int)({leaf(at, BLOCK)} % 64)];"
    else:
        r = region(at)
        cell = f"{r.name}[k * {stride} + (int)({r.layout.format(0)})]"
        action = at.pick([f"{cell} = {converted(r.kind, v)};", f"{v} += {as_word(r.kind, cell)};"])
    return f"{{ int k = {rank(at, place)}; if ({few(at, 1)}) {action} }}"


@statement("indices", 2)
def neighbours(at):
    """Adjacent indices with a wrap between them, in some thread."""
    v, bits, steps = variable(at), at.pick([8, 16, 32]), range(at.between(2, 4))
    kind = at.pick(["u8", "u16"] if bits == 16 else ["u8", "u16", "uint"])
    start = f"{position(at)} * {at.pick([1, 1, len(steps)])} - {at.between(1, 40)}u{at.pick(['', ' + z'])}"
    if bits == 32:  # the stencil's idiom: what has wrapped fails the test
        reads = [f"(j + {step} < {at.pick([50, 4096])} ? p[j + {step}] : 0u)" for step in steps]
        middle = 0
    else:
        sign = at.pick("ui")
        middle = 1 << bits - 1 if sign == "i" else 0
        reads = [f"p[({sign}{bits})(j + {step + middle})]" for step in steps]
    total = " + ".join(f"{2 * step + 1}u * {read}" for step, read in enumerate(reads))
    return f"{{ const {kind} *p = (const {kind} *)in + {middle}; uint j = {start};\n{v} += {total}; }}"


@statement("indices", 2, lambda at: at.repeats < 40)
def carried(at):
    """An index or a pointer that a loop advances, for at most 7 turns of at most 1,024 elements."""
    v, step, start = variable(at), at.pick([1, 1, 3, "u", "size", "(tid % 4)"]), f"(uint)({index(at)})"
    bias = at.pick([2**31 - at.between(0, 300), 2**31, 2**32 - 2 * INDEX_LIMIT])
    declaration, advance, read = at.form({
        "pointer": (f"const uint *j = in + {start}", f"j += {step}", "*j"),
        "descending": (f"int j = {start}", f"j -= (int){step}", f"(in + {INDEX_LIMIT})[j]"),
        "unsigned": (f"uint j = {start} + {bias}u", f"j += {step}", f"in[j - {bias}ull]"),
        "from_below": (f"uint j = {start} - 20", f"j += {step}", "(j < 20000 ? in[j] : 1)"),
        "byte": (f"u8 j = {start}", f"j += {step}", "in[j]"),
        "short": (f"i16 j = {start} + 32700", f"j += {step}", "((const u16 *)in + 32768)[j]"),
        "wide": (f"u64 j = {start} + (1ull << 32) - 9", f"j += {step}", "in[(uint)(j + 9)]"),
    })  # fmt: skip
    turns = at.pick(["u", 3, "tid % 4", "in[tid] % 7"])
    if at.chance(0.3):
        advance = f"if ((turn + tid) % 3) {advance}"
    return (
        f"{{\n{declaration};\n"
        f"for (uint turn = 0; turn < {turns}; turn++) {{ {v} = {v} * 3 + {read}; {advance}; }}\n}}"
    )


@statement("indices", 1.5)
def in_step_by_chance(at):
    """Contiguous except at an edge, or in idle lanes, whose indices are far off."""
    v, edge = variable(at), at.between(5, 70)
    where = at.pick([
        f"min(tid + u, {edge}u)", f"max((int)tid - {edge}, 0)", f"(tid + u) % {edge}",
        f"c ? tid + u : tid + u + {at.pick([2**31, 2**30, 2**32 - 99])}u",
    ])  # fmt: skip
    read = element(at, "in", "j", INDEX_LIMIT)
    return f"{{ bool c = {parting(at)}; uint j = {where}; if (c) {v} += {read}; }}"


@statement("indices", 1.5)
def wrap_among_idle(at):
    """The index wraps just before the first thread that uses it, or just after the last."""
    v, place, edge = variable(at), at.pick(["tid", "threadIdx.x"]), at.between(1, 70)
    kind, wrap = at.pick([("uint", 0), ("int", 2**31)])
    index = f"({kind})({place} + {(wrap - edge) % 2**32}u + z)"
    if at.chance(0.7):
        uses, lowest = f"{place} >= {edge}", -wrap
    else:
        uses, lowest = f"{place} < {edge}", 2**32 - wrap - edge
    read = at.pick([f"in[{index} - ({lowest}ll)]", f"(in - ({lowest}ll))[{index}]"])
    return f"if ({uses}) {v} += {read};"


@statement("far", 4)
def far_planes(at):
    """A few threads each reach an island. The index is an int where it fits in those threads."""
    draft, (kind, size) = at.draft, at.pick([("u8", 1), ("u8", 1), ("u16", 2), ("uint", 4)])
    stride, middle = draft.pitch // size, at.pick([0, 0, 2])
    reach = (ISLANDS - 1 - middle) * stride + 2 * READ_ONLY
    width = at.pick([name for name, most in (("int", 2**31), ("int", 2**31), ("i64", 2**63)) if reach < most])
    if width == "i64" and not middle and reach < 2**32:
        width = "uint"
    island = f"(({kind} *)(far + {middle * draft.pitch}ll))"
    start = f"({width})(k - {middle}) * {stride}"
    if draft.far_stores < READ_ONLY // (4 * STORING_BLOCKS) and at.chance(0.5):
        own = (READ_ONLY + draft.far_stores * 4 * STORING_BLOCKS) // size
        draft.far_stores += 1
        place, action = (
            "tid",
            f"if (bid < {STORING_BLOCKS}) {island}[{start} + {own} + (int)bid] += {variable(at)};",
        )
    else:
        place = position(at)
        action = f"{variable(at)} += {island}[{start} + (int)({leaf(at, at.pick([BLOCK, THREAD]))} % 64)];"
    return f"{{ int k = {rank(at, place)}; if ({few(at, at.between(2, ISLANDS))}) {action} }}"


@statement("far", 4)
def far_reads(at):
    """Indices that are truly large, and if the islands span 4 GiB, contiguous ones that truly wrap."""
    pitch, near = at.draft.pitch, f"({position(at)} % 512 - {at.between(1, 60)} + z)"
    island = f"{value(at, at.pick([BLOCK, THREAD]), 1)} % 4"
    forms = {
        "scattered": f"far[{island} * {pitch}u + {leaf(at, THREAD)} % {READ_ONLY}]",
        "words": f"((uint *)far)[{island} * {pitch // 4}u + {leaf(at, THREAD)} % {READ_ONLY // 4}]",
        "crossing": f"far[{near} + {2 * pitch}u]",
    }
    if pitch == 1 << 30:
        forms["wrapping"] = f"far[{near}] + 3 * far[{near} + 1]"
        forms["signed_wrapping"] = f"(far + (1ll << 31))[(int)({near} + (1u << 31))]"
    return f"{variable(at)} += {at.form(forms)};"


@statement("division", 6)
def division(at):
    """The threads that the branch leaves out would divide by 0, or the least number by -1."""
    kind, v = at.pick(["uint", "int", "u64", "i64", "u64", "i64"]), variable(at)
    wide, signed = kind.endswith("64"), kind.startswith("i")

    def operand(by):
        low = value(at, by, 1)
        return (
            at.pick([f"(u64){low} * 0x9e3779b97f4a7c15 >> {at.pick([0, 0, 11, 30])}", low]) if wide else low
        )

    top, bottom = operand(THREAD), operand(at.pick([BLOCK, THREAD, THREAD]))
    if at.chance(0.6):
        bad = parting(at)
        top = f"{bad} ? 1ull << {63 if wide else 31} : {top}"
        bottom = f"{bad} ? {at.pick([0, '~0ull']) if signed else 0} : {bottom}"
    safe = "y != 0 && y != -1" if signed else "y != 0"
    result = at.pick(["x / y", "x % y", "(u64)(x / y) ^ (u64)(x % y)"])
    return f"{{\n{kind} x = {top}, y = {bottom};\nif ({safe}) {v} += fold({result});\n}}"


@statement("unset", 6)
def partly_set(at):
    """The bits that were never set are not used. Only Heddle promises that arithmetic may pass over them."""
    v, x, test = variable(at), value(at), condition(at)
    turns, shift = at.pick(["4", "4 + z", "4 + tid % 3"]), at.pick([8, 16])
    text, computes = at.form({
        "sometimes": (f"uint w; bool c = {test}; if (c) w = {x};\nif (c) {v} += w;", False),
        "fields": (f"struct {{ uint low : 5, middle : 11, high : 16; }} w; w.middle = {x};\n"
                   f"if {test} w.middle ^= tid;\n{v} += w.middle;", False),
        "copied": (f"Triple<u16> w, copy; w.y = {x}; if {test} w.x = 1;\ncopy = w; {v} += copy.y;", False),
        "some_slots": (f"uint w[6], count = {x} % 6 + 1; for (uint j = 0; j < count; j++) w[j] = gid + j;\n"
                       f"{v} += w[tid % count];", False),
        "shifted_in": (f"uint w; for (uint j = 0; j < {turns}; j++) w = w << {shift} | (u8)({x} + j);\n"
                       f"{v} += w;", True),
        "inserted": (f"uint w; for (uint j = 0; j < 2 + z; j++) w = (w & ~(255u << 8 * j)) | "
                     f"({x} + j) % 256 << 8 * j;\n{v} += w & 0xffff;", True),
        "half": (f"uint w; if {test} w = tid; w = w << 16 | {x} % 65536;\n{v} += (u16)w;", True),
        "top_byte": (f"uint w; ((u8 *)&w)[3] = {x}; if {test} ((u8 *)&w)[1] = 7;\n{v} += w >> 24;", True),
    })  # fmt: skip
    if computes:
        at.note("heddle_only")
    return f"{{\n{text}\n}}"
