"""Register tiles: more sums than a processor has registers, whose steps may be reordered."""

from barriers import whole_block
from draft import BLOCK, THREAD, statement
from values import index, value, variable


@statement("bundles", 3, lambda at: at.repeats < 10, cost=2)
def register_tile(at):
    rows, columns = at.pick([(4, 4), (2, 8), (4, 8), (8, 4), (5, 7), (8, 8)])
    each_row, each_column = f"for (int i = 0; i < {rows}; i++)", f"for (int j = 0; j < {columns}; j++)"
    meets = whole_block(at) and at.complete and at.chance(0.6)

    def cell():
        return f"sum[{at.between(0, rows - 1)}][{at.between(0, columns - 1)}]"

    def factor(by, counter):
        return f"(float)(in[({index(at, by)}) % 4096 + (turn * 4 + k) * 8 + {counter}] % 8)"

    def twist():
        one, other = cell(), cell()
        return at.pick([
            f"{one} += (float)((uint){other} % 4) * y[0];",
            f"{{ float old = {one}; {one} = {other}; {other} = old; }}",
            f"{variable(at)} += (uint){one};",
            f"out[gid] += (uint){one};",
            f"{one} = x[0];",
        ]) * at.chance(0.4)  # fmt: skip

    at.note(*["kept_tile"] * meets)
    steps = at.pick([2, 4, 8, "(int)(u % 5)", "(int)(tid % 3)"])
    after = at.pick(["", f"{{ float old = {cell()}; {cell()} = {cell()}; {cell()} = old; }}"])
    return f"""{{
        float sum[{rows}][{columns}], x[{rows}], y[{columns}];
        uint start = {value(at, depth=2)};
        {each_row} {each_column} sum[i][j] = (start + i * j) % 8;
        for (int turn = 0; turn < (int)({value(at, BLOCK if meets else THREAD, 2)} % 4); turn++) {{
        {"__syncthreads();" * meets}
        for (int k = 0; k < {steps}; k++) {{
        {each_row} x[i] = {factor(at.pick([BLOCK, THREAD]), "i")};
        {each_column} y[j] = {factor(THREAD, "j")};
        {twist()}
        {each_row} {each_column} sum[i][j] += x[i] * y[j];
        {twist()}
        }}
        {after}
        }}
        {each_row} {each_column} start = start * 3 + (uint)sum[i][j];
        {variable(at)} += start;
        }}"""
