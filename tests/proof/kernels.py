"""Makes CUDA programs of random kernels.

Each kernel prints a hash of all that it wrote, which no valid schedule can change. Threads write only their
own results, or add to counters. They trade through shared memory in exchanges of two barriers each, with the
writes before the first and the reads before the second, so an exchange has one outcome even under a divergent
branch. That stays true whichever statements are left out, which is how a failure is shrunk.
"""

import random

BLOCKS = [(256, 1, 1), (128, 1, 1), (64, 1, 1), (32, 1, 1), (1, 1, 1), (4, 1, 1), (33, 1, 1), (100, 1, 1),
          (16, 16, 1), (32, 8, 1), (8, 8, 1), (8, 4, 3), (4, 4, 4), (7, 5, 3), (10, 10, 1), (2, 32, 1),
          (1, 24, 1), (48, 2, 1)]  # fmt: skip
GRID, BLOCK, WARP, THREAD = range(4)  # what a value may differ by
PER_THREAD = ["threadIdx.x", "threadIdx.y", "threadIdx.z", "tid", "tid", "gid", "v0", "v1", "v2", "v3"]

PRELUDE = """#include <cstdio>
#include <cstring>
enum { INPUTS = 4096, WORDS = 12, COUNTERS = 8 };
struct Triple { unsigned a, b, c; };
typedef unsigned uint;
typedef void Kernel(const unsigned *, unsigned *, unsigned *, int, unsigned);

static void run(int seed, Kernel *kernel, dim3 grid, dim3 block)
{
    size_t words = (size_t)grid.x * grid.y * block.x * block.y * block.z * WORDS;
    unsigned *in, *out, *counters, state = seed, hash = 0;
    cudaMallocManaged(&in, 2 * INPUTS * 4), cudaMallocManaged(&out, words * 4);
    cudaMallocManaged(&counters, 4 * COUNTERS);
    for (int i = 0; i < 2 * INPUTS; i++)
        in[i] = (state = state * 1664525 + 1013904223) >> (i % 3 * 9);
    memset(out, 0, words * 4), memset(counters, 0, 4 * COUNTERS);
    kernel<<<grid, block>>>(in, out, counters, words / WORDS * 2 / 3, 3 + seed % 5);
    cudaError_t status = cudaDeviceSynchronize();
    for (size_t i = 0; i < words + COUNTERS; i++)
        hash = hash * 31 + (i < words ? out[i] : counters[i - words]);
    printf("seed %d: %s %08x\\n", seed, cudaGetErrorName(status), hash);
    cudaFree(in), cudaFree(out), cudaFree(counters);
}
"""


class Kernel:
    def __init__(self, seed, omitted=frozenset()):
        self.seed, self.omitted, self.statements = seed, omitted, 0
        self.random = random.Random(seed)
        self.grid = self.pick([(1, 1), (5, 1), (19, 1), (3, 2)])
        self.block = self.pick(BLOCKS)
        self.threads = self.block[0] * self.block[1] * self.block[2]
        self.exchanges, self.shuffles = self.chance(0.5), self.chance(0.25)
        self.diverges_at_barriers = self.chance(0.3)
        self.counts_arrivals = self.chance(0.1) and not self.diverges_at_barriers  # at a named barrier
        self.counters = []  # of the loops around, each with what it differs by
        self.budget = self.pick(3 * [2, 3, 3, 4, 4, 5, 6, 8] + [12, 24])  # of statements, roughly
        self.transposes = self.chance(0.4)
        self.text = self.definition()

    def suits_gpu(self):
        """Heddle defines a barrier under a divergent branch, but CUDA does not."""
        return not (self.exchanges and self.diverges_at_barriers and not self.shuffles)

    def pick(self, choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def leaf(self, by):
        names = [
            ("u", GRID),
            ("(unsigned)n", GRID),
            ("blockIdx.x", BLOCK),
            ("blockIdx.y", BLOCK),
            ("(tid / 32)", WARP),
        ]
        names += [(name, THREAD) for name in PER_THREAD]
        allowed = [name for name, varies in names + 2 * self.counters if varies <= by]
        return self.pick(allowed) if self.chance(0.8) else self.constant()

    def constant(self):
        return f"{self.pick([1, 2, 3, 4, 7, 8, 15, 16, 24, 31, 32, 33, 64, 100, 2**31 - 9, 2**32 - 3])}u"

    def index(self, by):
        """Stays within the input, and is often affine."""
        if by == THREAD and self.chance(0.6):
            base = self.pick(
                ["tid", "threadIdx.x", "threadIdx.y", "(tid / 4)", "(tid ^ 5)", "(255 - tid)", "(tid % 8)"]
            )
            return f"{base} * {self.pick([1, 1, 1, 2, 3, 4, 'u'])} + {self.value(BLOCK, 2)} % 512"
        return f"{self.value(by, 2)} % INPUTS"

    def value(self, by, depth=0):
        if depth > 2 or self.chance(0.25):
            return self.leaf(by)
        a, b = self.value(by, depth + 1), self.value(by, depth + 1)
        small = self.pick([1, 2, 3, 4, 5, 6])
        return self.pick([
            lambda: f"({a} {self.pick('+-*&|^+')} {b})",
            lambda: f"({a} {self.pick('+-*&|^/%')} {self.constant()})",
            lambda: f"({a} {self.pick(['<<', '>>'])} {small})",
            lambda: f"(unsigned)((int){a} {self.pick(['>>', '/', '%'])} {small})",
            lambda: f"({a} {self.pick('/%')} ({b} | 1))",
            lambda: f"(unsigned)((int){a} {self.pick('/%')} (int)({b} % 1000 + 1))",
            lambda: f"(unsigned)({self.pick(['unsigned char', 'short', 'signed char'])}){a}",
            lambda: f"(unsigned)(((long long)(int){a} * {small} + {b}) >> {self.pick([3, 30])})",
            lambda: f"{self.pick(['min', 'max'])}({a}, {b})",
            lambda: f"({self.condition(by, depth + 1)} ? {a} : {b})",
            lambda: f"in[{self.index(by)}]",
            lambda: f"(unsigned)((const {self.pick(['unsigned char', 'short'])} *)in)[{self.index(by)}]",
            lambda: f"(unsigned)((float)({a} % 999) * 0.37f + (float)({b} % 99))",
        ])()  # fmt: skip

    def condition(self, by, depth=0):
        if by == THREAD and self.chance(0.3):
            bit = 1 << self.random.randrange(7)
            return self.pick([
                "gid < n", f"tid < {self.constant()}", f"tid >= {self.leaf(BLOCK)}", "tid == 0",
                f"(tid & {bit}) == 0", f"(tid ^ {bit}) > tid",
            ])  # fmt: skip
        a = self.value(by, depth + 1)
        if self.chance(0.5):
            return f"{a} % {self.pick([2, 3, 4, 16])} {self.pick(['==', '!='])} 0"
        kind = self.pick(["", "(int)"])
        return f"{kind}{a} {self.pick(['<', '>', '<=', '>='])} {kind}{self.value(by, depth + 1)}"

    def loop(self, varies, depth):
        by, name = self.pick([GRID, BLOCK, WARP, THREAD]), f"i{depth}"
        head = f"unsigned {name} = 0, end = {self.value(by, 1)} % 5; {name} < end; {name}++"
        if self.chance(0.25):
            by, (start, step) = THREAD, self.pick([("gid", "all"), ("tid", self.threads)])
            head = f"unsigned {name} = {start}; {name} < 2 * {step} + u; {name} += {step}"
        if by == THREAD and self.chance(0.5):
            jump = f"if ({self.condition(by)}) {self.pick(['break', 'continue'])};"
        else:
            jump = ""
        self.counters.append((name, by))
        parts = [self.body(max(varies, by), depth + 1), jump, self.assignment()]
        self.counters.pop()
        self.random.shuffle(parts)
        return f"for ({head}) {{\n{' '.join(parts)}\n}}"

    def branch(self, varies, depth):
        by = self.pick([GRID, BLOCK, WARP, THREAD, THREAD])
        arms = [self.body(max(varies, by), depth + 1) for _ in range(3)]
        if self.chance(0.15):
            cases = "case 0: {{ {} }} case 2: {{ {} }} break; default: {{ {} }}".format(*arms)
            return f"switch ({self.value(by)} % 4) {{ {cases} }}"
        other = f" else {{\n{arms[1]}\n}}" if self.chance(0.4) else ""
        return f"if ({self.condition(by)}) {{\n{arms[0]}\n}}{other}"

    def variable(self):
        return f"v{self.random.randrange(4)}"

    def assignment(self):
        value = self.value(self.pick([BLOCK, THREAD, THREAD]))
        return f"{self.variable()} {self.pick(['=', '+=', '^='])} {value};"

    def access(self):
        v, value = self.variable(), self.value(THREAD)
        steps, pitch = self.pick([3, "(tid % 5)"]), self.pick(["u", 17])
        element = self.value(self.pick([BLOCK, THREAD]))
        choices = [
            f"out[{self.random.randrange(4)} * all + gid] += {value};",
            f"((Triple *)(out + 8 * all))[gid] = Triple{{v2, {value}, v1}};",
            f"((uchar4 *)(out + 11 * all))[all - 1 - gid] = make_uchar4(v0, v1, v2, {value});",
            f"{{ uint4 q = ((uint4 *)in)[({self.index(THREAD)}) % 2048]; {v} += q.x * q.y - (q.z ^ q.w); }}",
            f"{{ Triple q = ((const Triple *)in)[tid + u]; {v} += q.a * q.b - q.c; }}",
            f"for (int j = 0; j < u * {steps}; j++) {v} = {v} * 3 + in[tid * {pitch} + j];",
            f"for (int j = in[tid] % 99; j < in[tid + 1] % 128; j++) {v} += in[in[j] % INPUTS] ^ in[j + 9];",
            f"{v} += in[threadIdx.x * {pitch} + threadIdx.y + {self.leaf(BLOCK)} % 64];",
            f"local[{element} % 5] += {value}; {v} += local[{self.leaf(THREAD)} % 5];",
            f"atomicAdd(&counters[{self.value(self.pick([GRID, THREAD]))} % 4], {value});",
        ]
        if self.transposes:
            turned = "gid - tid + (threadIdx.z * blockDim.x + threadIdx.x) * blockDim.y + threadIdx.y"
            choices.append(f"out[4 * all + {turned}] = {value};")
            choices.append(f"atomicMax((int *)&counters[4 + {self.value(BLOCK)} % 4], (int){value});")
        else:
            choices.append(f"((uint4 *)(out + 4 * all))[gid] = make_uint4(v0, v1, {value}, v3);")
        return self.pick(choices)

    def exchange(self):
        value = self.value(THREAD)
        write = self.pick([f"shared[tid] += {value};", f"atomicAdd(&bins[{value} % 8], v1);"])
        source = self.pick(["tid + 1", "tid ^ 8", f"tid + {self.leaf(BLOCK)} % 64", "u", self.value(THREAD)])
        read = f"{self.variable()} += shared[({source}) % {self.threads}] + bins[u];"
        meet = "__syncthreads();"
        if self.counts_arrivals:
            meet = f'asm volatile("barrier.sync 1, {-(-self.threads // 32) * 32};" ::: "memory");'
        return f"if ({self.condition(THREAD)}) {write} {meet} {read} {meet}"

    def shuffle(self):
        v, width = self.variable(), self.pick([32, 32, 16, 8])
        if self.chance(0.1):  # of a variable that only one lane has set
            setting = f"uint one; if (tid % 32 == 3) one = {self.value(THREAD)};"
            return f"{{ {setting} {v} += __shfl_sync(~0u, one, 3); }}"
        return f"{self.variable()} += " + self.pick([
            f"__shfl_sync(~0u, {v}, {self.value(self.pick([GRID, THREAD]))} % 32, {width});",
            f"__shfl_{self.pick(['up', 'down', 'xor'])}_sync(~0u, {v}, {self.value(GRID, 2)} % 32, {width});",
            f"__ballot_sync(~0u, {self.condition(THREAD)});",
        ])  # fmt: skip

    def statement(self, varies, depth):
        self.budget -= 1
        number, self.statements = self.statements, self.statements + 1
        choices = [self.assignment, self.assignment, self.access, self.access]
        if depth < 3 and self.budget > 0:
            choices += [lambda: self.branch(varies, depth), lambda: self.loop(varies, depth)] * 2
        if self.exchanges and not self.shuffles and (varies <= BLOCK or self.diverges_at_barriers):
            choices += [self.exchange] * 2
        if self.shuffles and varies <= WARP and self.threads % 32 == 0:
            choices += [self.shuffle] * 2
        if not self.shuffles and not self.counts_arrivals and self.chance(0.3):
            choices.append(
                lambda: f"if ({self.condition(THREAD)}) {{ {self.pick(['', 'out[gid] += v0;'])} return; }}"
            )
        text = self.pick(choices)()
        return "" if number in self.omitted else text

    def body(self, varies, depth):
        return "\n".join(self.statement(varies, depth) for _ in range(self.random.randrange(1, 3)))

    def definition(self):
        statements = []
        while self.budget > 0:
            statements.append(self.statement(GRID, 0))
        body = "\n".join(filter(None, statements))
        clear = "shared[tid] = gid; for (int i = tid; i < 8; i += size) bins[i] = 0; __syncthreads();"
        return f"""__global__ void kernel{self.seed}(const uint *in, uint *out, uint *counters, int n, uint u)
{{
__shared__ unsigned shared[{self.threads}], bins[8];
unsigned size = blockDim.x * blockDim.y * blockDim.z, all = size * gridDim.x * gridDim.y;
unsigned tid = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
unsigned gid = (blockIdx.y * gridDim.x + blockIdx.x) * size + tid;
unsigned v0 = gid, v1 = u, v2 = in[tid], v3 = 1, local[5] = {{0}};
{clear if self.exchanges else ""}
{body}
out[gid] += v0 + 3 * v1 + 5 * v2 + 7 * v3;
}}
"""


def program(kernels):
    launches = [f"    run({k.seed}, kernel{k.seed}, dim3{k.grid}, dim3{k.block});" for k in kernels]
    return "\n".join([PRELUDE, *(k.text for k in kernels), "int main()\n{", *launches, "}\n"])
