"""The parts that all waits are made of: ways to read a word that others write, to loop, and to fence."""

from draft import BLOCK


def poll(at):
    """A format that reads the word at an address, and leaves it as it is."""
    if at.chance(0.5):
        at.note("by_volatile")
        return "peek({})"
    at.note("by_atomic")
    return at.pick([
        "atomicAdd({}, 0u)", "atomicAdd({}, z)", "atomicOr({}, 0u)", "atomicMax({}, z)",
        "atomicCAS({}, z, z)", "load_acquire({})",
    ])  # fmt: skip


def fence(at, scope):
    return "__threadfence_block();" if scope == BLOCK and at.chance(0.7) else "__threadfence();"


def pause(at):
    if at.chance(0.85):
        return ""
    at.note("sleeping")
    return f"__nanosleep({at.pick([0, 1, 20, 'u'])});"


def spin(at, done):
    """Loops until the condition holds."""
    rest = pause(at)
    return at.pick([
        f"while (!({done})) {{ {rest} }}",
        f"for (;;) {{ if ({done}) break; {rest} }}",
        f"for (bool done = false; !done;) {{ {rest} done = {done}; }}",
    ])  # fmt: skip
