"""What the generator knows while it writes a kernel: the `Draft` of the whole, and the `Place` in it.

A kernel is deterministic because each statement is, at any place that admits it and for any values. So any
statement may be left out, and any value or condition made constant, which is how a failure is shrunk.
"""

import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace

GRID, BLOCK, WARP, TILE, THREAD = range(5)  # what a value, or the way to a place, may differ by
FULL = "~0u"
NESTING = 0.42  # how often a statement is a branch or a loop, where there is room
COMMON_PLANES = 5  # of `out`, `a` and `b`, which hold one word for each thread, in order


class Dice:
    random: random.Random

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def between(self, least, most):
        return self.random.randint(least, most)

    def weighted(self, weights):
        return self.random.choices(list(weights), list(weights.values()))[0]


@dataclass
class Declaration:
    """It is written only if the kernel mentions its name."""

    start: str
    end: str = ""  # folds what it holds into the result
    needs_barrier: bool = False  # before anything uses it


class Draft(Dice):
    def __init__(self, seed, omitted):
        self.random, self.omitted, self.options = random.Random(seed), omitted, 0
        self.families, self.launches = set(), []
        self.drawn = Counter()  # statements of each family; each makes another less likely
        self.budget = 0  # for the costs of statements
        self.tile = self.pick([2, 4, 8, 16])
        self.pitch = self.pick([1 << 26, 1 << 27, 3 << 26, 1 << 29, 1 << 30, 1 << 30])  # of `far`
        self.exits = self.has_exited = False  # threads may return early; one such statement is written
        self.strays = self.has_strayed = False  # likewise for barriers under divergent branches
        self.declarations, self.regions, self.names = {}, [], 0
        self.notes = []  # the features of each statement that is still open
        self.planes = 8  # of `out` that are taken; a multiple of 4, so that the next suits any type
        self.tallies = self.scratch = 0  # words that are taken
        self.far_stores = 0  # statements that have taken a part of each island
        self.shared_room = 0  # in bytes

    @property
    def most_threads(self):
        return max(launch.threads for launch in self.launches)

    @property
    def most_blocks(self):
        return max(launch.blocks for launch in self.launches)

    @property
    def most_in_grid(self):
        return max(launch.threads * launch.blocks for launch in self.launches)

    def blocks_divide_by(self, threads):
        return all(launch.threads % threads == 0 for launch in self.launches)

    def optional(self, text, instead=""):
        """Offers the shrinker a choice. Both are always made, so the dice fall alike whichever it takes."""
        self.options += 1
        return instead if self.options - 1 in self.omitted else text

    def name(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def take_shared(self, size):
        fits = size <= self.shared_room
        self.shared_room -= size if fits else 0
        return fits

    def tally(self, count=1, kind="uint"):
        """New zeros in global memory, which are part of the result."""
        name = self.name("tally")
        self.declarations[name] = Declaration(f"{kind} *{name} = ({kind} *)(tally + {self.tallies});")
        self.tallies += 2 * count
        return name

    def cells(self, stem, count, scope, kind="uint"):
        """New zeros for each block or for the grid, which are no part of the result."""
        name, words = self.name(stem), count * 2 if kind == "u64" else count + count % 2
        if scope == BLOCK and self.chance(0.7) and self.take_shared(4 * words):
            clear = f"for (uint j = tid; j < {count}; j += size) {name}[j] = 0;"
            self.declarations[name] = Declaration(f"SHARED({kind}, {name}, {count});\n{clear}", "", True)
            return name
        own = f" + bid * {words}" if scope == BLOCK else ""
        self.declarations[name] = Declaration(f"{kind} *{name} = ({kind} *)(scratch + {self.scratch}{own});")
        self.scratch += words * (self.most_blocks if scope == BLOCK else 1)
        return name


@dataclass(frozen=True)
class Place(Dice):
    draft: Draft
    varies: int = GRID  # threads that agree in this come here together, and equally often
    mask: str | None = FULL  # the lanes that come here with this one, unless they have exited
    repeats: int = 1  # the most times that a thread comes here
    depth: int = 0
    counters: tuple = ()  # of the loops around, each with what it differs by
    sealed: bool = False  # a statement around counts on its threads: none may exit or stray

    @property
    def random(self):
        return self.draft.random

    @property
    def in_step(self):
        """No thread can be at a barrier that others have skipped. In a loop, later text runs earlier too."""
        return not (self.draft.has_strayed or (self.draft.strays and self.repeats > 1))

    @property
    def complete(self):
        """Nor can any have exited."""
        return self.in_step and not (self.draft.has_exited or (self.draft.exits and self.repeats > 1))

    def inside(self, by=GRID, turns=1, counter=None, **changes):
        """The place under a branch or in a loop whose condition differs `by` so much."""
        mask = self.mask
        if by == THREAD:
            mask = None
        elif by == TILE and mask and not mask.endswith("tile"):
            mask = "tile" if mask == FULL else f"{mask} & tile"
        inner = replace(
            self,
            varies=max(self.varies, by),
            mask=mask,
            repeats=self.repeats * turns,
            depth=self.depth + 1,
            counters=self.counters + ((counter, by),) * bool(counter),
        )
        return replace(inner, **changes)

    def note(self, *features):
        """Names features of the statement that is being written, for its comment and for --with."""
        self.draft.notes[-1] += features

    def form(self, forms):
        """Picks one of the named alternatives, and notes its name."""
        name = self.pick(list(forms))
        self.note(name)
        return forms[name]

    def statement(self):
        draft = self.draft
        kinds = [kind for kind in KINDS if kind.family in {None, *draft.families} and kind.fits(self)]
        nests = self.depth < 3 and draft.budget > 1 and self.chance(NESTING)
        kinds = [kind for kind in kinds if kind.nests == nests]
        kind = self.weighted({kind: kind.weight / (1 + draft.drawn[kind.family]) for kind in kinds})
        draft.budget -= kind.cost
        draft.drawn[kind.family] += kind.family is not None
        draft.notes.append([kind.write.__name__])
        text = kind.write(self)
        return draft.optional(f"/* {' '.join(dict.fromkeys(draft.notes.pop()))} */\n{text}")

    def body(self):
        return "\n".join(self.statement() for _ in range(1 + (self.draft.budget > 1 and self.chance(0.5))))

    def filler(self):
        """Perhaps something to do in the middle of another statement."""
        has_room = self.draft.budget > 0 and self.depth < 3 and self.chance(0.5)
        return self.inside(sealed=True).statement() if has_room else ""


@dataclass(frozen=True)
class Kind:
    write: Callable[[Place], str]
    family: str | None
    weight: float
    fits: Callable[[Place], bool]
    nests: bool
    cost: float


KINDS = []


def statement(family, weight, fits=lambda at: True, nests=False, cost=1):
    """Registers a kind of statement, for the kernels that drew its family, or for all if that is None.

    The cost stands for the time to compile it, which is nearly all of a run's.
    """

    def register(write):
        KINDS.append(Kind(write, family, weight, fits, nests, cost))
        KINDS.sort(key=lambda kind: kind.write.__name__)  # so that the order of imports changes no kernel
        return write

    return register
