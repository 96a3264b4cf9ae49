"""Warp operations, under Volta's rules.

Every lane of a mask does the same operations with that mask in the same order, though not always at the same
place in the text, or else exits. What comes from a lane that takes no part is not used.
"""

from draft import BLOCK, FULL, GRID, THREAD, TILE, WARP, statement
from values import as_word, condition, converted, parting, value, variable


def has_company(at):
    return at.mask is not None and at.in_step


def narrowed(at):
    """Sometimes the lanes that are together meet in tiles."""
    return at.inside(TILE, depth=at.depth) if at.chance(0.25) else at


def roll_call(at):
    """Returns a line to run first, and the lanes that will be there. Some may have exited or never been."""
    if at.complete and at.draft.blocks_divide_by(32):
        return "", at.mask
    name = at.draft.name("present")
    return f"uint {name} = __ballot_sync({at.mask}, true);", name


def shuffle(at, present):
    """Returns a function that writes the same shuffle each time, with other operands."""
    kind, way = at.pick(["uint"] * 4 + ["float", "u64"]), at.pick(["", "", "_up", "_down", "_xor"])
    width = at.draft.tile if at.mask == "tile" and at.chance(0.7) else at.pick([32, 32, 16, 8])
    source = {
        "": f"(lane & {32 - width}) + by",
        "_up": f"lane % {width} >= by ? lane - by : lane",
        "_down": f"lane % {width} + by < {width} ? lane + by : lane",
        "_xor": "lane ^ by",
    }[way]
    is_safe = present == FULL or (present == "tile" and width <= at.draft.tile)
    guard = "" if is_safe else f"if (({present}) >> ({source}) & 1) "

    def write():
        by = at.pick([at.between(0, width - 1), f"{value(at, GRID if way else THREAD, 2)} % {width}"])
        call = f"__shfl{way}_sync({at.mask}, {converted(kind, value(at, THREAD, 1))}, by, {width})"
        return f"{{ uint by = {by}; {kind} got = {call};\n{guard}{variable(at)} += {as_word(kind, 'got')}; }}"

    return write


def vote(at, present):
    function = at.pick(["ballot", "ballot", "any", "all"])
    return lambda: f"{variable(at)} += __{function}_sync({at.mask}, {condition(at)});"


def combine(at, present):
    function, modulus = at.pick([("reduce_add", ""), ("reduce_max", ""), ("match_any", " % 5")])
    return lambda: f"{variable(at)} += __{function}_sync({at.mask}, {value(at, THREAD, 1)}{modulus});"


def through_memory(at, present):
    """__syncwarp orders the lanes' writes before their reads, and those before the next writes."""
    box = at.draft.cells("box", at.draft.most_threads, BLOCK)
    meet = f"__syncwarp({at.mask});"

    def write():
        x, step = value(at, THREAD, 1), at.pick([1, 1, 2, 3, 16, at.between(1, 31)])
        store = at.pick([f"{box}[tid] = {x};", f"{box}[tid] += {x};", f"atomicAdd(&{box}[tid], {x});"])
        guard = "" if present == FULL else f"if (({present}) >> (lane ^ {step}) & 1) "
        return f"{store}\n{meet}\n{guard}{variable(at)} += {box}[tid ^ {step}];\n{meet}"

    return write


def operation(at):
    """Returns a line to run while the lanes are together, and a function that writes a side of a meeting."""
    prepare = at.weighted({shuffle: 4, vote: 2, combine: 0.7, through_memory: 3})
    at.note(prepare.__name__)
    first, present = roll_call(at) if prepare in (shuffle, through_memory) else ("", None)
    return first, prepare(at, present)


@statement("warps", 6, has_company)
def warp_operation(at):
    first, write = operation(narrowed(at))
    return f"{{\n{first}\n{write()}\n}}"


@statement("warps", 0.5, lambda at: at.varies <= WARP and at.complete)
def broadcast(at):
    """Of a variable that only the source has set."""
    return f"{{ uint one; if (lane == 0) one = {value(at)}; vw += __shfl_sync({FULL}, one, 0); }}"


@statement("warps", 1, lambda at: at.in_step)
def aggregated(at):
    """However __activemask groups the lanes, the same tickets are drawn."""
    counter, total = at.draft.cells("next", 1, at.pick([GRID, BLOCK])), at.draft.tally()
    return f"""{{
        uint active = __activemask(), head = __ffs(active) - 1, drawn = 0;
        if (lane == head) drawn = atomicAdd({counter}, (uint)__popc(active));
        drawn = __shfl_sync(active, drawn, head) + __popc(active & ((1u << lane) - 1));
        atomicAdd({total}, drawn * drawn + 1);
        }}"""


def grouped(at):
    """A divergent branch or loop, in which the lanes know their company from a vote."""
    group, key, turn = at.draft.name("group"), at.draft.name("key"), at.draft.name("i")
    start = f"uint {key} = ({value(at, THREAD, 1)} + tid / {at.pick([1, 1, 2, 4])}) % 4;"
    form = at.form({name: name for name in ("by_ballot", "by_match", "dwindling", "while_any")})
    if form == "by_ballot":
        start += f"\nuint {group} = __ballot_sync({at.mask}, {key} < 2);"
        text = f"if ({key} < 2) {{\n{at.inside(THREAD, mask=group).body()}\n}}"
        if at.chance(0.5):
            text += f" else {{\n{at.inside(THREAD, mask=f'({at.mask}) & ~{group}').body()}\n}}"
    elif form == "by_match":
        start += f"\nuint {group} = __match_any_sync({at.mask}, {key});"
        head = at.pick([f"if ({key} != 1)", "", f"for (uint {turn} = 0; {turn} < {key}; {turn}++)"])
        text = f"{head} {{\n{at.inside(THREAD, 3 if 'for' in head else 1, mask=group).body()}\n}}"
    elif form == "dwindling":
        inner = at.inside(THREAD, 3, turn, mask=group, sealed=at.sealed or at.draft.strays)
        test = f"{group} = __ballot_sync({group}, {turn} < {key}), {turn} < {key}"
        text = f"for (uint {turn} = 0, {group} = {at.mask}; {test}; {turn}++) {{\n{inner.body()}\n}}"
    else:
        by = WARP if at.mask == FULL else THREAD
        inner = at.inside(by, 3, turn, mask=at.mask, sealed=at.sealed or at.draft.strays)
        text = (
            f"for (uint {turn} = 0; __any_sync({at.mask}, {turn} < {key}); {turn}++) {{\n{inner.body()}\n}}"
        )
    return f"{{\n{start}\n{text}\n}}"


for family in ("warps", "meetings"):
    statement(family, 3, lambda at: has_company(at) and at.repeats < 40, nests=True)(grouped)


@statement("meetings", 6, has_company, cost=2)
def meeting(at):
    """The lanes of one mask come to the same operation at different places, or in different turns."""
    at, lines = narrowed(at), []
    role, turn = at.draft.name("role"), at.draft.name("i")
    if at.chance(0.35):
        group, keys = at.draft.name("group"), at.pick(["lane / 2", "lane / 4", "lane % 3", "in[tid / 2] % 5"])
        lines.append(f"uint {group} = __match_any_sync({at.mask}, {keys}{at.pick(['', ' + z * tid'])});")
        at = at.inside(THREAD, mask=group, depth=at.depth)
    first, write = operation(at)
    lines += [first, f"uint {role} = {parting(at)} ? 0 : 1 + tid / 2 % 2;"]
    apart, each = at.inside(THREAD, 3), f"for (uint {turn} = 0; {turn} < 3{at.pick(['', ' + z'])}; {turn}++)"

    def side():
        parts = [write(), apart.filler()]
        at.random.shuffle(parts)
        return "{{\n{}\n}}".format("\n".join(parts))

    lines.append(at.form({
        "across_arms": lambda: f"if ({role}) {side()} else {side()}",
        "across_cases": lambda: f"switch ({role}) {{\ncase 0: {side()} break;\ncase 1: {side()} break;\n"
                                f"default: {side()}\n}}",
        "across_ifs": lambda: f"if ({role}) {side()}\n{apart.filler()}\nif ({role} == z) {side()}",
        "across_turns": lambda: f"{each} {{\nif ({turn} == {role}) {side()}\n{apart.filler()}\n}}",
        "across_loops": lambda: f"for (uint {turn} = 0; {turn} < {role}; {turn}++) {side()}\n"
                                f"for (uint {turn} = {role}; {turn} < 2; {turn}++) {side()}",
    })())  # fmt: skip
    return "{{\n{}\n}}".format("\n".join(lines))
