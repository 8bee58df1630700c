"""Whole programs in C and C++: loop headers, loops, and the files that hold the kernels."""
from collections.abc import Sequence
from dataclasses import dataclass

from c_body import Body, block
from c_hazards import hazard
from c_kernel import Kernel
from c_statements import declaration, flag, fold, histogram, parallel_statement, real_fold, scoped
from program import LONG, Dice, Program, indent, label

COMMON = """#include "support.h"
struct pair { unsigned first, second; };
extern int order[80];
static inline unsigned whole(double x) { return x >= 0 && x < 1e9 ? (unsigned)x : 7; }
#define EACH(i, n) for (int i = 0; i < (n); i++)
"""


@dataclass
class Header:
    """In each text, `$` is the counter and `#` the bound."""
    type: str
    first: str
    test: str
    step: str
    index: str = "$"


PLAIN_HEADERS = [
    Header("int", "0", "$ < #", "$++"),
    Header("int", "1", "$ <= #", "++$"),
    Header("long", "0", "$ < #", "$++"),
    Header("unsigned long", "0", "$ < (unsigned long)#", "$++"),
    Header("int", "# - 1", "$ >= 0", "$--")
]
ODD_HEADERS = [
    Header("int", "0", "$ != #", "$++"),
    Header("int", "0", "# > $", "$ = $ + 1"),
    Header("int", "0", "$ < #", "$ += 2"),
    Header("int", "0", "$ < #", "$ += 1 + m % 2"),
    Header("int", "0", "$ < #", "$ += # > 0"),
    Header("int", "0", "$ != # / 2 * 2", "$ += 2"),
    Header("int", "#", "$ > 0", "$ -= 3"),
    Header("int", "#", "$-- > 0", ""),
    Header("unsigned long", "# - 1", "$ != (unsigned long)-1", "$--"),
    Header("unsigned", "# - 1", "$ < (unsigned)#", "$--"),
    Header("unsigned", "#", "$ != 0", "$--"),
    Header("unsigned", "0", "$ < # - 3L", "$++"),
    Header("int", "0", "$ < (unsigned)#", "$++"),
    Header("int", "-5", "$ < # - 5", "$++", "($ + 5)"),
    Header("int", "m - 3", "$ < (unsigned)#", "$++"),
    Header("short", "0", "$ < #", "$++"),
    Header("unsigned char", "0", "$ < # - 2", "$++"),
    Header("signed char", "-100", "$ < # - 100", "$++", "($ + 100)"),
    Header("unsigned char", "250", "$ != (unsigned char)(250 + #)", "$++", "(unsigned char)($ - 250)"),
    Header("int", "0", "$ < # * 0.7", "$++"),
    Header("int", "0", "$ + 1 < #", "$++"),
    Header("int", "1", "$ < #", "$ *= 2"),
    Header("int", "0", "$ < # && $ < 50", "$++"),
    Header("double", "0", "$ < #", "$ += 1"),
    Header("const int *", "order", "$ < order + #", "$++", "($ - order)"),
    Header("const int *", "order", "$ != order + #", "++$", "*$")
]


def bound(b: Body) -> str:
    way = b.dice.weighted([(8, "plain"), (1, "macro"), (1, "call"), (1, "variable")])
    if way == "macro":
        return b.kernel.macro("", "(n)")
    if way == "call":
        return f"{b.kernel.function('int', 'int n', 'return n;', 'none')}(n)"
    if way == "variable":
        variable = b.take(("int", ))
        b.before.append(f"{b.spell(variable)} = n;")
        return b.spell(variable)
    return "n"


def statements(b: Body) -> list[str]:
    kinds = [parallel_statement] * b.dice.pick(1, 1, 2, 2, 3)
    if b.dice.chance(0.47):
        kinds.insert(b.dice.randint(0, len(kinds)), hazard)
    return [line for kind in kinds for line in kind(b)]


def counted_loop(b: Body, name: str) -> list[str]:
    header = b.dice.choice(ODD_HEADERS if b.dice.chance(0.25) else PLAIN_HEADERS)
    limit = bound(b)
    b.hazards += ["counter that is not linear"] * (header.type == "double" or "*=" in header.step)
    first, test, step, index = (text.replace("$", name).replace("#", limit)
                                for text in (header.first, header.test, header.step, header.index))
    b.index = index if header.type == "int" else f"(int){index}"
    shape = b.dice.weighted([(12, "declares"), (5, "assigns"), (1, "while")])
    b.may_continue = shape != "while"
    if shape != "declares":
        b.before.append(f"{header.type} {name} = {first if shape == 'while' else 0};")
        if "*" not in header.type and b.dice.chance(0.7):
            b.after.append(b.kernel.show(name, header.type))
    lines = statements(b)
    if test == f"{name} < {limit}" and header.type == "int" and b.dice.chance(0.06):
        b.hazards.append("moves the counter")
        lines += [f"if ({b.rare_condition()})", f"    {name}++;"]
    if shape == "while":
        return block(f"while ({test})", lines + [step + ";"])
    return block(f"for ({header.type + ' ' if shape == 'declares' else ''}{name} = {first}; {test}; {step})", lines)


def long_loop(b: Body, name: str) -> list[str]:
    """Has enough iterations to fill several of the blocks in which a patch keeps the order of a fold."""
    b.index = f"({name} % 71)"
    kinds = [b.dice.pick(real_fold, real_fold, fold, histogram, flag, declaration) for _ in range(b.dice.pick(1, 2, 3))]
    lines = [
        line for kind in kinds
        for line in (block(f"if ({b.condition()})", scoped(b, kind)) if b.dice.chance(0.3) else kind(b))
    ]
    return block(f"for (int {name} = 0; {name} < n * {LONG}; {name}++)", lines)


def macro_loop(b: Body, name: str) -> list[str]:
    return block(f"EACH({name}, {bound(b)})", statements(b))


def container_loop(b: Body, name: str) -> list[str]:
    b.kernel.includes.add("vector")
    items = b.kernel.local_name("v")
    b.before.append(f"std::vector<int> {items}(order, order + n);")
    head, b.index = b.dice.pick(
        (f"for (int {name} : {items})", name), (f"for (const auto &{name} : {items})", name),
        (f"for (auto {name} = {items}.begin(); {name} != {items}.end(); ++{name})", f"(*{name})"),
        (f"for (std::size_t {name} = 0; {name} < {items}.size(); {name}++)", f"(int){name}"))
    return block(head, statements(b))


def placed(b: Body, lines: list[str]) -> list[str]:
    """Puts a loop where a patch that adds statements round it must take care."""
    way = b.dice.weighted([(20, "plain"), (1, "if"), (1, "else"), (1, "same line"), (1, "again"),
                           (2 * b.kernel.cxx, "lambda")])
    if way == "if":
        return ["if (m != 2)", *indent(lines), "else", "    " + b.kernel.show("m", "int")]
    if way == "else":
        return ["if (m == 1)", "    " + b.kernel.show("m", "int"), "else " + lines[0], *lines[1:]]
    if way == "same line":
        return [f"{b.kernel.show('m', 'int')} {lines[0]}", *lines[1:]]
    if way == "again" and b.written and not b.before:
        # The only later use of the variable is above the loop.
        variable = b.dice.choice(b.written)
        show = b.kernel.show(variable.spellings[0], variable.type)
        return block("for (int turn = 0; turn < 2; turn++)", [show, *lines])
    # C++17 lets no lambda capture a structured binding.
    if way == "lambda" and not any(line.startswith("auto [") for line in b.kernel.locals):
        return [*block("[&]", lines), "();"]
    return lines


def loop(kernel: Kernel) -> list[str]:
    dice, name = kernel.dice, kernel.dice.pick("i", "i", "i", "k", "trip")
    b = Body(kernel, name)
    lines = dice.weighted([(20, counted_loop), (2, long_loop), (0.5, macro_loop),
                           (6 * kernel.cxx, container_loop)])(b, name)
    if len(lines) == 3 and not lines[1].lstrip().startswith("unsigned") and dice.chance(0.7):
        lines = [lines[0].removesuffix(" {"), lines[1]]
    lines[0] += f" // {label(b.hazards)}"
    lines = b.before + placed(b, lines) + b.after
    if any("throws" in each for each in b.hazards):
        return block("try", lines) + block("catch (int thrown)", [kernel.show("thrown", "int")])
    return block(dice.weighted([(9, ""), (1, "for (int round = 0; round < 2; round++)")]), lines)


def definition(kernel: Kernel) -> list[str]:
    body: list[str] = []
    for _ in range(kernel.dice.pick(1, 1, 2)):
        body += loop(kernel) + (kernel.shows if kernel.dice.chance(0.5) else [])
    return kernel.definition(body if body[-1] != "}" else body + kernel.shows)


def generate(seed: int, numbers: Sequence[int], compiler: str) -> Program:
    cxx = compiler.endswith("++")
    kernels = [Kernel(Dice(f"{seed} {number}"), number, cxx) for number in numbers]
    definitions = [line for kernel in kernels for line in definition(kernel)]
    includes = sorted({name for kernel in kernels for name in kernel.includes})
    start = [
        "int n = argument(argv, 1), m = argument(argv, 2), rare = argument(argv, 3);", "fill_permutation(order, 72, 0);"
    ]
    main = [
        *(f"#include <{name}>" for name in includes), '#include "common.h"', "int order[80];", "", *definitions,
        "int main(int argc, char **argv)", "{", *indent(start + [kernel.call() for kernel in kernels]), "}"
    ]
    other = ['#include "common.h"', *(line for kernel in kernels for line in kernel.other)]
    units = {f"main.{'cpp' if cxx else 'c'}": main}
    if len(other) > 1:
        units[f"other.{'cpp' if cxx else 'c'}"] = other
    files = {name: "\n".join(lines) + "\n" for name, lines in units.items()}
    common = COMMON + "".join(line + "\n" for kernel in kernels for line in kernel.header)
    uses_math = any("fmax" in text for text in (common, *files.values()))
    files["common.h"] = "#include <math.h>\n" * uses_math + common
    options = ["-std=c++17"] * cxx + [option for kernel in kernels for option in kernel.options]
    return Program(compiler, files, list(units), options)
