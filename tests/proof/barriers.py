"""State that a block shares across barriers. A barrier lies between every write and another thread's read."""

from addresses import element
from draft import BLOCK, THREAD, Declaration, statement
from values import as_word, condition, converted, leaf, value, variable


def whole_block(at):
    return at.varies <= BLOCK and at.in_step


def barrier(at):
    """For the whole block. A named barrier counts arrivals, so it needs every thread."""
    if at.complete and at.chance(0.08):
        at.note("named")
        return "NAMED_BARRIER(1, (size + 31) / 32 * 32);"
    return "__syncthreads();"


def board(at):
    """All of a kernel's exchanges use one, so that they may meet each other."""
    draft = at.draft
    if "board" not in draft.declarations:
        start = f"SHARED(uint, board, {draft.most_threads + 8});\nboard[tid] = gid;"
        clear = f"for (uint j = tid; j < 8; j += size) board[{draft.most_threads} + j] = 0;"
        draft.declarations["board"] = Declaration(f"{start}\n{clear}", "", True)
    return "board", f"(board + {draft.most_threads})"


@statement("barriers", 6, lambda at: whole_block(at) or (at.draft.strays and not at.sealed))
def exchange(at):
    """Writes, a barrier, reads, a barrier.

    That has one outcome even under a divergent branch, where Heddle defines barriers and CUDA does not: each
    thread's nth exchange meets the others' nth, whichever statements those are.
    """
    meet = barrier(at) if whole_block(at) else "__syncthreads();"
    if not whole_block(at):
        at.draft.has_strayed = True
        at.note("stray", "heddle_only")
    (own, bins), length = board(at), at.draft.most_threads
    x = value(at)
    write = at.pick(
        [f"{element(at, own, 'tid', length, False)} += {x};", f"atomicAdd(&{bins}[{x} % 8], v1);"]
    )
    source = at.pick(["tid + 1", "tid ^ 8", f"tid + {leaf(at, BLOCK)} % 64", "u", value(at)])
    read = f"{variable(at)} += {element(at, own, f'({source}) % size', length, False)} + {bins}[u];"
    return f"if {condition(at)} {write}\n{meet}\n{read}\n{meet}"


@statement("barriers", 1, lambda at: whole_block(at) and at.complete)
def block_vote(at):
    return f"vb += __syncthreads_{at.pick(['count', 'and', 'or'])}{condition(at)};"


@statement("barriers", 1, lambda at: whole_block(at) and at.complete and at.repeats < 40)
def reduction(at):
    """A tree, whose threads fall idle by halves."""
    part, top = (
        at.draft.cells("part", at.draft.most_threads, BLOCK),
        1 << at.draft.most_threads.bit_length() - 1,
    )
    return f"""{part}[tid] = {value(at)};
        __syncthreads();
        for (uint step = {top}{at.pick(["", " + z"])}; step > 0; step /= 2) {{
            if (tid < step && tid + step < size) {part}[tid] += {part}[tid + step];
            __syncthreads();
        }}
        vb += {part}[0];
        __syncthreads();"""


def in_pairs_of_warps(at):
    return whole_block(at) and at.complete and at.draft.blocks_divide_by(64) and at.draft.most_threads <= 512


@statement("barriers", 0.7, in_pairs_of_warps)
def pair_exchange(at):
    """Each pair of warps has a named barrier to itself."""
    box, meet = at.draft.cells("box", at.draft.most_threads, BLOCK), "NAMED_BARRIER(2 + tid / 64, 64);"
    at.note("named")
    return f"{box}[tid] = {value(at)};\n{meet}\n{variable(at)} += {box}[tid ^ {at.between(1, 63)}];\n{meet}"


@statement("leaders", 7, whole_block)
def leader(at):
    """One thread reads some state and then updates it, and keeps the old value while the others run."""
    kind, old = at.pick(["uint", "uint", "uint", "u64", "float"]), at.draft.name("old")
    leads, count, which = at.pick([
        ("tid == 0", 1, 0), ("tid == 0", 1, 0), ("tid == size - 1", 1, 0), ("tid == u % size", 1, 0),
        ("threadIdx.x + threadIdx.y + threadIdx.z == 0", 1, 0), (f"tid == {at.between(1, 70)}", 1, 0),
        ("lane == 0", -(-at.draft.most_threads // 32), "warp"),
    ])  # fmt: skip
    state, meet = f"{at.draft.cells('state', count, BLOCK, kind)}[{which}]", barrier(at)
    step = converted(kind, f"({value(at, at.pick([BLOCK, BLOCK, THREAD]), 1)} | 1)")
    lines = [f"{kind} {old}{at.pick([' = 0', ' = 0', ' = 1', ''])};"]
    is_set = "=" in lines[0]
    if at.chance(0.4):
        lines += [at.draft.optional(f"if ({leads}) {state} = {converted(kind, value(at, BLOCK, 1))};"), meet]
    if at.chance(0.75):
        lines += [f"if ({leads}) {old} = {state};", at.filler(), f"if ({leads}) {state} = {old} + {step};"]
    else:
        lines += [f"if ({leads}) {{ {old} = {state}; {state} = {old} + {step}; }}"]
    lines += [meet, at.filler(), at.draft.optional(f"{'vw' if which else 'vb'} += {as_word(kind, state)};")]
    use = f"{variable(at)} += {as_word(kind, old)};"
    ending = [use if is_set and at.chance(0.4) else f"if ({leads}) {use}"]
    if at.repeats > 1 or at.chance(0.3):  # or the leader's next write would overtake the readers
        ending.insert(at.between(0, 1), meet)
    return "{{\n{}\n}}".format("\n".join(lines + ending))
