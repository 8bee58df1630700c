"""Whole programs in Fortran: loops, and the files that hold the kernels."""
import textwrap
from collections.abc import Sequence

from fortran_body import Body, do_block
from fortran_kernel import Kernel
from fortran_statements import flag, fold, hazard, histogram, parallel_statement
from program import LONG, Dice, Program, indent, label

# Each has `$` for the counter, and comes with the index that it gives.
CONTROLS = [("$ = 1, n", "$")] * 6 + [("$ = 0, n - 1", "$"), ("$ = n, 1, -1", "$"), ("$ = 1, n, 2", "$"),
                                      ("$ = 1, n, 1 + mod(m, 2)", "$"), ("$ = -5, n - 6", "($ + 5)"),
                                      ("$ = n, 1, -3", "$"), ("$ = m, min(n, 50)", "$")]
SUPPORT = """module support
    use iso_c_binding, only: c_null_char
    integer :: order(0:71)
    interface
        subroutine fill(array, kind, element_size, length, seed) bind(c)
            type(*) :: array(*)
            integer, value :: kind, element_size, length, seed
        end subroutine
        subroutine fill_permutation(array, length, first) bind(c)
            integer :: array(*)
            integer, value :: length, first
        end subroutine
        subroutine show_integer(name, value) bind(c)
            character :: name(*)
            integer(8), value :: value
        end subroutine
        subroutine show_real(name, value) bind(c)
            character :: name(*)
            real(8), value :: value
        end subroutine
        subroutine show_bytes(name, bytes, size) bind(c)
            character :: name(*)
            type(*) :: bytes(*)
            integer(8), value :: size
        end subroutine
    end interface
end module
""".splitlines()
START = [
    "implicit none", "integer :: n, m, rare", "character(8) :: word",
    *(f"call get_command_argument({at + 1}, word); read (word, *) {name}"
      for at, name in enumerate(("n", "m", "rare"))), "call fill_permutation(order, 72, 0)"
]


def loop(kernel: Kernel) -> list[str]:
    dice = kernel.dice
    name = dice.pick("i", "i", "k")
    control, index = (text.replace("$", name) for text in dice.choice(CONTROLS))
    b = Body(kernel, index)
    kinds = [parallel_statement] * dice.pick(1, 1, 2, 2, 3)
    if dice.chance(0.5):
        kinds.insert(dice.randint(0, len(kinds)), hazard)
    if dice.chance(0.1):
        # Enough iterations to fill several of the blocks in which a patch keeps the order of a fold.
        control, b.index = f"{name} = 1, n * {LONG}", f"mod({name}, 71)"
        kinds = [dice.pick(fold, fold, histogram, flag) for _ in kinds]
    lines = do_block(control, [line for kind in kinds for line in kind(b)])
    if dice.chance(0.1):
        number = kernel.local_name("1")
        lines = [f"do {number} {control}", *lines[1:-1], f"{number} continue"]
    lines[0] += f" ! {label(b.hazards)}"
    lines = b.before + lines + b.after + [kernel.show(name, "integer")] * dice.chance(0.3)
    return do_block("round = 1, 2", lines) if dice.chance(0.1) else lines


def definition(kernel: Kernel) -> list[str]:
    body = loop(kernel)
    if kernel.dice.chance(0.4):
        body += kernel.shows * kernel.dice.chance(0.5) + loop(kernel)
    return kernel.definition(body + kernel.shows)


def continued(lines: Sequence[str]) -> str:
    """No line of free form has more than 132 characters."""
    return "".join(" &\n".join(textwrap.wrap(line, 128, subsequent_indent=" " * 12, break_on_hyphens=False)) + "\n"
                   for line in lines)


def generate(seed: int, numbers: Sequence[int], compiler: str) -> Program:
    kernels = [Kernel(Dice(f"{seed} {number}"), number) for number in numbers]
    main = [line for kernel in kernels for line in definition(kernel)]
    uses = ["use support", *(f"use data{kernel.number}" for kernel in kernels)]
    main += ["program main", *indent(uses + START + [kernel.call() for kernel in kernels]), "end program"]
    other = SUPPORT + [line for kernel in kernels for line in kernel.other_unit()]
    suffix = "F90" if any(line.startswith("#") for line in main) else "f90"
    files = {"other.f90": continued(other), f"main.{suffix}": continued(main)}
    return Program(compiler, files, list(files), [option for kernel in kernels for option in kernel.options])
