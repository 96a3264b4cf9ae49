"""The ways by which a kernel's pointers and numbers reach it. Its statements see only their names."""

from dataclasses import dataclass, field

TYPES = {"in": "const uint *", "out": "uint *", "a": "uint *", "b": "uint *", "tally": "uint *",
         "scratch": "uint *", "far": "u8 *", "n": "int ", "u": "uint ", "z": "uint ",
         "step": "i64 ", "leap": "i64 "}  # fmt: skip
WAYS = {"member": 6, "nested": 2, "listed": 2, "loaded": 2, "reference": 1.2, "integer": 0.5}


@dataclass
class Signature:
    """The text of a kernel's interface, on both sides of the launch."""

    types: list = field(default_factory=list)
    parameters: dict = field(default_factory=dict)  # and the argument for each
    unpacking: list = field(default_factory=list)
    packing: list = field(default_factory=list)
    features: list = field(default_factory=list)


class Parameters:
    def __init__(self, draft):
        self.pack = draft.pick([0, 1, 2, 4, 4])
        self.padding = draft.pick(["int", "int", "i16", "u8"])
        self.table = draft.pick(["const Table *", "const Table *", "Table *", "const Table &", "Table &"])
        self.hides_position = draft.chance(0.5)  # in the list of pointers
        self.ways, self.biases = {}, {}
        is_varied = "parameters" in draft.families
        biases = is_varied and draft.chance(0.3)
        ways = [draft.weighted(WAYS) for _ in range(draft.pick([1, 1, 2]))]  # few, as some forfeit a fact
        for name in draft.random.sample(list(TYPES), len(TYPES)):
            way = draft.pick(ways) if is_varied and draft.chance(0.5) else "plain"
            if name == "in" and way == "plain" and draft.chance(0.2):
                way = "restrict"
            if way in ("listed", "integer") and TYPES[name] != "uint *":
                way = "member"
            bias = draft.pick([1, 1, 2, 5, -1, -3, 1 << 24]) if biases and draft.chance(0.4) else 0
            self.ways[name] = draft.optional(way, "plain")
            self.biases[name] = draft.optional(bias, 0) if "*" in TYPES[name] and way != "reference" else 0

    def signature(self, names):
        s, members = Signature(), {"member": [], "nested": [], "listed": [], "loaded": []}
        for name, way in self.ways.items():
            if name in names:
                self.add(s, name, way, members)
        if members["member"] or members["nested"] or members["listed"]:
            self.add_struct(s, members)
        if members["loaded"]:
            s.types.append(f"struct Table {{ {' '.join(members['loaded'])} }};")
            s.packing.insert(0, "Table *table = (Table *)l.table;")
            s.parameters[f"{self.table}table"] = "*table" if "&" in self.table else "table"
            s.features += ["reference"] * ("&" in self.table)
        return s

    def add(self, s, name, way, members):
        """A biased pointer is passed off its array, as for one that counts from 1, or from far away."""
        kind, bias = TYPES[name], self.biases[name]
        given = (f"l.{name}" if "*" in kind else f"l.numbers->{name}") + (f" - {bias}" if bias else "")
        s.features += [way] * (way != "plain") + ["biased_pointer"] * bool(bias)
        received = f"{name}_passed"
        if way in ("plain", "restrict"):
            qualifier = "__restrict__ " if way == "restrict" else ""
            s.parameters[f"{kind}{qualifier}{received if bias else name}"] = given
            if not bias:
                return
        elif way == "reference" and "*" in kind:
            s.parameters[f"{kind[:-1]}&{received}"], received = f"*{given}", f"&{received}"
        elif way == "reference":
            s.parameters[f"const {kind}&{received}"] = given
        elif way == "integer":
            s.parameters[f"u64 {received}"], received = f"(u64)({given})", f"({kind}){received}"
        else:
            position = len(members[way])
            members[way].append(f"{kind}{name}_;")
            received = place = {
                "member": f"view.{name}_",
                "nested": f"view.inner.{name}_",
                "listed": f"view.list[{position}]",
                "loaded": f"table->{name}_",
            }[way]
            s.packing.append(f"{place} = {given};")
            if way == "listed" and self.hides_position:
                received = f"view.list[{position} + view.zero]"
            if way == "loaded" and "&" in self.table:
                received = f"table.{name}_"
        s.unpacking.append(f"{kind}{name} = {received}{f' + {bias}' if bias else ''};")

    def add_struct(self, s, members):
        fields = [f"{self.padding} zero;", *members["member"]]
        if members["nested"]:
            fields.append(f"struct {{ {self.padding} gap; {' '.join(members['nested'])} }} inner;")
        if members["listed"]:
            fields.append(f"uint *list[{len(members['listed'])}];")
        text = f"struct View {{ {' '.join(fields)} }};"
        s.types.append(f"#pragma pack(push, {self.pack})\n{text}\n#pragma pack(pop)" if self.pack else text)
        s.features += ["packed"] * bool(self.pack)
        s.packing.insert(0, "View view = {};")
        s.parameters["View view"] = "view"
