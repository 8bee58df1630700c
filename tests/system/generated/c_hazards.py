"""Statements that make a plain pragma wrong, or may. A hazard's name is that of its function."""
from c_body import Body, block
from c_kernel import ANY, INTEGER, UNSIGNED, Variable
from c_statements import Statement, cursor, element, fold_into, inner_header, scoped
from program import LENGTH, SMALL, meet_late


def victim(b: Body) -> Variable:
    """Often a scalar to which another statement has given a role."""
    return b.dice.choice(b.written) if b.written and b.dice.chance(0.7) else b.take_written()


def recurrence(b: Body) -> list[str]:
    variable = victim(b)
    forms = ["$ = $ / 2 + #;", "$ = # - $;"] + ["$ = $ * 31u + #;", "$ += $ % 5 + #;"] * (variable.type in UNSIGNED)
    return b.update(variable, b.dice.choice(forms), b.value(variable.type))


def second_fold(b: Body) -> list[str]:
    variable = victim(b)
    return fold_into(b, variable) + fold_into(b, variable)


def running_value(b: Body) -> list[str]:
    variable = victim(b)
    return fold_into(b, variable) + b.output(b.read(variable))


def near_fold(b: Body) -> list[str]:
    """Looks like a fold, but rounds, saturates or narrows on the way."""
    variable = b.take_written(INTEGER)
    statement = b.dice.pick("$ = (unsigned char)($ + #);", "$ = ($ + #) % 1009;", "if ($ < 2000) $ += #;",
                            "if (# > $) $ = # + 9;", "if (# % 16 > $ % 16) $ = #;", "$ = !$;",
                            "$ = $ && # % 8 ? 2 : 1;")
    if variable.type in ("int", "long") and b.dice.chance(0.3):
        statement = "$ += # * 0.3;"
    return b.update(variable, statement, b.value(variable.type))


def previous_value(b: Body) -> list[str]:
    variable = victim(b)
    return b.output(b.read(variable)) + b.assign(variable)


def sometimes_set(b: Body) -> list[str]:
    variable = victim(b)
    lines = block(f"if ({b.condition()})", b.assign(variable))
    return lines + (b.output(b.read(variable)) if b.dice.chance(0.5) else [])


def set_in_inner_loop(b: Body) -> list[str]:
    variable, (header, _) = victim(b), inner_header(b, b.dice.pick("m", f"{b.index} % 3"))
    return block(header, b.assign(variable)) + b.output(b.read(variable))


def two_valued_flag(b: Body) -> list[str]:
    variable = b.take_written(INTEGER)
    return [line for value in "12" for line in block(f"if ({b.condition()})", b.update(variable, "$ = #;", value))]


def extreme_with_index(b: Body) -> list[str]:
    best, where, name = b.take(), b.take(INTEGER), b.kernel.local_name("t")
    updates = [f"{b.spell(best)} = {name};", f"{b.spell(where)} = {b.index};"]
    return [
        f"{best.type} {name} = {b.expression()} % 9;",
        *block(f"if ({name} {b.dice.pick('<', '>', '<=', '>=')} {b.spell(best)})", updates)
    ]


def shifted(b: Body) -> list[str]:
    array = b.take(ANY, LENGTH)
    subscripts = [
        b.index,
        b.dice.pick(f"{b.index} + 1", f"{b.index} + 2", f"{b.index} + 9", f"{b.index} + 40", f"{b.index} + m",
                    f"2 * {b.index}", f"90 - {b.index}", "5", "50")
    ]
    b.dice.shuffle(subscripts)
    if meet_late(subscripts):
        target, source = (array.spellings[0].replace("@", subscript) for subscript in subscripts)
        return [f"{target} = {source} / 2 + {b.value(array.type)};"]
    return b.assign(array, subscripts[0], f"({b.read(array, subscripts[1])} + {b.expression()})")


def colliding(b: Body) -> list[str]:
    i = b.index
    return b.assign(b.take(ANY, LENGTH), b.dice.pick(f"{i} / 2", f"{i} % 5", f"order[{i}] % 4", f"{i} - {i} % 2", "m"))


def overlapping_rows(b: Body) -> list[str]:
    header, j = inner_header(b, "m")
    array, subscript = b.take(ANY, LENGTH), f"{b.index} * {b.dice.pick(1, 2, 5)} + {j}"
    if meet_late([subscript]):
        return block(header, [f"{array.spellings[0].replace('@', subscript)} = {b.value(array.type)};"])
    return block(header, b.assign(array, subscript))


def overlapping_pointers(b: Body) -> list[str]:
    array, name = b.take(ANY, LENGTH), b.kernel.local_name("q")
    start = f"&{b.spell(array, b.dice.pick('1', '3'))}"
    if b.dice.chance(0.5):
        start = f"{b.kernel.function(array.type + ' *', array.type + ' *p', 'return p;', 'none')}({start})"
    b.before.append(f"{array.type} *{name} = {start};")
    return [f"{name}[{b.index}] = {b.value(array.type, f'({b.read(array, b.index)} + 1)')};"]


def stale_scratch(b: Body) -> list[str]:
    array = b.take(ANY, SMALL)
    header, j = inner_header(b, b.dice.pick(f"{b.index} % 4", "m", "7 - m"))
    return block(header, b.assign(array, j)) + b.output(b.read(array, "2"))


def filtered(b: Body) -> list[str]:
    array, position = b.take(ANY, LENGTH), cursor(b)
    return [f"if ({b.condition()})", f"    {b.spell(array, b.spell(position) + '++')} = {b.value(array.type)};"]


def hidden_state(b: Body) -> list[str]:
    step = b.dice.pick("state++", "state = state * 69069 + 1")
    text = f"static {b.dice.pick('', '__thread ')}unsigned state = 1; return {step};"
    call = b.dice.pick(b.kernel.function("unsigned", "void", text, "none") + "()", "(unsigned)rand()")
    b.kernel.includes |= {"stdlib.h"} if "rand" in call else set()
    name = b.kernel.local_name("t")
    return [f"unsigned {name} = {call};", *b.output(name)]


def sets_errno(b: Body) -> list[str]:
    b.kernel.includes |= {"errno.h", "stdlib.h"}
    b.before.append("errno = 0;")
    b.after.insert(0, b.kernel.show("errno", "int"))
    late, name = f"{b.index} == {b.dice.pick(14, 50)}", b.kernel.local_name("t")
    call = b.dice.pick(f'(unsigned)strtol({late} ? "99999999999999999999" : "12", 0, 10)',
                       f"({late} ? errno = EDOM : 0)")
    return [f"unsigned {name} = {call};", *b.output(name)]


def rounding_mode(b: Body) -> list[str]:
    """No compiler can move the division past the calls, since others can see its operand and its result."""
    b.kernel.includes.add("fenv.h")
    name = b.kernel.global_name("quotients")
    b.kernel.top.append(f"double {name}[80];")
    b.before += [
        f"fill({name}, 'f', 8, 80, 1);", f"fesetround({b.dice.pick('FE_UPWARD', 'rare ? FE_UPWARD : FE_TONEAREST')});"
    ]
    b.after += [f'show_bytes("k{b.kernel.number} {name}", {name}, sizeof {name});', "fesetround(FE_TONEAREST);"]
    return [f"{name}[{b.index}] /= 7 + {b.index};"]


def shared_word(b: Body) -> list[str]:
    """Iterations write different bits or members of the same bytes."""
    name, i = b.kernel.local_name("w"), b.index
    type_, statement = b.dice.pick(
        ("struct { unsigned bits[3]; }", f"{name}.bits[{i} / 32] ^= 1u << {i} % 32;"),
        ("struct { struct { unsigned low : 4, high : 28; } at[80]; }",
         f"{name}.at[{i}].low = {i}; {name}.at[{i} + 1].high = {i};"),
        ("union { unsigned wide[80]; unsigned char narrow[320]; }", f"{name}.wide[{i}] = {name}.narrow[{i}] + {i};"))
    b.kernel.locals.append(f"{type_} {name}; fill(&{name}, 'i', 1, sizeof {name}, 3);")
    b.after.append(f'show_bytes("k{b.kernel.number} {name}", &{name}, sizeof {name});')
    return [statement]


def swapped(b: Body) -> list[str]:
    type_, name = b.dice.choice(ANY), b.kernel.local_name("t")
    first, second = b.spell(b.take_written((type_, ))), b.spell(b.take((type_, ), LENGTH), b.index)
    return [f"{type_} {name} = {first};", f"{first} = {second};", f"{second} = {name};"]


def set_in_operand(b: Body) -> list[str]:
    """An operator decides whether the assignment runs."""
    variable = b.take_written()
    assignment = f"({b.spell(variable)} = {b.value(variable.type)})"
    text = b.dice.pick(f"({b.condition()}) && {assignment}", f"({b.condition()}) ? {assignment} : 0")
    return [f"(void)({text});", *b.output(b.read(variable))]


def jumps_over(b: Body) -> list[str]:
    variable, name = victim(b), b.kernel.local_name("skip")
    return [
        f"if ({b.dice.pick(b.condition, b.rare_condition)()}) goto {name};", *block("", b.assign(variable)),
        f"{name}:;", *b.output(b.read(variable))
    ]


def moving_pointer(b: Body) -> list[str]:
    """Points at what an earlier iteration chose."""
    array, name = b.take(ANY, LENGTH), b.kernel.local_name("q")
    b.before.append(f"{array.type} *{name} = &{b.spell(array, '99')};")
    return [
        f"if ({b.dice.pick('1', b.condition(), '!rare')}) {name} = &{b.spell(array, b.index)};",
        f"*{name} += {b.value(array.type)};"
    ]


def prints(b: Body) -> list[str]:
    return [f'show_integer("k{b.kernel.number} line", {b.expression()});']


def leaves(b: Body) -> list[str]:
    return [f"if ({b.index} == {b.dice.pick(13, 47)})", f"    {b.dice.pick('break', 'break', 'return')};"]


def skips(b: Body) -> list[str]:
    return [f"if ({b.condition()})", "    continue;"] if b.may_continue else leaves(b)


def throws(b: Body) -> list[str]:
    statement = f"if (i == {b.dice.pick(13, 47)}) throw i;"
    return [f"{b.kernel.function('void', 'int i', statement, 'none')}({b.index});"]


def container(b: Body) -> list[str]:
    name, number = b.kernel.local_name("v"), b.kernel.number
    b.kernel.includes.add("vector")
    if b.dice.chance(0.3):
        b.before.append(f"std::vector<bool> {name}(80);")
        b.after.append(f'for (bool bit : {name}) show_integer("k{number} {name}", bit);')
        return [f"{name}[{b.index}] = {b.condition()};"]
    b.before.append(f"std::vector<unsigned> {name};" + f" {name}.reserve(80);" * b.dice.chance(0.5))
    b.after.append(f'show_bytes("k{number} {name}", {name}.data(), 4 * {name}.size());')
    return [f"if ({b.condition()})"] * b.dice.chance(0.5) + [f"{name}.push_back({b.expression()});"]


def under_option(b: Body, statement: Statement) -> list[str]:
    """A -D option decides whether the hazard is compiled."""
    name, defined = b.kernel.global_name("OPTION"), b.dice.chance(0.6)
    b.kernel.options += [f"-D{name}=1"] * defined
    if b.dice.chance(0.3):
        b.kernel.top += [f"#ifndef {name}", f"#define {name} 0", "#endif"]
        return block(f"if ({name})", scoped(b, statement))
    return [f"#ifdef {name}", *scoped(b, statement), "#else", *scoped(b, element), "#endif"]


def hazard(b: Body) -> list[str]:
    cxx = b.kernel.cxx
    statement: Statement = b.dice.weighted([(2, recurrence), (2, second_fold), (2, running_value), (2, near_fold),
                                            (2, previous_value), (3, sometimes_set), (1, set_in_inner_loop),
                                            (1, two_valued_flag), (1, extreme_with_index), (3, shifted), (2, colliding),
                                            (1, overlapping_rows), (1.5, overlapping_pointers), (1.5, stale_scratch),
                                            (2, filtered), (2, hidden_state), (1, sets_errno), (0.5, rounding_mode),
                                            (1, shared_word), (0.7, swapped), (1, set_in_operand), (1, jumps_over),
                                            (1, moving_pointer), (0.5, prints), (1, leaves), (2, skips),
                                            (2 * cxx, throws), (4 * cxx, container)])
    way = b.dice.weighted([(6, ""), (3, "rare "), (1, "optional ")])
    b.hazards.append(way + statement.__name__)
    if way == "rare ":
        return block(f"if ({b.rare_condition()})", scoped(b, statement))
    return under_option(b, statement) if way else statement(b)
