"""The body of a Fortran loop while it is composed. Expressions are integers from 0 to 999, with no side effect."""
from collections.abc import Sequence
from dataclasses import dataclass, field

from fortran_kernel import ANY, REAL, Kernel, Variable
from program import LENGTH, Dice, indent


@dataclass
class Body:
    kernel: Kernel
    index: str  # from 0 to 71
    taken: list[Variable] = field(default_factory=list)
    inputs: list[Variable] = field(default_factory=list)
    written: list[Variable] = field(default_factory=list)
    values: list[str] = field(default_factory=list)
    before: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    hazards: list[str] = field(default_factory=list)

    @property
    def dice(self) -> Dice:
        return self.kernel.dice

    def take(self, types: Sequence[str] = ANY, length: int = 0) -> Variable:
        free = [v for v in self.kernel.pool if v not in self.taken and v.length == length and v.type in types]
        reuses = free and self.dice.chance(0.75)
        self.taken.append(
            self.dice.choice(free) if reuses else self.kernel.new_variable(self.dice.choice(types), length))
        return self.taken[-1]

    def take_written(self, types: Sequence[str] = ANY) -> Variable:
        self.written.append(self.take(types))
        return self.written[-1]

    def input(self, length: int) -> Variable:
        known = [v for v in self.inputs if v.length == length]
        if known and self.dice.chance(0.85):
            return self.dice.choice(known)
        self.inputs.append(self.take(ANY, length))
        return self.inputs[-1]

    def read(self, variable: Variable, subscript: str = "") -> str:
        text = variable.text.replace("@", subscript)
        return f"int(min(abs({text}), 999.))" if variable.type in REAL else f"int(modulo({text} + 0_8, 997_8))"

    def update(self, variable: Variable, statement: str, value: str, subscript: str = "") -> list[str]:
        """`statement` has `$` for the variable and `#` for the value. It may land in a callee."""
        place, type_, kernel = variable.text.replace("@", subscript), variable.type, self.kernel
        way = self.dice.weighted([(16, "plain"), (2, "dummy"), (1, "host"),
                                  (5 * (variable.access is not None), "global")])
        if way == "plain":
            return [statement.replace("$", place).replace("#", value)]
        statement = statement.replace("#", "v")
        if way == "dummy":
            return [
                f"call {kernel.subroutine('x, v', [f'{type_} :: x, v', statement.replace('$', 'x')])}({place}, {value})"
            ]
        text, access = (variable.text, []) if way == "host" else (variable.far_text, variable.access or [])
        lines = [*access, "integer :: i", f"{type_} :: v", statement.replace("$", text.replace("@", "i"))]
        return [f"call {kernel.subroutine('i, v', lines, way == 'host')}(({subscript or 0}), {value})"]

    def assign(self, variable: Variable, subscript: str = "", expression: str = "") -> list[str]:
        return self.update(variable, "$ = #", self.value(variable.type, expression), subscript)

    def own_subscript(self) -> str:
        i = self.index
        return self.dice.weighted([(10, i), (2, f"{i} + 3"), (1, f"2 * {i} + 1"), (1, f"100 - {i}"), (1, f"{i} + n"),
                                   (1.5, f"order({i})")])

    def leaf(self) -> str:
        way = self.dice.weighted([(5, "element"), (2, "index"), (1, "scalar"), (6 * bool(self.values), "value")])
        if way == "element":
            return self.read(self.input(LENGTH), self.own_subscript())
        if way == "scalar":
            return f"mod({self.read(self.input(0))} + {self.index}, 1000)"
        return self.dice.choice(self.values) if way == "value" else f"mod({self.index} * 7919, 1000)"

    def expression(self) -> str:
        return self.leaf() if self.dice.chance(
            0.6) else f"modulo({self.leaf()} {self.dice.choice('+-*')} {self.leaf()}, 1000)"

    def value(self, type_: str, expression: str = "") -> str:
        factor = {"integer": "- 300", "integer(8)": "- 300_8", "real": "* 0.37", "real(8)": "* 0.37d0"}[type_]
        return f"(({expression or self.expression()}) {factor})"

    def condition(self) -> str:
        i = self.index
        return self.dice.pick(f"mod({i}, 3) == 1", f"{i} < 11", f"mod({self.leaf()}, 7) < 3")

    def rare_condition(self) -> str:
        return self.dice.pick("rare /= 0", f"{self.index} > 44")

    def output(self, expression: str = "") -> list[str]:
        return self.assign(self.take(ANY, LENGTH), self.own_subscript(), expression)


def if_block(condition: str, lines: list[str]) -> list[str]:
    return [f"if ({condition}) then", *indent(lines), "end if"]


def do_block(control: str, lines: list[str]) -> list[str]:
    return [f"do {control}", *indent(lines), "end do"]
