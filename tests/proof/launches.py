"""A kernel's launches. They differ in the facts that the compiler is told: shape, aliasing, allocations.

Every change of a fact costs a compilation for each executor, so most kernels have few or none.
"""

from dataclasses import dataclass, replace
from math import prod

WHOLE_WARPS = [(256, 1, 1), (128, 1, 1), (64, 1, 1), (32, 1, 1), (96, 1, 1), (16, 16, 1), (32, 8, 1),
               (8, 8, 1), (8, 4, 3), (4, 4, 4), (2, 32, 1), (48, 2, 1)]  # fmt: skip
RAGGED = [(1, 1, 1), (4, 1, 1), (33, 1, 1), (100, 1, 1), (7, 5, 3), (10, 10, 1), (1, 24, 1), (200, 1, 1)]
LARGE = [(512, 1, 1), (1024, 1, 1), (32, 32, 1), (333, 1, 1)]
GRIDS = [(1, 1, 1), (2, 1, 1), (5, 1, 1), (19, 1, 1), (3, 2, 1), (2, 2, 2), (1, 40, 1)]
SMALL_GRIDS = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1)]
WAITING_GRIDS = [(2, 1, 1), (3, 1, 1), (3, 1, 1), (4, 1, 1), (4, 1, 1), (5, 1, 1), (1, 3, 1), (3, 2, 1)]
TALL_GRIDS = [(1, 65535, 1), (1, 70000, 1), (1, 1, 66000), (2, 700, 1), (1, 1, 3000), (1, 300, 5)]
ALIASINGS = {  # two arguments, and how many planes the second lies after the first
    "B_IS_A": ("a", "b", 0),
    "B_FOLLOWS_A": ("a", "b", 1),
    "B_IS_OUT": ("out", "b", 0),
    "A_IS_OUT": ("out", "a", 0),
}
SPECIAL_VARIANTS = 8  # after so many, the runtime asks for generic code
MOST_CUDA_BLOCKS = 65535  # along y and z; MUSA has no such limit
SHARED_BYTES = 40 << 10


@dataclass(frozen=True)
class Launch:
    grid: tuple
    block: tuple
    u: int
    aliasing: str
    ballast_gib: int

    @property
    def threads(self):
        return prod(self.block)

    @property
    def blocks(self):
        return prod(self.grid)

    def __str__(self):
        grid, block = ("{{{}, {}, {}}}".format(*sides) for sides in (self.grid, self.block))
        return f"{{{grid}, {block}, {self.u}, {self.aliasing}, {self.ballast_gib}}}"


def contends(draft):
    """Threads that wait for each other take time by the square of their number."""
    return bool(draft.families & {"locks", "retries", "waits", "grid_waits"})


def choose_block(draft):
    if draft.chance(0.03) and not contends(draft):
        return draft.pick(LARGE)
    return draft.pick(RAGGED if draft.chance(0.25) else WHOLE_WARPS)


def choose_grid(draft, block):
    threads = prod(block)
    if "grid_waits" in draft.families:
        resident = 2 * min(32, 64 // -(-threads // 32))  # on two multiprocessors
        return (draft.pick([12, resident]), 1, 1) if draft.chance(0.04) else draft.pick(WAITING_GRIDS)
    if contends(draft) or threads > 256:
        return draft.pick(SMALL_GRIDS)
    if threads <= 4 and draft.chance(0.4):
        return draft.pick(TALL_GRIDS[3 * (threads > 1) :])
    return draft.pick([grid for grid in GRIDS if prod(grid) * threads < 5000])


def choose_ballast(draft):
    return 0 if "far" in draft.families else draft.between(3, 5)


def reshaped(draft, launch, block):
    return replace(launch, block=block, grid=choose_grid(draft, block), u=draft.between(3, 7))


def choose_launches(draft):
    block = choose_block(draft)
    ballast = choose_ballast(draft) if draft.chance(0.2 if "indices" in draft.families else 0.05) else 0
    aliasing = draft.pick(list(ALIASINGS)) if "aliases" in draft.families else "APART"
    first = Launch(choose_grid(draft, block), block, draft.between(3, 7), aliasing, ballast)
    if draft.chance(0.006):
        blocks = draft.random.sample(WHOLE_WARPS + RAGGED, SPECIAL_VARIANTS + 2)
        return [reshaped(draft, first, block) for block in blocks]
    launches = [first]
    if draft.chance(0.4):  # the same code on other data
        launches.append(reshaped(draft, first, block))
    if "aliases" in draft.families and draft.chance(0.4):
        launches.insert(draft.pick([0, 0, 1]), replace(first, aliasing="APART"))
    if draft.chance(0.05):
        launches.append(reshaped(draft, first, choose_block(draft)))
    if draft.chance(0.02):
        launches.append(replace(first, ballast_gib=choose_ballast(draft)))
    return launches


def shared_room(draft):
    """Blocks that wait for each other must all fit on the card."""
    return SHARED_BYTES // -(-draft.most_blocks // 2) if "grid_waits" in draft.families else SHARED_BYTES
