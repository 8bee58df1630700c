"""What a generator hands over: a program's files, its build and its inputs.

A program takes the arguments `n m rare`: the outer loops' size, the inner loops', and whether the rare branches are
taken. It consists of kernels that share no variable, so that one kernel alone still shows its failure. Each line of
output starts with its kernel's name.
"""
import random
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

T = TypeVar("T")

LENGTH = 640  # of an array that a counter indexes; a counter stays under 72, and m under 9
SMALL = 8  # the length of a scratch array or a histogram
LONG = 50  # times n: the iterations of a loop that only folds
# Names that a patch is likely to want for itself.
TEMPTING_NAMES = ("block", "term", "packet", "packet_count", "v_local", "x1_part", "x1_terms", "x1_count")
PARALLEL = "parallel by construction"  # the comment on such a loop's first line


class Dice(random.Random):

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *choices: T) -> T:
        return self.choice(choices)

    def weighted(self, table: Sequence[tuple[float, T]]) -> T:
        return self.choices([item for _, item in table], [weight for weight, _ in table])[0]


@dataclass
class Program:
    compiler: str
    files: dict[str, str]
    units: list[str]  # in the order in which they compile
    options: list[str] = field(default_factory=list)  # those that decide what the text means


def indent(lines: Sequence[str]) -> list[str]:
    return [line if line.startswith("#") else "    " + line for line in lines]


def label(hazards: Sequence[str]) -> str:
    return "hazard: " + ", ".join(hazards) if hazards else PARALLEL


def meet_late(subscripts: Sequence[str]) -> bool:
    """Whether iterations may meet only at sizes above the traced ones. No run shows that, so the loop's own text must:
    behind an alias or in an opaque callee, an `observed` verdict may assume that they stay apart."""
    return any(text == "50" or text.endswith(" + 40") or text.startswith("90 - ") or " * 5 + " in text
               for text in subscripts)


def inputs(dice: Dice) -> list[list[str]]:
    """The first is traced. Index arrays and the overlap of pointers do not depend on the input."""
    traced = (dice.randint(17, 30), dice.randint(3, 5), 0)
    return [[str(number) for number in each]
            for each in (traced, (61, 7, 1), (0, 2, 1), dice.pick((1, 1, 1), (6, 0, 1)))]
