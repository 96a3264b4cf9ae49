"""Locks, retries and queues. A thread waits only for one that is under way, so these fit at any place.

Who gets which turn differs from run to run. What the turns add up to does not, and only that is kept.
"""

from draft import BLOCK, FULL, GRID, THREAD, WARP, statement
from polling import fence, pause, poll, spin
from values import value, variable


def scope_of(at):
    return at.form({"in_block": BLOCK, "in_grid": GRID})


def contenders(at, scope, most):
    """A condition that leaves about so many turns to fight over, with rivals in one warp among them."""
    turns = (at.draft.most_threads if scope == BLOCK else at.draft.most_in_grid) * at.repeats
    if turns <= most:
        return at.pick(["true", "true", "true", "lane == 0", "tid % 8 < 3"])
    return f"{'tid' if scope == BLOCK else 'gid'} % {2 * turns // most + 1} < 2"


@statement("locks", 6, lambda at: at.repeats <= 16, cost=2)
def lock(at):
    """The holders of a lock see each count once, if it is a lock."""
    scope, count = scope_of(at), at.pick([1, 1, 2, 5])
    words, data = at.draft.cells("lock", 2 * count, scope), at.draft.cells("guarded", count, scope)
    read, order, total = poll(at), fence(at, scope), at.draft.tally()
    clear = at.pick(["atomicExch(word, 0u);", "poke(word, 0);", "store_release(word, 0);"])
    start, attempt, release = at.form({
        "compared": ("", "atomicCAS(word, 0u, 1u) == 0", clear),
        "owned": ("", "atomicCAS(word, z, gid + 1) == z", "atomicCAS(word, gid + 1, 0u);"),
        "exchanged": ("", "atomicExch(word, 1u) == 0", clear),
        "tested": ("", f"{read.format('word')} == 0 && atomicExch(word, 1u) == 0", clear),
        "bit": ("", "(atomicOr(word, 4u) & 4) == 0", "atomicAnd(word, ~4u);"),
        "versioned": ("uint seen = 0, wanted;",
                      "(wanted = seen & ~1u, seen = atomicCAS(word, wanted, wanted | 1), seen == wanted)",
                      "atomicAdd(word, 1u);"),
        "reread": ("uint seen;",
                   f"(seen = {read.format('word')} & ~1u, atomicCAS(word, seen, seen + 1) == seen)",
                   "atomicExch(word, seen + 2);"),
        "ticketed": ("uint mine = atomicAdd(word + 1, 1u);", f"{read.format('word')} == mine",
                     at.pick(["atomicAdd(word, 1u);", "poke(word, mine + 1);"])),
    })  # fmt: skip
    bump = at.pick(["held = data[0]; data[0] = held + u;", "held = peek(data); poke(data, held + 1);"])
    section = f"{order}\n{bump}\n{order}\n{release}"
    if at.chance(0.35):
        at.note("held_in_loop")
        turn = f"if ({attempt}) {{\n{section}\ndone = true;\n}}\n{pause(at)}"
        text = f"for (bool done = false; !done;) {{\n{turn}\n}}"
    else:
        text = f"{spin(at, attempt)}\n{section}"
    is_slow = scope == GRID and "mine" in start  # a queue across busy cores moves at the scheduler's pace
    return f"""if ({contenders(at, scope, 40 if is_slow else 160)}) {{
        uint which = {value(at, THREAD, 2)} % {count};
        uint *word = {words} + 2 * which, *data = {data} + which, held;
        {start}
        {text}
        atomicAdd({total}, held * held + 1);
        }}"""


@statement("retries", 3, lambda at: at.repeats <= 16)
def retry(at):
    """An operation that commutes, made of compare-and-swap."""
    kind, result = at.pick([
        ("uint", "seen + x"), ("uint", "max(seen, x)"), ("uint", "(seen | 1) * (x | 1)"),
        ("u64", "seen + x * 0x100000001ull"), ("u16", "(u16)(seen + x)"),
        ("uint", "__float_as_uint(__uint_as_float(seen) + (float)(x % 8))"),
    ])  # fmt: skip
    word = f"{at.draft.tally(2, kind)} + {value(at, THREAD, 2)} % 2"
    first = at.pick(["0", "peek(word)"]) if kind == "uint" else "0"
    return f"""if ({contenders(at, GRID, 300)}) {{
        uint x = {value(at)};
        {kind} *word = {word}, seen, found = {first};
        do {{ seen = found; found = atomicCAS(word, seen, {result}); }} while (found != seen);
        }}"""


@statement("retries", 2, lambda at: at.repeats <= 9, cost=2)
def probe(at):
    """Each key is put in a hash table once. If the hash is poor, that takes over a hundred probes."""
    scope, keys, total = scope_of(at), at.pick([7, 50, 120]), at.draft.tally()
    table, home = at.draft.cells("hashed", 128, scope), at.pick(["key * 37", "key / 16", "u"])
    return f"""{{
        uint key = ({value(at, THREAD, 1)} + gid) % {keys} + 1, slot = {home}, found;
        while (found = atomicCAS(&{table}[slot % 128], 0u, key), found != 0 && found != key) slot++;
        if (found == 0) atomicAdd({total}, key * key);
        for (slot = {home}; (found = {poll(at).format(f"&{table}[slot % 128]")}) != key;) slot++;
        {variable(at)} += found;
        }}"""


@statement("retries", 3, lambda at: at.repeats <= 16)
def work_queue(at):
    """Threads, warps or blocks draw jobs until none is left. A job's result is the same whoever does it."""
    scope, total, jobs = scope_of(at), at.draft.tally(), at.pick([5, "u * 9", 150, 400])
    draw = f"atomicAdd({at.draft.cells('next', 1, scope)}, 1u)"
    forms = {"by_threads": (f"job = {draw};", "0")}
    if at.varies <= WARP and at.complete:
        forms["by_warps"] = (f"if (lane == 0) job = {draw};\njob = __shfl_sync({FULL}, job, 0);", "lane")
    if at.varies <= BLOCK and at.complete:
        post = f"{at.draft.cells('post', 1, BLOCK)}[0]"
        forms["by_blocks"] = (
            f"if (tid == 0) {post} = {draw};\n__syncthreads();\njob = {post};\n__syncthreads();",
            "tid",
        )
    fetch, part = at.form(forms)
    if part == "lane" and not at.draft.blocks_divide_by(32):
        part = "lane * 99"  # warps differ in size, and only their first lanes are sure to exist
    return f"""for (uint job = 0;;) {{
        {fetch}
        if (job >= {jobs}) break;
        if ({part} < 5) atomicAdd({total}, in[job + {part}] * job);
        }}"""


@statement("retries", 1.5, lambda at: at.repeats <= 4)
def mailbox(at):
    """Each thread posts before it collects, so the slot that it draws has a writer on the way."""
    scope, total = scope_of(at), at.draft.tally()
    threads = at.draft.most_threads if scope == BLOCK else at.draft.most_in_grid
    ends, slots = at.draft.cells("ends", 2, scope), at.draft.cells("mail", threads * at.repeats, scope)
    return f"""{{
        poke(&{slots}[atomicAdd({ends}, 1u)], {value(at)} | 1);
        {fence(at, scope)}
        uint *drawn = &{slots}[atomicAdd({ends} + 1, 1u)], letter;
        {spin(at, f"(letter = {poll(at).format('drawn')}) != 0")}
        atomicAdd({total}, letter * letter);
        }}"""
