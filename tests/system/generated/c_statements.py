"""Statements that leave a C or C++ loop parallel, given the right clauses."""
from collections.abc import Callable

from c_body import Body, block
from c_kernel import ANY, INTEGER, REAL, SIGNED, UNSIGNED, Variable
from program import LENGTH, SMALL

Statement = Callable[[Body], list[str]]

FOLDS = [(ANY, "$ += #;"), (ANY, "$ += #;"),
         (ANY, "$ = # + $;"), (ANY, "$ -= #;"), (INTEGER, "$++;"), (INTEGER, "--$;"), (UNSIGNED, "$ *= # | 1u;"),
         (REAL, "$ *= 1 + # / 4096;"), (INTEGER, "$ ^= #;"), (INTEGER, "$ |= 1 << (unsigned)# % 24;"),
         (INTEGER, "$ &= ~(1 << (unsigned)# % 24);"), (INTEGER, "$ = $ && # % 16;"), (INTEGER, "$ = $ || # % 16 == 0;"),
         (ANY, "if (# > $) $ = #;"), (ANY, "if ($ >= #) $ = #;"), (ANY, "$ = $ < # ? $ : #;"),
         (ANY, "$ = $ > # ? $ : #;"), (REAL, "$ = fmax($, #);")]


def element(b: Body) -> list[str]:
    array, subscript = b.take(ANY, LENGTH), b.own_subscript()
    lines = b.update(array, b.dice.pick("$ = #;", "$ = #;", "$ += #;", "$ = $ / 2 + #;"), b.value(array.type),
                     subscript)
    b.values.append(b.read(array, subscript))
    return lines


def fold_into(b: Body, variable: Variable, subscript: str = "") -> list[str]:
    statement = b.dice.choice([text for types, text in FOLDS if variable.type in types])
    value = b.value(variable.type)
    if variable.type in REAL and not variable.length and b.dice.chance(0.15):
        value = f"(rare && {b.index} % 15 == 0 ? __builtin_nanf(\"\") : {value})"
    lines = b.update(variable, statement, value, subscript)
    return lines + (b.update(variable, statement, b.value(variable.type), subscript) if b.dice.chance(0.1) else [])


def fold(b: Body) -> list[str]:
    return fold_into(b, b.take_written())


def real_fold(b: Body) -> list[str]:
    return fold_into(b, b.take_written(REAL))


def histogram(b: Body) -> list[str]:
    return fold_into(b, b.take(ANY, SMALL), f"{b.expression()} % {SMALL}")


def flag(b: Body) -> list[str]:
    return block(f"if ({b.condition()})", b.update(b.take_written(INTEGER), "$ = 1;", "0"))


def temporary(b: Body) -> list[str]:
    variable = b.take_written()
    lines = b.assign(variable)
    if b.dice.chance(0.2):
        lines = block(f"if ({b.condition()})", lines) + block("else", b.assign(variable))
    if b.dice.chance(0.2):
        lines += fold_into(b, variable)
    b.values.append(b.read(variable))
    return lines + b.output(b.values[-1])


def declaration(b: Body) -> list[str]:
    name = b.kernel.local_name("t")
    line = f"unsigned {name} = {b.expression()};"
    b.values.append(name)
    return [line]


def shadow(b: Body) -> list[str]:
    """Declares a variable with the name of one outside."""
    plain = [v.spellings[0] for v in b.kernel.pool if v.spellings[0].isidentifier()]
    name, kept = b.dice.choice(plain or ["rare"]), b.kernel.local_name("t")
    inner = block("", [f"unsigned {name} = {kept};", f"{name} = {name} * 31 + 1;", f"{kept} ^= {name};"])
    return [f"unsigned {kept} = {b.expression()};", *inner, *b.output(kept)]


def inner_header(b: Body, bound: str) -> tuple[str, str]:
    name = b.kernel.local_name("j")
    if b.dice.chance(0.6):
        return f"for (int {name} = 0; {name} < {bound}; {name}++)", name
    b.kernel.locals.append(f"int {name} = -1;")
    if b.dice.chance(0.5):
        b.after.append(b.kernel.show(name, "int"))
    return f"for ({name} = 0; {name} < {bound}; {name}++)", name


def scratch(b: Body) -> list[str]:
    array, bound = b.take(ANY, SMALL), b.dice.pick("m", str(SMALL), "3")
    total = b.kernel.local_name("t")
    header, j = inner_header(b, bound)
    lines = block(header, b.assign(array, j, f"({b.expression()} + {j})"))
    lines += [
        f"unsigned {total} = 0;", *block(header, [f"{total} = {total} * 3 + {b.read(array, f'{bound} - 1 - {j}')};"])
    ]
    return lines + b.output(total)


def record(b: Body) -> list[str]:
    """A struct of which each iteration sets a part, or an array of structs."""
    name, show = b.kernel.local_name("r"), b.kernel.show
    if b.dice.chance(0.5):
        b.kernel.locals.append(f"struct pair {name} = {{ 3, (unsigned)n }};")
        b.after += [show(f"{name}.{member}", "int") for member in ("first", "second") if b.dice.chance(0.7)]
        return [
            f"{name}.first = {b.expression()};",
            *b.output(b.dice.pick(f"{name}.first", f"({name}.first + {name}.second)"))
        ]
    b.kernel.locals.append(f"struct pair {name}[80]; fill({name}, 'i', 4, 160, 1);")
    b.after.append(f'show_bytes("k{b.kernel.number} {name}", {name}, sizeof {name});')
    return [f"{name}[{b.index}].first = {name}[{b.index} + 1].second + {b.expression()};"]


def cursor(b: Body) -> Variable:
    variable = b.take(SIGNED + ("unsigned", ))
    b.before.append(f"{b.spell(variable)} = {b.dice.pick(0, 0, 2)};")
    return variable


def linear(b: Body) -> list[str]:
    array = b.take(ANY, LENGTH)
    if b.dice.chance(0.3):
        name, start = b.kernel.local_name("q"), f"&{b.spell(array, '0')}"
        b.before.append(f"{array.type} *{name} = {start};")
        b.after.append(b.kernel.show(f"{name} - {start}", "long"))
        return [f"*{name}++ = {b.value(array.type)};" for _ in range(b.dice.pick(1, 2))]
    position = cursor(b)
    parts = [
        b.assign(array, b.spell(position)),
        b.update(position, b.dice.pick("$++;", "$ += 2;", "$ += #;"), "(m + 1)")
    ]
    b.dice.shuffle(parts)
    return parts[0] + parts[1]


def row(b: Body) -> list[str]:
    array, (header, j) = b.take(ANY, LENGTH), inner_header(b, "m")
    b.values.append(f"(unsigned){j}")
    lines = b.assign(array, f"{b.index} * {b.dice.pick('m', SMALL)} + {j}") + (fold(b) if b.dice.chance(0.4) else [])
    b.values.pop()
    return block(header, lines)


def scoped(b: Body, statement: Statement) -> list[str]:
    """For the inside of a block, whose values end with it."""
    known = len(b.values)
    lines = statement(b)
    del b.values[known:]
    return lines


def branch(b: Body) -> list[str]:

    def arm() -> list[str]:
        return scoped(b, b.dice.pick(element, element, fold, fold, histogram))

    way = b.dice.pick("if", "if", "else", "rare", "switch")
    if way == "switch":
        return block(f"switch ({b.index} % 3)", [*block("case 0:", arm()), "break;", *block("default:", arm())])
    lines = block(f"if ({b.rare_condition() if way == 'rare' else b.condition()})", arm())
    return lines + (block("else", arm()) if way == "else" else [])


def grid(b: Body) -> list[str]:
    """A row of a table: of two dimensions, or behind row pointers that are apart."""
    name, cells = b.kernel.local_name("rows"), b.kernel.local_name("cells")
    b.kernel.locals.append(f"unsigned {cells}[80][{SMALL}]; fill({cells}, 'i', 4, 80 * {SMALL}, 2);")
    b.after.append(f'show_bytes("k{b.kernel.number} {cells}", {cells}, sizeof {cells});')
    table = b.dice.pick(cells, name)
    if table == name:
        b.kernel.locals.append(f"unsigned *{name}[72]; for (int r = 0; r < 72; r++) {name}[r] = {cells}[order[r]];")
    header, j = inner_header(b, "m")
    return block(header, [f"{table}[{b.index}][{j} + 1] = {table}[{b.index}][{j}] + {b.expression()};"])


def copied_scratch(b: Body) -> list[str]:
    array = b.take(INTEGER, SMALL)
    start, size = f"&{b.spell(array, '0')}", f"{b.dice.pick(SMALL, SMALL, 4)} * sizeof({array.type})"
    clear = b.dice.pick(f"__builtin_memset({start}, 0, {size});",
                        f"fill({start}, 'i', sizeof({array.type}), {SMALL}, {b.index});")
    return [clear, *b.update(array, "$ += #;", b.value(array.type), f"{b.index} % 4"), *b.output(b.read(array, "1"))]


def assertion(b: Body) -> list[str]:
    return [f"if ({b.index} > 500 + m)", "    __builtin_abort();"]


def local_container(b: Body) -> list[str]:
    name = b.kernel.local_name("v")
    b.kernel.includes.add("vector")
    return [
        f"std::vector<unsigned> {name}(m + 1, {b.expression()});",
        *b.output(f"({name}.back() + (unsigned){name}.size())")
    ]


def parallel_statement(b: Body) -> list[str]:
    return b.dice.weighted([(6, element), (6, fold), (1, histogram), (1, flag), (3, temporary), (2, declaration),
                            (1, shadow), (1.5, scratch), (1, record), (1.5, linear), (1.5, row), (3, branch),
                            (0.5, assertion), (1, grid), (0.7, copied_scratch), (b.kernel.cxx, local_container)])(b)
