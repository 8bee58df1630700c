"""A kernel in Fortran: one subroutine, its module, and its pool of variables."""
from dataclasses import dataclass, field

from program import LENGTH, Dice, indent

INTEGER = ("integer", "integer", "integer(8)")  # Fortran has no arithmetic that wraps, so all values are kept small
REAL = ("real(8)", "real(8)", "real")
ANY = INTEGER + REAL


@dataclass(eq=False)
class Variable:
    type: str
    length: int  # 0 for a scalar
    text: str  # an array's has `@` for the subscript
    access: list[str] | None = None  # the declarations by which any procedure reaches it, as `far_text`
    far_text: str = ""


@dataclass
class Kernel:
    dice: Dice
    number: int
    pool: list[Variable] = field(default_factory=list)
    options: list[str] = field(default_factory=list)
    module: list[str] = field(default_factory=list)
    module_procedures: list[str] = field(default_factory=list)
    externals: list[str] = field(default_factory=list)  # these and the module are in the other unit
    internals: list[str] = field(default_factory=list)
    renames: list[str] = field(default_factory=list)
    dummies: list[tuple[str, str]] = field(default_factory=list)  # each with its argument
    declarations: list[str] = field(default_factory=list)
    start: list[str] = field(default_factory=list)
    shows: list[str] = field(default_factory=list)
    names: int = 0

    def local_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem: str) -> str:
        return f"{self.local_name(stem)}_{self.number}"

    def local(self, stem: str, type_: str = "integer") -> str:
        name = self.local_name(stem)
        self.declarations.append(f"{type_} :: {name}")
        return name

    def show(self, text: str, type_: str, length: int = 0) -> str:
        name = f"'k{self.number} {text}' // c_null_char"
        if length:
            return f"call show_bytes({name}, {text}, {length} * storage_size({text}, 8) / 8)"
        if type_ in REAL:
            return f"call show_real({name}, real({text}, 8))"
        return f"call show_integer({name}, int({text}, 8))"

    def subroutine(self, dummies: str, lines: list[str], internal: bool = False) -> str:
        name = self.global_name("f")
        place = self.internals if internal else self.dice.pick(self.module_procedures, self.externals)
        if place is self.module_procedures:
            lines = [line for line in lines if not line.startswith("use ")]
        place += [f"subroutine {name}({dummies})", *indent(lines), "end subroutine"]
        return name

    def new_variable(self, type_: str, length: int) -> Variable:
        home = self.dice.weighted([(6, "local"), (1, "saved"), (2, "component"), (4, "module"), (1, "renamed"),
                                   (2, "common"), (3, "dummy"), (2 * bool(length), "allocatable"), (0.7, "pointer")])
        variable = self._declare(home, type_, length)
        whole = variable.text.removesuffix("(@)")
        if length:
            kind = "f" if type_ in REAL else "i"
            self.start.append(f"call fill({whole}, ichar('{kind}'), storage_size({whole}) / 8, {length}, {self.names})")
        else:
            self.start.append(f"{whole} = {self.dice.pick('0', '1', '5', '100', 'n')}")
        if length == LENGTH or self.dice.chance(0.8):
            self.shows.append(self._show_variable(variable))
        self.pool.append(variable)
        return variable

    def _show_variable(self, variable: Variable) -> str:
        if variable.access is None or self.dice.chance(0.5):
            return self.show(variable.text.removesuffix("(@)"), variable.type, variable.length)
        show = self.show(variable.far_text.removesuffix("(@)"), variable.type, variable.length)
        name = self.global_name("report")
        self.externals += [f"subroutine {name}()", *indent(["use support", *variable.access, show]), "end subroutine"]
        return f"call {name}()"

    def _declare(self, home: str, type_: str, length: int) -> Variable:
        name, far = self.local_name("a" if length else "x"), self.global_name("g")
        shape, at = (f"(0:{length - 1})", "(@)") if length else ("", "")
        if home in ("module", "renamed"):
            self.module.append(f"{type_} :: {far}{shape}")
            self.renames += [f"{name} => {far}"] * (home == "renamed")
            return Variable(type_, length, (name if home == "renamed" else far) + at, [f"use data{self.number}"],
                            far + at)
        if home == "common":
            self.declarations += [f"{type_} :: {name}{shape}", f"common /block_{far}/ {name}"]
            return Variable(type_, length, name + at, [f"{type_} :: {far}{shape}", f"common /block_{far}/ {far}"],
                            far + at)
        if home == "component":
            self.module += [f"type {far}", "    integer :: kept = 4", f"    {type_} :: v{shape}", "end type"]
            self.declarations.append(f"type({far}) :: {name}")
            self.start.append(f"{name}%kept = n")
            self.shows.append(self.show(f"{name}%kept", "integer"))
            return Variable(type_, length, f"{name}%v{at}")
        if home == "dummy":
            self.module.append(f"{type_} :: {far}{shape}")
            self.dummies.append((name, far))
        if home in ("allocatable", "pointer"):
            self.start.append(f"allocate({name}{shape})")
            self.declarations.append(f"{type_}, {home} :: {name}{'(:)' * bool(length)}")
        else:
            self.declarations.append(f"{type_}{', save' * (home == 'saved')} :: {name}{shape}")
        return Variable(type_, length, name + at)

    def definition(self, body: list[str]) -> list[str]:
        dummies = ", ".join(["n", "m", "rare"] + [name for name, _ in self.dummies])
        head = [
            "use support", ", ".join([f"use data{self.number}", *self.renames]), "implicit none",
            "integer :: n, m, rare, i, k, round"
        ]
        return [
            f"subroutine k{self.number}({dummies})",
            *indent([*head, *self.declarations, "i = -1", "k = -1", *self.start, *body]),
            *(["contains", *indent(self.internals)] if self.internals else []), "end subroutine", ""
        ]

    def other_unit(self) -> list[str]:
        procedures = ["contains", *indent(self.module_procedures)] if self.module_procedures else []
        return [f"module data{self.number}", *indent(self.module), *procedures, "end module", *self.externals, ""]

    def call(self) -> str:
        return f"call k{self.number}({', '.join(['n', 'm', 'rare'] + [argument for _, argument in self.dummies])})"
