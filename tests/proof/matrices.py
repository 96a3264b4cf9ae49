"""Products on the tensor cores, whose sums and factors may stay in the warp's memory from one to the next."""

from draft import WARP, Declaration, statement
from values import value, variable

LINE_BYTES = 16


def lines_for(draft):
    """A line of shared memory for each thread, or None."""
    if not draft.take_shared(LINE_BYTES * draft.most_threads):
        return None
    name = draft.name("lines")
    draft.declarations[name] = Declaration(f"SHARED(Line, {name}, {draft.most_threads});")
    return name


def has_whole_warps(at):
    return at.varies <= WARP and at.complete and at.draft.blocks_divide_by(32) and at.repeats < 40


@statement("warps", 2, has_whole_warps, cost=2)
def products(at):
    lines, turn = lines_for(at.draft), at.draft.name("i")
    write = f"__syncwarp(); fill_line({lines} + tid, {{}}); __syncwarp();" if lines else ""

    def sums():
        return at.pick(["p", "q"])

    def factor():
        return at.pick([f"f.words[{at.between(0, 3)}]"] * 3 + [f"digits({value(at, depth=2)})"])

    def piece(depth):
        line = f"{lines} + (tid ^ {at.between(0, 31)})"
        plain = [
            lambda: f"{sums()} = mma({sums()}, {factor()}, {factor()}, {factor()});",
            lambda: (
                "p = mma(p, f.words[0], f.words[1], f.words[2]); "
                "q = mma(q, f.words[0], f.words[1], f.words[3]);"
            ),
            lambda: f"f = load_tiles<{at.between(0, 1)}>({line});" if lines else "",
        ] * 3 + [
            lambda: write.format(value(at, depth=2)),
            lambda: "{ Sums r = p; p = q; q = r; }",
            lambda: f"{sums()}.at[{at.between(0, 3)}] = {at.between(0, 2)};",
            lambda: f"{variable(at)} += (uint){sums()}.at[{at.between(0, 3)}];",
        ]
        bound = f"{value(at, WARP, 2)} % 4"
        heads = [f"if ({bound})", *[f"for (uint {turn} = {bound}; {turn} > 0; {turn}--)"] * 2]
        return (
            f"{at.pick(heads)} {{\n{run(depth + 1)}\n}}" if depth < 2 and at.chance(0.3) else at.pick(plain)()
        )

    def run(depth):
        return "\n".join(piece(depth) for _ in range(at.between(2, 4)))

    start = (
        f"Sums p = {{}}, q = {{}}; Line f; fill_line(&f, {value(at)});\n{write.format(value(at, depth=2))}"
    )
    return f"{{\n{start}\n{run(0)}\n{variable(at)} += weigh({sums()});\n}}"
