"""Statements of Fortran loops: those that leave a loop parallel, then the hazards."""
from collections.abc import Callable

from fortran_body import Body, do_block, if_block
from fortran_kernel import ANY, INTEGER, REAL, Variable
from program import LENGTH, SMALL, meet_late

Statement = Callable[[Body], list[str]]

FOLDS = [(ANY, "$ = $ + #"), (ANY, "$ = # + $"), (ANY, "$ = $ - #"), (INTEGER, "$ = $ + 1"),
         (REAL, "$ = $ * (1 + # / 40960)"), (INTEGER, "$ = ieor($, #)"), (INTEGER, "$ = ior($, #)"),
         (INTEGER, "$ = iand($, #)"), (ANY, "$ = max($, #)"), (ANY, "$ = min(#, $)"), (ANY, "if (# > $) $ = #")]


def scoped(b: Body, statement: Statement) -> list[str]:
    known = len(b.values)
    lines = statement(b)
    del b.values[known:]
    return lines


def element(b: Body) -> list[str]:
    array, subscript = b.take(ANY, LENGTH), b.own_subscript()
    lines = b.update(array, b.dice.pick("$ = #", "$ = $ + #", "$ = $ / 2 + #"), b.value(array.type), subscript)
    b.values.append(b.read(array, subscript))
    return lines


def fold_into(b: Body, variable: Variable, subscript: str = "") -> list[str]:
    statement = b.dice.choice([text for types, text in FOLDS if variable.type in types])
    return b.update(variable, statement, b.value(variable.type), subscript)


def fold(b: Body) -> list[str]:
    return fold_into(b, b.take_written())


def histogram(b: Body) -> list[str]:
    return fold_into(b, b.take(ANY, SMALL), f"mod({b.expression()}, {SMALL})")


def flag(b: Body) -> list[str]:
    name = b.kernel.local("flag", "logical")
    b.before.append(f"{name} = m > 6")
    b.after.append(b.kernel.show(f"merge(1, 0, {name})", "integer"))
    test = b.condition()
    return [
        b.dice.pick(f"if ({test}) {name} = .true.",
                    *(f"{name} = {name} {op} {test}" for op in (".or.", ".and.", ".neqv.")))
    ]


def temporary(b: Body) -> list[str]:
    variable = b.take_written()
    lines = b.assign(variable)
    b.values.append(b.read(variable))
    return lines + b.output(b.values[-1])


def inner_counter(b: Body) -> str:
    name = b.kernel.local("j")
    b.before.append(f"{name} = -1")
    b.after += [b.kernel.show(name, "integer")] * b.dice.chance(0.3)
    return name


def scratch(b: Body) -> list[str]:
    array, last, j = b.take(ANY, SMALL), b.dice.pick("m", "7", "3"), inner_counter(b)
    if b.dice.chance(0.3):
        lines = [f"{array.text.replace('@', b.dice.pick(':', f'0:{last}'))} = {b.expression()}"]
    else:
        lines = do_block(f"{j} = 0, {last}", b.assign(array, j, f"{b.expression()} + {j}"))
    return lines + b.output(b.read(array, f"mod({b.index}, {last} + 1)"))


def cursor(b: Body) -> Variable:
    variable = b.take(("integer", ))
    b.before.append(f"{variable.text} = 0")
    return variable


def linear(b: Body) -> list[str]:
    position = cursor(b)
    parts = [
        b.assign(b.take(ANY, LENGTH), position.text),
        b.update(position, "$ = $ + #", b.dice.pick("1", "2", "m + 1"))
    ]
    b.dice.shuffle(parts)
    return parts[0] + parts[1]


def row(b: Body) -> list[str]:
    array, j = b.take(ANY, LENGTH), inner_counter(b)
    if b.dice.chance(0.3):
        return [f"{array.text.replace('@', f'{b.index} * m + 1:{b.index} * m + m')} = {b.expression()}"]
    return do_block(f"{j} = 1, m", b.assign(array, f"{b.index} * m + {j}") + (fold(b) if b.dice.chance(0.4) else []))


def branch(b: Body) -> list[str]:
    return if_block(
        b.dice.pick(b.condition, b.condition, b.rare_condition)(), scoped(b, b.dice.pick(element, fold, histogram)))


def assertion(b: Body) -> list[str]:
    return [f"if ({b.index} > 500 + m) {b.dice.pick('stop 1', 'error stop')}"]


def parallel_statement(b: Body) -> list[str]:
    return b.dice.weighted([(6, element), (6, fold), (1, histogram), (1, flag), (3, temporary), (2, scratch),
                            (1.5, linear), (1.5, row), (3, branch), (0.5, assertion)])(b)


def victim(b: Body) -> Variable:
    return b.dice.choice(b.written) if b.written and b.dice.chance(0.7) else b.take_written()


def recurrence(b: Body) -> list[str]:
    variable = victim(b)
    statement = b.dice.pick("$ = $ / 2 + #", "$ = # - $", "if ($ < 2000) $ = $ + #", "$ = max($ + #, #)",
                            "$ = $ + # * 0.3")
    return b.update(variable, statement, b.value(variable.type))


def second_fold(b: Body) -> list[str]:
    variable = victim(b)
    return fold_into(b, variable) + fold_into(b, variable)


def previous_value(b: Body) -> list[str]:
    variable = victim(b)
    return b.output(b.read(variable)) + (b.assign(variable) if b.dice.chance(0.5) else fold_into(b, variable))


def sometimes_set(b: Body) -> list[str]:
    variable = victim(b)
    lines = b.assign(variable)
    lines = if_block(b.condition(), lines) if b.dice.chance(0.7) else do_block(f"{inner_counter(b)} = 1, m", lines)
    return lines + (b.output(b.read(variable)) if b.dice.chance(0.5) else [])


def shifted(b: Body) -> list[str]:
    array, i = b.take(ANY, LENGTH), b.index
    subscripts = [i, b.dice.pick(f"{i} + 1", f"{i} + 6", f"{i} + 40", f"{i} + m", f"2 * {i}", f"90 - {i}", "50")]
    b.dice.shuffle(subscripts)
    if meet_late(subscripts):
        target, source = (array.text.replace("@", subscript) for subscript in subscripts)
        return [f"{target} = {source} / 2 + {b.value(array.type)}"]
    return b.assign(array, subscripts[0], f"{b.read(array, subscripts[1])} + {b.expression()}")


def colliding(b: Body) -> list[str]:
    return b.assign(b.take(ANY, LENGTH), b.dice.pick(f"{b.index} / 4", f"mod(order({b.index}), 4)", "m"))


def equivalenced(b: Body) -> list[str]:
    first, second = (b.kernel.local("a", "integer, dimension(0:99)") for _ in range(2))
    b.kernel.declarations.append(f"equivalence ({first}({b.dice.pick(1, 40)}), {second}(0))")
    b.before += [f"{first} = 1", f"{second} = 2"]
    b.after.append(b.kernel.show(second, "integer", 100))
    return [f"{second}({b.index}) = {first}({b.index}) + {b.expression()}"]


def stale_scratch(b: Body) -> list[str]:
    array, j = b.take(ANY, SMALL), inner_counter(b)
    last = b.dice.pick(f"mod({b.index}, 4)", "m", "7 - m")
    return do_block(f"{j} = 0, {last}", b.assign(array, j)) + b.output(b.read(array, "2"))


def filtered(b: Body) -> list[str]:
    position = cursor(b)
    return if_block(b.condition(), b.update(position, "$ = $ + #", "1") + b.assign(b.take(ANY, LENGTH), position.text))


def hidden_state(b: Body) -> list[str]:
    saved = b.dice.pick(["integer :: state = 1"], ["integer :: state", "data state /1/"])
    name = b.kernel.subroutine("x", ["integer :: x", *saved, "state = mod(state * 75 + 74, 997)", "x = state"])
    result = b.kernel.local("t")
    return [f"call {name}({result})", *b.output(result)]


def prints(b: Body) -> list[str]:
    return [b.kernel.show(b.index, "integer")]


def leaves(b: Body) -> list[str]:
    return [
        b.dice.pick(f"if ({b.index} == {b.dice.pick(13, 47)}) {b.dice.pick('exit', 'return')}",
                    f"if ({b.condition()}) cycle")
    ]


def hazard(b: Body) -> list[str]:
    statement: Statement = b.dice.weighted([(3, recurrence), (2, second_fold), (3, previous_value), (3, sometimes_set),
                                            (3, shifted), (2, colliding), (1, equivalenced), (1.5, stale_scratch),
                                            (2, filtered), (2, hidden_state), (0.5, prints), (2, leaves)])
    way = b.dice.weighted([(6, ""), (3, "rare "), (1, "optional ")])
    b.hazards.append(way + statement.__name__)
    if way == "rare ":
        return if_block(b.rare_condition(), scoped(b, statement))
    if way:
        name = b.kernel.global_name("OPTION")
        b.kernel.options += [f"-D{name}"] * b.dice.chance(0.6)
        return [f"#ifdef {name}", *scoped(b, statement), "#endif"]
    return statement(b)
