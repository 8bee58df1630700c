"""The body of a C or C++ loop while it is composed: which variables have a role in it, and expressions over them.

Expressions have type `unsigned` and no side effect, so any of them is defined for any values.
"""
from collections.abc import Sequence
from dataclasses import dataclass, field

from c_kernel import ANY, REAL, SIGNED, Kernel, Variable
from program import LENGTH, Dice, indent


@dataclass
class Body:
    kernel: Kernel
    index: str  # an int from 0 to 71 that differs between iterations
    taken: list[Variable] = field(default_factory=list)  # each has one role, unless a hazard gives it another
    inputs: list[Variable] = field(default_factory=list)
    written: list[Variable] = field(default_factory=list)  # scalars that a hazard may use again
    values: list[str] = field(default_factory=list)  # what this iteration has computed so far
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    hazards: list[str] = field(default_factory=list)
    may_continue: bool = True

    @property
    def dice(self) -> Dice:
        return self.kernel.dice

    def take(self, types: Sequence[str] = ANY, length: int = 0) -> Variable:
        """A variable that has no role in this loop yet. Earlier loops may have used it."""
        free = [v for v in self.kernel.pool if v not in self.taken and v.length == length and v.type in types]
        if free and self.dice.chance(0.75):
            variable = self.dice.choice(free)
        elif length:
            variable = self.kernel.new_array(self.dice.choice(types), length)
        else:
            variable = self.kernel.new_scalar(self.dice.choice(types))
        self.taken.append(variable)
        if variable.thread_local:
            self.hazards.append("thread-local")
        return variable

    def take_written(self, types: Sequence[str] = ANY) -> Variable:
        self.written.append(self.take(types))
        return self.written[-1]

    def input(self, length: int) -> Variable:
        known = [v for v in self.inputs if v.length == length]
        if known and self.dice.chance(0.85):
            return self.dice.choice(known)
        self.inputs.append(self.take(ANY, length))
        return self.inputs[-1]

    def spell(self, variable: Variable, subscript: str = "") -> str:
        return self.dice.choice(variable.spellings).replace("@", subscript)

    def read(self, variable: Variable, subscript: str = "") -> str:
        text, type_ = self.spell(variable, subscript), variable.type
        if variable.linkage != "none" and self.dice.chance(0.15):
            place = variable.spellings[0].replace("@", "i")
            callee = self.kernel.function(type_, "int i", f"return {place};", variable.linkage)
            text = f"{callee}({subscript or 0})"
        elif self.dice.chance(0.04):
            callee = self.kernel.function(type_, f"const {type_} *p", "return *p;", "none")
            text = f"{callee}(&{text})"
        if type_ in REAL:
            return f"whole({text})"
        return text if type_ == "unsigned" else f"(unsigned){text}"

    def update(self, variable: Variable, statement: str, value: str, subscript: str = "") -> list[str]:
        """`statement` has `$` for the variable and `#` for the value. It may land in a callee or a macro."""
        kernel, type_, place = self.kernel, variable.type, self.spell(variable, subscript)

        def instance(target: str, operand: str) -> str:
            return statement.replace("$", target).replace("#", operand)

        def callee(parameter: str, target: str, linkage: str = "none") -> str:
            return kernel.function("void", f"{parameter}, {type_} x1", instance(target, "x1"), linkage)

        way = self.dice.weighted([(20, "plain"), (1.5, "pointer"), (1, "macro"), (2 * kernel.cxx, "reference"),
                                  (5 * (variable.linkage != "none"), "global")])
        if way == "pointer":
            return [f"{callee(f'{type_} *p', '(*p)')}(&{place}, {value});"]
        if way == "reference":
            return [f"{callee(f'{type_} &r', 'r')}({place}, {value});"]
        if way == "macro":
            return [f"{kernel.macro('(to, x)', 'do { ' + instance('to', '(x)') + ' } while (0)')}({place}, {value});"]
        if way == "global":
            name = callee("int i", variable.spellings[0].replace("@", "i"), variable.linkage)
            if self.dice.chance(0.15) and not kernel.cxx:
                pointer = kernel.local_name("callback")
                kernel.locals.append(f"void (*{pointer})(int, {type_}) = {name};")
                name = pointer
            return [f"{name}({subscript or 0}, {value});"]
        return [instance(place, value)]

    def assign(self, variable: Variable, subscript: str = "", value: str = "") -> list[str]:
        return self.update(variable, "$ = #;", self.value(variable.type, value), subscript)

    def own_subscript(self) -> str:
        """One that no other iteration has."""
        i = self.index
        return self.dice.weighted([(10, i), (2, f"{i} + 3"), (1, f"2 * {i} + 1"), (1, f"100 - {i}"), (1, f"{i} + n"),
                                   (1.5, f"order[{i}]"), (0.5, f"{i} * (m + 1)"), (0.3, f"{i} ^ 1")])

    def leaf(self) -> str:
        way = self.dice.weighted([(5, "element"), (2, "index"), (1, "scalar"), (6 * bool(self.values), "value")])
        if way == "element":
            return self.read(self.input(LENGTH), self.own_subscript())
        if way == "scalar":
            return f"({self.read(self.input(0))} + {self.index})"
        return self.dice.choice(self.values) if way == "value" else f"({self.index} * 2654435761u >> 7)"

    def expression(self) -> str:
        way = self.dice.weighted([(5, "leaf"), (4, "binary"), (1, "call")])
        if way == "call":
            text = self.dice.pick(
                "return x1 * 40503u >> 3;", "for (int i = 0; i < 3; i++) x1 = x1 * 5 + (x1 >> 3); return x1;",
                "unsigned a1[4] = { x1, x1 >> 1, 7, x1 * 3 }; a1[x1 % 4] += 2; return a1[x1 / 4 % 4];",
                "unsigned *p = (unsigned *)__builtin_malloc(8); p[x1 % 2] = x1; x1 += p[x1 % 2]; "
                "__builtin_free(p); return x1;",
                "static const unsigned table[4] = { 3, 1, 4, 1 }; return x1 + table[x1 % 4];")
            return f"{self.kernel.function('unsigned', 'unsigned x1', text, 'none')}({self.leaf()})"
        return self.leaf() if way == "leaf" else f"({self.leaf()} {self.dice.choice('+-*^')} {self.leaf()})"

    def value(self, type_: str, expression: str = "") -> str:
        expression = expression or self.expression()
        if type_ in REAL:
            return f"({expression} % 1000 * 0.37{'f' * (type_ == 'float')})"
        if type_ in SIGNED:
            return f"((int)({expression} % 1000) - 300)"
        return expression if type_ == "unsigned" else f"({type_}){expression}"

    def condition(self) -> str:
        """True in some iterations of most runs."""
        i = self.index
        if self.dice.chance(0.5):
            return self.dice.pick(f"{i} % 3 == 1", f"{i} % 4 != 3", f"{i} < 11")
        return f"{self.leaf()} % 7 < 3"

    def rare_condition(self) -> str:
        """Never true in the traced run."""
        return self.dice.pick("rare", f"rare && {self.index} % 3 == 0", f"{self.index} > 44")

    def output(self, expression: str = "") -> list[str]:
        """Stores a value where only this iteration does, so that it shows."""
        return self.assign(self.take(ANY, LENGTH), self.own_subscript(), expression)


def block(head: str, lines: list[str]) -> list[str]:
    return [f"{head} {{".strip(), *indent(lines), "}"]
