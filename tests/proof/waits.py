"""Lanes, threads, warps and blocks that wait for messages from each other, earlier ones and later ones alike.

A message has a slot of its own, even in a loop, and is written once. All members of a party come to the
statement, and none waits for a message that depends on its own.
"""

from dataclasses import dataclass

from draft import BLOCK, FULL, GRID, THREAD, WARP, Declaration, statement
from polling import fence, pause, poll, spin
from values import value, variable

MOST_REPEATS = 4


@dataclass(frozen=True)
class Party:
    me: str
    count: str
    acts: str  # whether this thread speaks for its member
    slot: str  # a format for a member's place among all the slots
    slots: int
    scope: int  # of the memory
    member: int | None = None  # WARP or BLOCK, if a member's threads may wait for it together


def choose_party(at, scope):
    threads, blocks, in_grid = at.draft.most_threads, at.draft.most_blocks, at.draft.most_in_grid
    if scope == GRID:
        speaker = at.pick(["tid == 0", "tid == size - 1"])
        return at.form({
            "of_blocks": Party("bid", "blocks", speaker, "{}", blocks, GRID, BLOCK),
            "of_columns": Party("bid", "blocks", "true", "({}) * size + tid", in_grid, GRID, BLOCK),
        })  # fmt: skip
    parties = {
        "of_lanes": Party("lane", "min(32u, size - warp * 32)", "true", "warp * 32 + {}", threads, BLOCK)
    }
    if at.varies <= BLOCK:
        parties["of_threads"] = Party("tid", "size", "true", "{}", threads, BLOCK)
        parties["of_warps"] = Party(
            "warp", "(size + 31) / 32", "lane == 0", "{}", -(-threads // 32), BLOCK, WARP
        )
    return at.form(parties)


def turn_counter(at):
    """Returns a name for how often this thread has passed a statement, and the line that counts."""
    if at.repeats == 1:
        return "0", ""
    name = at.draft.name("passed")
    at.draft.declarations[name] = Declaration(f"uint {name} = 0;")
    return name, f"{name}++;"


class Channel:
    """A slot for each member, stage and turn. The data is in the flag, or plain and ordered by it."""

    def __init__(self, at, party, stages=1):
        self.party, self.stages = party, stages
        self.turn, self.next_turn = turn_counter(at)
        slots = party.slots * stages * at.repeats
        self.flags, self.data = (at.draft.cells(stem, slots, party.scope) for stem in ("flag", "data"))
        self.protocol = at.form({name: name for name in ("in_flag", "fenced", "released")})
        self.read = "load_acquire({})" if self.protocol == "released" else poll(at)
        self.write = at.pick(["poke", "poke", "atomicExch", "atomicAdd"])
        self.fence = fence(at, party.scope) if self.protocol == "fenced" else ""

    def slot(self, member, stage):
        before = f"({self.turn} * {self.stages} + {stage}) * {self.party.slots} + "
        return ("" if (self.turn, stage) == ("0", 0) else before) + self.party.slot.format(member)

    def send(self, message, stage=0):
        slot = self.slot(self.party.me, stage)
        if self.protocol == "in_flag":
            return f"{self.write}(&{self.flags}[{slot}], {message} | 1);"
        write = "store_release" if self.protocol == "released" else self.write
        return f"{self.data}[{slot}] = {message}; {self.fence} {write}(&{self.flags}[{slot}], 1u);"

    def has_come(self, member, stage=0):
        return f"({self.read.format(f'&{self.flags}[{self.slot(member, stage)}]')} != 0)"

    def message(self, member, stage=0):
        """For a thread that has seen it come, and then passed the fence."""
        slot = self.slot(member, stage)
        return f"peek(&{self.flags}[{slot}])" if self.protocol == "in_flag" else f"{self.data}[{slot}]"


def while_any(at, widest):
    """A format for a loop's condition, which holds the threads of a warp or a block in the loop together."""
    forms = {"alone": "{}"}
    if widest is not None:
        forms["with_vote"] = f"__any_sync({FULL}, {{}})"
    if widest == BLOCK:
        forms["with_barrier"] = at.pick(["__syncthreads_or({})", "__syncthreads_count({}) > 0"])
    return at.form(forms)


def wait(at, needs, has_come, widest):
    together = while_any(at, widest)
    if together == "{}":
        return f"if ({needs}) {{ {spin(at, has_come)} }}"
    return f"while ({together.format(f'{needs} && !{has_come}')}) {{ {pause(at)} }}"


def ordered(at, party):
    """Returns a member's rank, and a format for the member of a rank."""
    return at.form({
        "on_earlier": (party.me, "({})"),
        "on_later": (f"({party.count} - 1 - {party.me})", f"({party.count} - 1 - ({{}}))"),
    })  # fmt: skip


def handoff(at, party):
    """All send, and then each waits for one other."""
    channel, me, count = Channel(at, party), party.me, party.count
    peer = at.pick(
        [f"({me} + 1)", f"({me} + {count} - 1)", f"({me} ^ 1)", f"({me} + u * 11)", f"({count} - 1)"]
    )
    peer = f"{peer} % ({count})"
    return channel, f"""if ({party.acts}) {{ {channel.send(value(at))} }}
        {at.filler()}
        {wait(at, party.acts, channel.has_come(peer), max(at.varies, BLOCK))}
        if ({party.acts}) {{ {channel.fence} {variable(at)} += {channel.message(peer)}; }}"""  # fmt: skip


def chain(at, party):
    """Each waits for its neighbour before it sends, as in a single-pass scan."""
    channel, v, (rank, member) = Channel(at, party), variable(at), ordered(at, party)
    peer = member.format(f"{rank} - 1")
    return channel, f"""{wait(at, f"{party.acts} && {rank} > 0", channel.has_come(peer), party.member)}
        if ({party.acts}) {{
        if ({rank} > 0) {{ {channel.fence} {v} += {channel.message(peer)}; }}
        {channel.send(v)}
        }}"""  # fmt: skip


def scan(at, party):
    """All send, and some watch all the flags, in an inner loop or through an index that moves."""
    channel, v = Channel(at, party), variable(at)
    count = at.pick([party.count] + 3 * [f"({party.count} + z)"])  # a known one would be unrolled
    watches = at.pick(
        [f"{party.me} == 0", f"{party.me} == 0", f"{party.me} == {count} - 1", f"{party.me} < 3"]
    )
    each, has_come, rest = f"for (uint j = 0; j < {count}; j++)", channel.has_come("j"), pause(at)
    watch = at.form({
        "recounting": f"uint seen;\ndo {{\nseen = 0;\n{each} seen += {has_come};\n{rest}\n"
                      f"}} while (seen < {count});",
        "advancing": f"for (uint j = 0; j < {count};) {{ j += {has_come}; {rest} }}",
        "restarting": f"for (uint j = 0; j < {count};) {{ j = {has_come} ? j + 1 : 0; {rest} }}",
        "one_by_one": f"{each} {{ while (!{has_come}) {{ {rest} }} }}",
    })  # fmt: skip
    return channel, f"""if ({party.acts}) {{ {channel.send(value(at))} }}
        {at.filler()}
        if ({party.acts} && {watches}) {{
        {watch}
        {channel.fence}
        {each} {v} = {v} * 3 + {channel.message("j")};
        }}"""  # fmt: skip


def cascade(at, party):
    """One loop both polls and works: a member does its next stage when its neighbour has done the same."""
    stages = at.between(1, 3)
    channel, v, (rank, member) = Channel(at, party, stages), variable(at), ordered(at, party)
    peer, together = member.format(f"{rank} - 1"), while_any(at, max(at.varies, BLOCK))
    meet = "__syncthreads();" if "syncthreads" in together and at.chance(0.5) else pause(at)
    goes_on = together.format(f"stage < {stages}")
    return channel, f"""for (uint stage = {party.acts} ? 0 : {stages}; {goes_on};) {{
        if (stage < {stages} && ({rank} == 0 || {channel.has_come(peer, "stage")})) {{
        if ({rank} > 0) {{ {channel.fence} {v} += {channel.message(peer, "stage")}; }}
        {channel.send(f"({v} + stage)", "stage")}
        stage++;
        }}
        {meet}
        }}"""  # fmt: skip


def rally(at, party):
    """Pairs talk back and forth from the two arms of a branch. A member with no partner stays out."""
    rounds, me, v = at.between(1, 2), party.me, variable(at)
    channel, peer = Channel(at, party, rounds), f"({party.me} ^ {at.pick([1, 1, 1, 2, 16])})"
    each = f"for (uint stage = 0; stage < {rounds}{at.pick(['', ' + z'])}; stage++)"
    apart, send = at.inside(THREAD, rounds), channel.send(f"({v} + stage)", "stage")

    def receive():
        has_come, message = channel.has_come(peer, "stage"), channel.message(peer, "stage")
        return f"{spin(at, has_come)}\n{channel.fence} {v} += {message};"

    return channel, f"""if ({party.acts} && {peer} < {party.count}) {{
        if ({me} {at.pick("<>")} {peer}) {each} {{
        {receive()}
        {send}
        }} else {each} {{
        {apart.filler()}
        {send}
        {receive()}
        }}
        }}"""  # fmt: skip


def messages(at, scope):
    pattern = at.weighted(
        {
            handoff: 2,
            chain: 2,
            rally: 2,
            scan: 4 if scope == BLOCK else 2,
            cascade: 2 if scope == BLOCK else 5,
        }
    )
    at.note(pattern.__name__)
    channel, text = pattern(at, choose_party(at, scope))
    return f"{text}\n{channel.next_turn}"


def all_come(by):
    return lambda at: at.varies <= by and at.complete and at.repeats <= MOST_REPEATS


@statement("waits", 7, all_come(WARP), cost=2)
def block_wait(at):
    return messages(at, BLOCK)


@statement("grid_waits", 7, all_come(GRID), cost=2)
def grid_wait(at):
    return messages(at, GRID)


def arrive_and_wait(at, scope, members, turn):
    words, read, order = at.draft.cells("arrived", 2, scope), poll(at), fence(at, scope)
    count, phase = read.format(words), read.format(f"{words} + 1")
    text = at.form({
        "counting": f"atomicAdd({words}, 1u);\n{spin(at, f'{count} >= ({turn} + 1) * {members}')}",
        "phased": f"""if (atomicInc({words}, {members} - 1) == {members} - 1) {{
            {order} atomicAdd({words} + 1, 1u);
            }} else {{ {spin(at, f"{phase} != {turn}")} }}""",
    })  # fmt: skip
    return f"{order}\n{text}\n{order}"


def across_barrier(at, scope, me, count, slots, write_barrier):
    """Plain data crosses a barrier that is made by hand."""
    turn, next_turn = turn_counter(at)
    data = f"({at.draft.cells('data', slots * at.repeats, scope)} + {turn} * {slots})"
    peer = at.pick([f"{count} - 1 - {me}", f"({me} + size + 1) % {count}"])
    return (
        f"{data}[{me}] = {value(at)};\n{write_barrier(turn)}\n{variable(at)} += {data}[{peer}];\n{next_turn}"
    )


@statement("waits", 1.5, all_come(BLOCK), cost=2)
def block_barrier(at):
    def write(turn):
        return arrive_and_wait(at, BLOCK, "size", turn)

    return across_barrier(at, BLOCK, "tid", "size", at.draft.most_threads, write)


@statement("grid_waits", 3, all_come(GRID), cost=2)
def grid_barrier(at):
    def write(turn):
        text = arrive_and_wait(at, GRID, "blocks", turn)
        return f"__syncthreads();\nif (tid == 0) {{\n{text}\n}}\n__syncthreads();"

    return across_barrier(at, GRID, "gid", "all", at.draft.most_in_grid, write)
