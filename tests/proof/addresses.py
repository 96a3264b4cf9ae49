"""Spells `array[index]` in roundabout ways, with terms of mixed width and sign that wrap or cancel.

Every spelling names the same element for any index below the limit, and no signed term overflows. `z` is 0,
and keeps the compiler from seeing what cancels. A pointer may leave its array on the way, as it does in real
programs, but only in global memory: there no compiler knows the array's bounds.
"""


def unsigned_bias(at, array, index, limit, roams):
    """An unsigned address less a 64-bit base, with the addresses near 0, 2^31 or 2^32."""
    near = at.between(0, 40)
    bias = at.pick([near + 1, 2**31, 2**31 - near, 2**31 - near, 3 << 30, 2**32 - limit - near])
    address, base = f"({index} + {bias}u + z)", at.pick([f"{bias}ll", f"{bias}ll", f"({bias}ll + z)"])
    forms = [f"{array}[{address} - {base}]", f"{array}[{address} - (u64){base}]"]
    if roams:
        forms += [f"({array} - {base})[{address}]", f"({array} + {address})[-{base}]"]
    return at.pick(forms)


def signed_bias(at, array, index, limit, roams):
    """An int near either end of its range, or on both sides of 0."""
    bias = at.pick([-(2**31) + 1, -at.between(1, 40), 2**31 - limit, -(2**30)])
    address = at.pick([f"(int)({index} + {bias % 2**32}u + z)", f"((int){index} + (int)z + {bias})"])
    forms = [f"{array}[{address} - ({bias}ll)]", f"{array}[{address} - ({bias} + (int)z)]"]
    if roams:
        forms.append(f"({array} - ({bias}ll))[{address}]")
    return at.pick(forms)


def narrowed(at, array, index, limit, roams):
    """Through 8 or 16 bits, whose wrapping undoes a bias."""
    if limit > 1 << 16:
        return f"{array}[(i64)(int)({index} + z)]"
    bits = 8 if limit <= 256 and at.chance(0.7) else 16
    half = 1 << bits - 1
    return at.pick([
        f"{array}[(u{bits})({index} + {at.between(1, 3) << bits}u + z)]",
        f"{array}[(i{bits})({index} - {half}u + z) + {half}]",
        f"{array}[(u{bits})((u{bits})({index} - 5) + (5 + z))]",
    ])  # fmt: skip


def cancelling(at, array, index, limit, roams):
    """Two large terms that differ by thread, and cancel."""
    term = (
        f"({at.pick(['tid', 'threadIdx.x', 'gid', 'v1'])} * {at.pick([1, 3, 1 << 24, 1 << 28, 2654435761])}u)"
    )
    small, hidden = f"(int)({term} >> 2)", f"(int)(({term} >> 2) + z)"
    forms = [
        f"{array}[({index} + {term}) - ({term} + z)]",
        f"{array}[(i64)((int){index} + {small}) - {hidden}]",
        f"{array}[(u64){index} + {term} - ({term} + z)]",
    ]
    if roams:
        forms += [
            f"({array} + {small})[(int){index} - {hidden}]",
            f"({array} + {term})[(i64){index} - ({term} + z)]",
        ]
    return at.pick(forms)


def backwards(at, array, index, limit, roams):
    return at.pick([
        f"({array} + {limit})[-(int)({limit}u - {index} + z)]",
        f"(*({array} + {limit} - ({limit}u - {index} + z)))",
        f"{array}[~(i64)(int)(~{index} + z)]",
    ])  # fmt: skip


def in_bytes(at, array, index, limit, roams):
    offset = at.pick([f"{index} * (uint)sizeof *{array}", f"(int){index} * (int)sizeof *{array}"])
    return f"(*(decltype({array} + 0))((const char *){array} + {offset}))"


SPELLINGS = {unsigned_bias: 3, signed_bias: 2, narrowed: 1.5, cancelling: 2, backwards: 1, in_bytes: 0.5}


def element(at, array, index, limit, is_global=True):
    """`index` is unsigned and below `limit`, which is the length of any array that is not global."""
    plain = f"{array}[{index}]"
    if not ("indices" in at.draft.families and at.chance(0.5)):
        return plain
    spell = at.weighted(SPELLINGS)
    text = spell(at, array, f"(uint)({index})", limit, is_global)
    return at.draft.optional(f"/* {spell.__name__} */ {text}", plain)
