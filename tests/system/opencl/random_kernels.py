"""Seeded random kernels with no undefined behaviour, for tracees/runner.c."""
import random

LIMIT = 1500  # no expression's magnitude exceeds it
MIDDLE = 2048  # added to every index
PRELUDE = """
typedef struct { int x; short y; char z[6]; } item;
__constant int table[8] = {3, -1, 4, 1, -5, 9, 2, 6};
int pick(int v, int w) { if (v > w) return v - w; return w / 2; }
void put(__global int *p, int i) { if (i % 3 == 1) return; p[i] = 1; }
"""


class Kernel:
    """An expression is a pair of its text and a bound on its magnitude."""

    def __init__(self, name, seed):
        self.name = name
        self.random = r = random.Random(seed)
        self.dimensions = r.choice([1, 1, 1, 2, 2, 3])
        most = [[1, 2, 4, 5, 8, 16], [1, 2, 3, 4], [1, 2]][self.dimensions - 1]
        used = [d < self.dimensions for d in range(3)]
        self.local = [r.choice(most) if u else 1 for u in used]
        self.groups = [r.randint(1, 6 // self.dimensions) if u else 1 for u in used]
        self.offset = [r.choice([0, 0, 3]) if u else 0 for u in used]
        self.n, self.m = r.randint(1, 12), r.randint(-5, 20)
        self.aliased = r.random() < 0.15
        self.oddness = r.choice([0, 0, 0.1, 0.3])
        self.dataness = r.choice([0, 0, 0, 0.1])
        self.variables = [("n", 12), ("m", 20)]
        self.names = 0
        declarations = "".join(f"int v{i} = {self.within(self.expression(2), 100)[0]};\n" for i in range(2))
        self.variables += [("v0", 100), ("v1", 100)]
        body = self.block(0, False) if r.random() < 0.8 else self.owned_writes()
        self.source = (f"__kernel void {name}(__global int *a, __global int *b, __global const int *data, "
                       f"int n, int m) {{\nint sum = 0;\n{declarations}{body}}}\n")

    def launch(self):
        sizes = [g * size for g, size in zip(self.groups, self.local)]
        numbers = [self.dimensions, *self.offset, *sizes, *self.local, self.n, self.m, int(self.aliased)]
        return " ".join(map(str, [self.name, *numbers])) + "\n"

    def leaf(self):
        r = self.random
        # Oclgrind gives a size of 0 in a fourth dimension, where the standard says 1.
        d = min(r.randrange(self.dimensions + (r.random() < 0.05)), 2)
        size, groups = self.local[d], self.groups[d]
        if r.random() < self.dataness:
            return f"data[{self.leaf()[0]} & 255]", 15
        ids = [("global_id", size * groups + 3)] * 4 + [("local_id", size), ("group_id", groups)] * 2 + [
            ("local_size", size), ("global_size", size * groups), ("num_groups", groups), ("global_offset", 3)]
        function, bound = r.choice(ids)
        constant = r.randint(-3, 9)
        return r.choice([(f"(int)get_{function}({d})", bound)] * 4 + [r.choice(self.variables)] * 2
                        + [self.variables[-1]] * 2 + [(f"({constant})", abs(constant))])

    def within(self, expression, most):
        text, bound = expression
        if bound <= most:
            return expression
        mask = (1 << most.bit_length() - 1) - 1
        return self.random.choice([f"({text} % {most})", f"({text} & {mask})", f"clamp({text}, -{most}, {most})"]), most

    def affine(self, x, p, y, q, depth):
        c, shift = self.random.choice([2, 3, 4, 5, 7, 8, 16, 33]), self.random.randint(1, 3)
        return self.random.choice([
            (f"({x} + {y})", p + q), (f"({x} + {y})", p + q), (f"({x} - {y})", p + q), (f"(-{x})", p),
            (f"({x} * {c} + {y})", p * c + q), (f"({x} * n + {y})", p * 12 + q), (f"({x} / {c})", p),
            (f"({x} % {c})", c), (f"({x} / -{c})", p), (f"({x} >> {shift})", p), (f"({x} & {c})", c),
            (f"({x} ^ {c})", 2 * (p + c)), (f"({x} | {c})", 2 * (p + c)), (f"({x} & ~{c})", 2 * (p + c)),
            (f"min({x}, {y})", max(p, q)), (f"max({x}, {y})", max(p, q)), (f"(int)abs({x})", p),
            (f"({self.condition(depth - 1)} ? {x} : {y})", max(p, q)), (f"pick({x}, {y})", p + q),
            (f"(int)(uchar)({x})", 255), (f"(int)(char)({x} * {c})", 128), (f"(int)((uint){x} % {c}u)", c),
            (f"(int)((ulong){x} % {c}ul)", c), (f"mad24({x}, {c}, {y})", p * c + q), (f"hadd({x}, {y})", p + q),
            (f"((int2)({x}, {y}) * {c} + 1).yx.s1", p * c + 1), (f"(int)convert_uchar_sat({x})", 255),
            (f"(int)(sub_sat((uint){x}, {c}u) % 64)", 64), (f"(int)((uint){x} >> 26)", 64)])

    def odd(self, x, p, y, q):
        return self.random.choice([
            (f"({x} * {y})", p * q), (f"({x} / ({y} | 1))", p), (f"({x} % ({y} | 1))", p),
            (f"({x} ^ {y})", 2 * (p + q)), (f"({x} & {y})", 2 * (p + q)), (f"({x} | {y})", 2 * (p + q)),
            (f"(1 << ({y} & 3))", 8), (f"({x} >> ({y} & 3))", p), (f"popcount({x})", 32), (f"clz({x})", 32),
            (f"(int)((uint){x} * 2654435761u >> 24)", 255), (f"table[{x} & 7]", 9),
            (f"(int)({x} * 0.75f + {y})", p + q), (f"(int)floor({x} / 4.0f)", p), (f"(int)({x} / 3.0f)", p),
            (f"(int)(rotate((uint){x}, (uint){y}) % 61)", 61), (f"mul_hi({x}, 1 << 30)", p),
            (f"select({x}, {y}, {y} & 1)", p + q), (f"bitselect({x}, {y}, 5)", 2 * (p + q) + 8),
            (f"(int)abs_diff({x}, {y})", p + q), (f"(int)as_short2({x}).x", p),
            (f"(int)(mad_sat((short){x}, (short){y}, (short)9) / 64)", 512)])

    def expression(self, depth):
        if depth <= 0 or self.random.random() < 0.25:
            return self.leaf()
        operands = (*self.expression(depth - 1), *self.expression(depth - 1))
        is_odd = self.random.random() < self.oddness
        return self.within(self.odd(*operands) if is_odd else self.affine(*operands, depth), LIMIT)

    def condition(self, depth):
        r = self.random
        cast = r.choice(["", "", "", "", "(uint)", "(size_t)"])
        test = f"({cast}{self.expression(depth)[0]} {r.choice('< < <= > >= == !='.split())} {cast}{self.leaf()[0]})"
        if depth > 0 and r.random() < 0.3:
            return f"({test} {r.choice(['&&', '||', '^'])} {r.choice(['', '!'])}{self.condition(depth - 1)})"
        return test

    def access(self):
        r = self.random
        p, i = r.choice("aab"), f"{MIDDLE} + {self.expression(r.randint(1, 2))[0]}"
        return r.choice([f"{p}[{i}] = sum;", f"sum ^= {p}[{i}];"] * 5 + [
            f"{p}[{i}] ^= 1;", f"atomic_inc({p} + ({i}));", f"put({p}, {i});", f"sum ^= vload4({i}, {p}).y;",
            f"vstore3((int3)sum, {i}, {p});", f"((__global item *){p})[{i}].y = 1;",
            f"{{ item copy = ((__global item *){p})[{i}]; sum ^= copy.x; }}", f"((__global char *){p})[{i}] = 1;",
            f"({self.condition(0)} ? a : b + 1)[{i}] = 1;", f"atomic_cmpxchg({p} + ({i}), 0, 1);",
            f"((__global int2 *){p})[{i}] = (int2)1;"]) + "\n"

    def loop(self, depth):
        r = self.random
        self.names += 1
        i, step = f"i{self.names}", r.choice([1, 1, 2, 3])
        low, high = (self.within(self.expression(1), most)[0] for most in (12, 16))
        head, tail = r.choice([
            (f"for (int {i} = {low}; {i} < {high}; {i} += {step}) {{", "}"),
            (f"for (int {i} = 0; {i} < n; {i}++) {{", "}"),
            (f"for (int {i} = {high}; {i} >= {low}; {i} -= {step}) {{", "}"),
            (f"for (int {i} = get_local_id(0); {i} < 2 * n; {i} += get_local_size(0)) {{", "}"),
            (f"for (int {i} = 0, end = {high} & 7; {i} != end; {i}++) {{", "}"),
            (f"for (int {i} = 1; {i} <= {high}; {i} *= 2) {{", "}"),
            (f"for (int {i} = {high}; {i} > 0; {i} >>= 1) {{", "}"),
            (f"for (int {i} = 0; {i} < 9 && {i} <= {high}; {i} += 1 + ({low} & 1)) {{", "}"),
            (f"for (uchar u{i} = 253; u{i} != 2; u{i}++) {{ int {i} = u{i} % 32;", "}"),
            (f"for (__global int *p{i} = a; p{i} < a + n; p{i} += {step}) {{ int {i} = p{i} - a; sum ^= *p{i};", "}"),
            (f"{{ int {i} = {low}; do {{", f"}} while (++{i} < {high}); v0 = {i}; }}"),
            (f"{{ int {i} = {low}; for (; {i} < {high}; {i} += {step}) {{", f"}} v1 = {i}; }}")])
        self.variables.append((i, 32))
        body = self.block(depth + 1, True)
        self.variables.pop()
        return f"{head}\n{body}{tail}\n"

    def statement(self, depth, in_loop):
        r = self.random
        kind = r.random() if depth < 3 else 1
        if kind < 0.17:
            return self.loop(depth)
        if kind < 0.35:
            otherwise = f" else {{\n{self.block(depth + 1, in_loop)}}}" if r.random() < 0.4 else ""
            return f"if {self.condition(1)} {{\n{self.block(depth + 1, in_loop)}}}{otherwise}\n"
        if kind < 0.45:
            return f"if {self.condition(1)} {r.choice(['return'] + ['break', 'break', 'continue'] * in_loop)};\n"
        if kind < 0.53:
            return f"v{r.randrange(2)} = {self.within(self.expression(2), 100)[0]};\n"
        if kind < 0.56:
            return (f"switch ({self.expression(1)[0]}) {{\ncase 0: {self.access()}case 2: {self.access()}break;\n"
                    f"default: {self.access()}}}\n")
        return self.access()

    def block(self, depth, in_loop):
        count = self.random.randint(1, 2 if depth else 4)
        return "".join(self.statement(depth, in_loop) for _ in range(count)) + self.access() * (depth < 2)

    def owned_writes(self):
        """Groups that are independent, or just fail to be."""
        r = self.random
        sizes = [g * size + r.choice([0, 0, 0, 1, -1]) for g, size in zip(self.groups, self.local)]
        own = f"(get_global_id(2) * {sizes[1]} + get_global_id(1)) * {sizes[0]} + get_global_id(0)"
        width = r.randint(1, 4)
        return (f"int own = {own};\nif {self.condition(1)}\nfor (int k = 0; k < {r.randint(1, 3)}; k++)\n"
                f"a[{MIDDLE} + (own ^ {r.choice([0, 0, 1, 5])}) * {width} + k] = "
                f"{r.choice('ab')}[{MIDDLE} + own * {width} + {r.randint(-1, 2)}];\n")
