"""A kernel in C or C++: one function, its pool of variables, and the callees through which it may reach them."""
from dataclasses import dataclass, field

from program import LENGTH, TEMPTING_NAMES, Dice, indent

UNSIGNED = ("unsigned", "unsigned", "unsigned long", "unsigned char", "unsigned short")
SIGNED = ("int", "int", "long")  # these only ever get small values, so that they cannot overflow
REAL = ("double", "double", "float")
INTEGER = UNSIGNED + SIGNED
ANY = INTEGER + REAL


@dataclass(eq=False)
class Variable:
    type: str
    length: int  # 0 for a scalar
    spellings: list[str]  # an array's have `@` for the subscript
    linkage: str = "none"  # `unit` or `program` if callees there can use the first spelling
    thread_local: bool = False


@dataclass
class Kernel:
    dice: Dice
    number: int
    cxx: bool
    pool: list[Variable] = field(default_factory=list)
    includes: set[str] = field(default_factory=set)
    options: list[str] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # lines of common.h
    top: list[str] = field(default_factory=list)  # lines before the function
    other: list[str] = field(default_factory=list)  # lines of the other unit
    parameters: list[tuple[str, str]] = field(default_factory=list)  # each with its argument
    members: list[str] = field(default_factory=list)  # if there are any, the function is a method
    locals: list[str] = field(default_factory=list)
    shows: list[str] = field(default_factory=list)
    names: int = 0

    def local_name(self, stem: str) -> str:
        """Other kernels have the same names."""
        self.names += 1
        return f"{stem}{self.names}"

    def global_name(self, stem: str) -> str:
        return f"{self.local_name(stem)}_{self.number}"

    def show(self, text: str, type_: str) -> str:
        return f'show_{"real" if type_ in REAL else "integer"}("k{self.number} {text}", {text});'

    def function(self, result: str, parameters: str, body: str, linkage: str = "program") -> str:
        """Defines a callee at a random place from which it sees what has this linkage, and returns its name."""
        name = self.global_name("f")
        text = f"{result} {name}({parameters})"
        lines = [text, "{", "    " + body, "}"]
        places = ["static", "noinline"] + ["other", "other"] * (linkage != "unit") + ["header"] * (linkage == "none")
        place = self.dice.choice(places + ["lambda"] * 2 * self.cxx)
        if place == "lambda":
            self.locals.append(f"auto {name} = [&]({parameters}) -> {result} {{ {body} }};")
        elif place == "other":
            self.top.append(text + ";")
            self.other += lines
        elif place == "header":
            self.header += ["static inline " + text, *lines[1:]]
        else:
            self.top += ["__attribute__((noinline)) " * (place == "noinline") + "static " + text, *lines[1:]]
        return name

    def macro(self, parameters: str, text: str) -> str:
        name = self.global_name("M")
        self.top.append(f"#define {name}{parameters} {text}")
        return name

    def new_scalar(self, type_: str) -> Variable:
        first = self.dice.pick("0", "1", "5", "100", "30000", "n", "m + 2")
        if type_ in REAL and self.dice.chance(0.3):
            first = self.dice.pick("0.1", "0.1", "-0.0", "-__builtin_inf()", "__builtin_inf()")
        home = self.dice.weighted([(8, self._local), (3, self._field), (1, self._element), (5, self._global),
                                   (2, self._parameter), (4 * self.cxx, self._cxx_scalar),
                                   (3 * self.cxx, self._member)])
        variable = home(type_, first)
        self._rename(variable)
        self.pool.append(variable)
        return variable

    def _shown(self, variable: Variable) -> Variable:
        if self.dice.chance(0.85):
            self.shows.append(self.show(variable.spellings[0], variable.type))
        return variable

    def _local(self, type_: str, first: str) -> Variable:
        name = self.dice.choice(TEMPTING_NAMES)
        if self.dice.chance(0.8) or any(name in variable.spellings for variable in self.pool):
            name = self.local_name("x")
        static = self.dice.chance(0.1)
        self.locals.append(f"static {type_} {name} = 3;" if static else f"{type_} {name} = {first};")
        return self._shown(Variable(type_, 0, [name]))

    def _field(self, type_: str, first: str) -> Variable:
        name = self.local_name("s")
        nested = self.dice.chance(0.3)
        member = f"struct {{ {type_} v; }} in" if nested else f"{type_} v"
        path = f"{name}.in.v" if nested else f"{name}.v"
        self.locals.append(f"struct {{ int kept; {member}; }} {name}; {name}.kept = n + 7; {path} = {first};")
        self.shows.append(self.show(f"{name}.kept", "int"))
        return self._shown(Variable(type_, 0, [path]))

    def _element(self, type_: str, first: str) -> Variable:
        name = self.local_name("e")
        self.locals.append(f"{type_} {name}[3] = {{ 4, ({type_})({first}), 6 }};")
        self.shows.append(self.show(f"{name}[2]", type_))
        return self._shown(Variable(type_, 0, [f"{name}[1]"]))

    def _define(self, declaration: str, name: str, show: str) -> str:
        """Defines a global, has one of the units print it, and returns its linkage."""
        place = self.dice.pick("static", "static", "here", "there")
        if place == "static":
            self.top.append(f"static {declaration};")
            self.shows.append(show)
            if self.dice.chance(0.3):
                self.other.append(f"static unsigned {name} = 9;")
                self.shows.append(self._in_other(self.show(f"{name}++", "int")))
            return "unit"
        self.top.append(f"{'extern ' * (place == 'there')}{declaration};")
        self.other.append(f"{'extern ' * (place == 'here')}{declaration};")
        self.shows.append(self._in_other(show) if self.dice.chance(0.6) else show)
        return "program"

    def _in_other(self, statement: str) -> str:
        name = self.global_name("report")
        self.top.append(f"void {name}(void);")
        self.other.append(f"void {name}(void) {{ {statement} }}")
        return f"{name}();"

    def _global(self, type_: str, first: str) -> Variable:
        name = self.global_name("g")
        thread_local = self.dice.chance(0.12)
        linkage = self._define(f"{'__thread ' * thread_local}{type_} {name}", name, self.show(name, type_))
        self.locals.append(f"{name} = {first};")
        return Variable(type_, 0, [name] + [f"::{name}"] * self.cxx, linkage, thread_local)

    def _parameter(self, type_: str, first: str) -> Variable:
        name, target = self.local_name("p"), self.global_name("target")
        if self.dice.chance(0.5):
            self.top.append(f"static {type_} {target};")
            self.parameters.append((f"{type_} *{name}", f"&{target}"))
            spellings = [f"(*{name})", f"{name}[0]"] + [target] * self.dice.chance(0.3)
        else:
            self.top.append(f"static struct {target}_t {{ int kept; {type_} v; }} {target};")
            self.parameters.append((f"struct {target}_t *{name}", f"&{target}"))
            spellings = [f"{name}->v"]
        self.locals.append(f"{spellings[0]} = {first};")
        return self._shown(Variable(type_, 0, spellings))

    def _cxx_scalar(self, type_: str, first: str) -> Variable:
        name = self.global_name("c")
        top, local, text = self.dice.pick(
            (f"struct {name} {{ static inline {type_} v; }};", "", f"{name}::v"),
            (f"namespace {name} {{ {type_} v; }}", "", f"{name}::v"),
            (f"class {name}_t {{ {type_} v = 0; public: {type_} &get() {{ return v; }} }};", f"{name}_t {name};",
             f"{name}.get()"),
            (f"struct {name}_t {{ {type_} v; int w; }};", f"auto [{name}, {name}_w] = {name}_t{{}};", name))
        self.top.append(top)
        self.locals.append(f"{local} {text} = {first};".strip())
        return self._shown(Variable(type_, 0, [text]))

    def _member(self, type_: str, first: str) -> Variable:
        name = self.local_name("member")
        self.members.append(f"{type_} {name};")
        self.locals.append(f"{name} = {first};")
        return self._shown(Variable(type_, 0, [name, f"this->{name}"]))

    def _rename(self, variable: Variable) -> None:
        if not self.dice.chance(0.15):
            return
        text, name = variable.spellings[0], self.local_name("alias")
        way = self.dice.pick("macro", "pointer", "reference" if self.cxx else "pointer")
        if way == "macro":
            variable.spellings.append(self.macro("", text))
        elif way == "pointer":
            self.locals.append(f"{variable.type} *{name} = &{text};")
            variable.spellings.append(f"(*{name})")
        else:
            self.locals.append(f"{variable.type} &{name} = {text};")
            variable.spellings.append(name)

    def new_array(self, type_: str, length: int = LENGTH) -> Variable:
        home = self.dice.weighted([(3, "local"), (4, "global"), (2, "heap"), (2, "parameter"), (1, "member"),
                                   (not self.cxx, "vla"), (8 * self.cxx, "vector")])
        name = self.global_name("a") if home == "global" else self.local_name("a")
        text = f"{name}.at" if home == "member" else name
        show = f'show_bytes("k{self.number} {name}", &{text}[0], {length} * sizeof({type_}));'
        variable = Variable(type_, length, [f"{text}[@]"])
        if home == "global":
            variable.linkage = self._define(f"{type_} {name}[{length}]", name, show)
        else:
            self._declare_array(home, type_, name, length)
            if length == LENGTH or self.dice.chance(0.5):
                self.shows.append(show)
        kind = "f" if type_ in REAL else "i"
        self.locals.append(f"fill(&{text}[0], '{kind}', sizeof({type_}), {length}, {self.names});")
        if self.dice.chance(0.12):
            alias = self.local_name("alias")
            self.locals.append(f"{type_} *{alias} = &{text}[0];")
            variable.spellings.append(self.dice.pick(f"{alias}[@]", f"(*({alias} + (@)))"))
        self.pool.append(variable)
        return variable

    def _declare_array(self, home: str, type_: str, name: str, length: int) -> None:
        if home == "parameter":
            target = self.global_name("target")
            self.top.append(f"static {type_} {target}[{length}];")
            self.parameters.append((f"{type_} *{name}", target))
            return
        self.includes |= {"vector"} if home == "vector" else set()
        self.locals.append({
            "local": f"{type_} {name}[{length}];", "vla": f"{type_} {name}[{length} + m];", "member":
            f"struct {{ int size; {type_} at[{length}]; }} {name};", "heap":
            f"{type_} *{name} = ({type_} *)__builtin_malloc({length} * sizeof({type_}));", "vector":
            f"std::vector<{type_}> {name}({length});"
        }[home])

    def definition(self, body: list[str]) -> list[str]:
        parameters = ", ".join(["int n", "int m", "int rare"] + [text for text, _ in self.parameters])
        prefix = self.dice.pick("", "static ", "__attribute__((noinline)) ", "__attribute__((noinline)) static ")
        if self.cxx and self.dice.chance(0.2):
            prefix = "template <int = 0> "
        function = [f"void k{self.number}({parameters})", "{", *indent(self.locals + body), "}"]
        if self.members:
            return [*self.top, f"struct owner{self.number} {{", *indent(self.members + function), "};", ""]
        return [*self.top, prefix + function[0], *function[1:], ""]

    def call(self) -> str:
        arguments = ", ".join(["n", "m", "rare"] + [text for _, text in self.parameters])
        return f"owner{self.number}()." * bool(self.members) + f"k{self.number}({arguments});"
