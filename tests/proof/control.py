"""Assignments, branches, loops and exits. Each tells the place inside which threads come there together."""

from draft import BLOCK, GRID, THREAD, TILE, WARP, statement
from values import condition, index, parting, value, variable

LONG = 64  # turns, after which a loop that may be waiting lets other threads run


def level(at):
    """Statements that need company would find none if most branches parted all threads."""
    if at.draft.families & {"barriers", "leaders", "waits", "grid_waits"} and at.chance(0.6):
        return at.pick([GRID, GRID, BLOCK] if "grid_waits" in at.draft.families else [GRID, BLOCK])
    if at.draft.families & {"warps", "meetings"} and at.chance(0.6):
        return at.pick([WARP, TILE, TILE])
    return at.pick([GRID, BLOCK, WARP, TILE, THREAD, THREAD, THREAD, THREAD])


@statement(None, 0.8)
def assignment(at):
    """`vb` and `vw` stay the same throughout a block and a warp, as only whole ones assign to them."""
    targets = [(variable(at), at.pick([BLOCK, THREAD, THREAD]))] * 2
    targets += [(name, by) for name, by in (("vb", BLOCK), ("vw", WARP)) if at.varies <= by]
    name, by = at.pick(targets)
    return f"{name} {at.pick(['=', '+=', '^=', f'= {name} * 3 +'])} {value(at, by)};"


@statement(None, 3.5, nests=True)
def branch(at):
    by = level(at)
    inner = at.inside(by)
    if at.chance(0.12):
        at.note("switch")
        arms = f"case 0: {{\n{inner.body()}\n}}\ncase 2: {{\n{inner.body()}\n}} break;"
        return f"switch ({value(at, by)} % 4) {{\n{arms}\ndefault: {{\n{inner.body()}\n}}\n}}"
    test = parting(at) if by == THREAD and at.chance(0.3) else condition(at, by)
    text = f"if {test} {{\n{inner.body()}\n}}"
    return f"{text} else {{\n{inner.body()}\n}}" if at.chance(0.35) else text


def counted(at, by, name):
    end = at.draft.optional(f"{value(at, by, 1)} % 4 + {at.between(0, 1)}", "1")
    return f"uint {name} = 0, end = {end}; {name} < end; {name}++", by, 4


def strided(at, by, name):
    start, step, by = at.pick([("gid", "all", THREAD), ("tid", "size", THREAD), ("bid", "blocks", BLOCK)])
    return f"uint {name} = {start}; {name} < 2 * {step} + u; {name} += {step}", by, 9


def polled(at, by, name):
    """Its end is read through a volatile pointer, so it looks like a wait. But `in` never changes."""
    where = at.pick(["u", f"{name} % 64", f"(bid + {name}) % 64" if by >= BLOCK else "0"])
    if by > BLOCK:
        where += {WARP: " + warp", TILE: f" + tid / {at.draft.tile}", THREAD: " + tid"}[by]
    least = at.between(LONG - 2, 2 * LONG + 8) if at.repeats == 1 and at.chance(0.4) else 1
    if least > 1:
        at.note("long")
    return f"uint {name} = 0; {name} < {least} + peek(&in[{where}]) / 8 % 4; {name}++", by, least + 3


@statement(None, 3, lambda at: at.repeats < 40, nests=True)
def loop(at):
    is_small = at.draft.most_in_grid <= 2048
    polls = 3 if at.draft.families & {"polls", "locks", "waits"} else 0.3
    write = at.weighted({counted: 4, strided: 1.3, polled: polls * is_small})
    at.note(write.__name__)
    name = at.draft.name("i")
    head, by, turns = write(at, level(at), name)
    inner = at.inside(by, turns, name)
    parts = [inner.body()]
    if at.chance(0.3):
        parts.append(at.draft.optional(f"if {condition(inner, by)} {at.pick(['break', 'continue'])};"))
    if at.chance(0.5):
        parts.append(at.draft.optional(assignment(inner)))
    at.random.shuffle(parts)
    return "for ({}) {{\n{}\n}}".format(head, "\n".join(parts))


@statement("polls", 4, lambda at: at.repeats <= 4 and at.draft.most_in_grid <= 2048, nests=True)
def search(at):
    """It stops at a volatile word with some bits clear, which each group finds in a turn of its own."""
    by, name, turns = level(at), at.draft.name("i"), at.pick([4, 4, LONG + 10, 3 * LONG]) // at.repeats + 1
    found = f"peek(&in[start + {name}]) / 8 % {at.pick([turns // 2 + 1, turns])} == 0"
    head = f"uint {name} = 0, start = {index(at, by)}; {name} < {turns} && !({found}); {name}++"
    inner = at.inside(by, turns, name)
    return f"for ({head}) {{\n{inner.body()}\n{variable(at)} += {name};\n}}"


@statement(None, 1.5, lambda at: at.draft.exits and not at.sealed)
def leave(at):
    at.draft.has_exited = True
    test = condition(at, at.pick([BLOCK, WARP, THREAD, THREAD]))
    return f"if {test} {{ {at.pick(['', 'out[gid] += v0 + v1 + v2 + v3;'])} return; }}"
