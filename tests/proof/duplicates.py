"""Turns a kernel for flat blocks into one that ignores y or z, and is launched with several threads that way.

They race, but in lock step they leave what one of them would, and that is the result that Heddle promises.
"""

import re

MOST_THREADS = 1024
COUNTS_THREADS = re.compile(
    r"\b(atomic|volatile|peek|poke|load_acquire|store_release|NAMED_BARRIER|__sync(warp|threads_)|__\w+_sync"
    r"|__activemask|__nanosleep)"
)


def duplicate_threads(draft, text):
    copies = {axis: draft.pick([1, 2, 3, 8]) for axis in "yz"}
    is_wanted = draft.optional(draft.chance(0.4), False)
    for side, axis in enumerate("yz", 1):
        if any(launch.block[side] > 1 for launch in draft.launches):
            copies[axis] = 1
    threads = draft.most_threads * copies["y"] * copies["z"]
    if not is_wanted or COUNTS_THREADS.search(text) or not draft.most_threads < threads <= MOST_THREADS:
        return text
    for axis in (axis for axis, count in copies.items() if count > 1):
        text = text.replace(f"threadIdx.{axis}", "0u").replace(f"blockDim.{axis}", "1u")
    text = text.replace("LAUNCH(kernel, l,", f"LAUNCH(kernel, duplicated(l, {copies['y']}, {copies['z']}),")
    return f"/* duplicated heddle_only */\n{text}"
