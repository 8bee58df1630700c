#!/usr/bin/env python3
"""Takes random steps on random nests, and compares each rewritten program with its original.

usage: random_nests.py PHTRACE c|c++|f90|f SEED NESTS
It works in the current folder. The nests are traced at one size and compared at many, the empty ones too.
"""
import random
import subprocess
import sys
from dataclasses import dataclass, field

SIZES = [(0, 0), (0, 4), (3, 0), (1, 1), (2, 7), (9, 4), (13, 12)]
TRACED = ("7", "6", "quietly")
ATTEMPTS = 4


@dataclass
class Nest:
    line: int
    counters: list[str]  # of each loop in its function


@dataclass
class Writer:
    rng: random.Random
    language: str
    lines: list[str] = field(default_factory=list)
    counter_type: str = "int"
    declares: bool = True  # its counters, in their headers
    label: int = 0
    nests: list[Nest] = field(default_factory=list)

    @property
    def is_fortran(self) -> bool:
        return self.language.startswith("f")

    def put(self, depth: int, text: str) -> None:
        margin = 6 if self.language == "f" else 0
        self.lines.append(" " * (margin + 2 * depth) + text)

    def element(self, array: str, counters: list[str]) -> str:
        rng = self.rng
        chosen = rng.sample(counters, 2) if len(counters) > 1 else [counters[0], "0"]
        if rng.random() < 0.7:
            chosen.sort()
        subscripts = [f"{name}+{rng.choice([3, 4, 4, 4, 4, 5])}" for name in chosen]
        return f"{array}({','.join(subscripts)})" if self.is_fortran else f"{array}[{']['.join(subscripts)}]"

    def assign(self, depth: int, target: str, value: str) -> None:
        self.put(depth, f"{target} = {value}" + ("" if self.is_fortran else ";"))

    def statement(self, depth: int, counters: list[str]) -> None:
        rng = self.rng
        target = self.element(rng.choice("abc"), counters)
        other = self.element(rng.choice("abcddd"), counters)
        kind = rng.randrange(8)
        if kind == 0:
            self.assign(depth, "t" if self.is_fortran or not self.declares else f"double t{len(self.lines)}", other)
            other = self.lines[-1].split(" = ")[0].split()[-1]
        if kind == 1:
            self.put(depth, f"if ({counters[-1]} > 1) " + ("then" if self.is_fortran else "// a remark"))
        self.assign(depth + (kind == 1), target, f"{target} * 0.7 + {other}" if kind < 6 else f"{other} + {counters[0]}")
        if kind == 1 and self.is_fortran:
            self.put(depth, "end if")

    def header(self, depth: int, name: str, counters: list[str]) -> bool:
        """Returns whether the loop ends at a label."""
        rng = self.rng
        is_signed = self.counter_type in ("int", "long")
        low = rng.choice(["0", "0", "1", "2"] + counters + [f"{outer} + 1" for outer in counters])
        high = rng.choice(["n", "n", "m", "m"] + ["n - 1"] * is_signed + counters[:1])
        step, is_down = rng.choice([1] * 6 + [2, 3]), is_signed and rng.random() < 0.15
        first, last = (high, low) if is_down else (low, high)
        if self.is_fortran:
            self.label += 10
            label = f"{self.label} " if self.language == "f" and rng.random() < 0.6 else ""
            stride = f", {-step if is_down else step}" if is_down or step > 1 else ""
            self.put(depth, f"do {label}{name} = {first}, {last}{stride}")
            return bool(label)
        test = (">" if is_down else "<") + rng.choice(["", "", "="])
        sign = "-" if is_down else "+"
        stepping = f"{name} {sign}= {step}" if step > 1 else f"{name}{sign}{sign}"
        declaration = f"{self.counter_type} {name}" if self.declares else name
        self.put(depth, f"for ({declaration} = {first}; {name} {test} {last}; {stepping}) {{")
        return False

    def loop(self, depth: int, counters: list[str], height: int, sums: bool = False) -> None:
        rng = self.rng
        name = rng.choice([letter for letter in "ijk" if letter not in counters][: 1 + (rng.random() < 0.2)])
        self.nests[-1].counters.append(name)
        has_label, label, inside = self.header(depth, name, counters), self.label, [*counters, name]
        if sums:
            self.assign(depth + 1, "s", f"s * 0.9 + {self.element('d', inside)}")
        elif height == 2 and rng.random() < 0.3:
            self.assign(depth + 1, "s", "1")
            self.loop(depth + 1, inside, 1, sums=True)
            self.assign(depth + 1, self.element("c", inside), rng.choice(["s", "s + 2"]))
        else:
            shapes = ["L", "L", "L", "SL", "LS", "LL", "SLS"] if height > 1 else ["S", "S", "SS"]
            for part in rng.choice(shapes):
                if part == "S":
                    self.statement(depth + 1, inside)
                else:
                    self.loop(depth + 1, inside, height - 1)
        if has_label:
            self.lines.append(f"{label:<5} {'  ' * depth}continue")
        else:
            self.put(depth, "end do" if self.is_fortran else "}")

    def function(self, number: int) -> None:
        rng = self.rng
        self.counter_type = "int" if self.is_fortran else rng.choice(["int", "int", "int", "long", "size_t", "unsigned"])
        self.declares, self.label = rng.random() < 0.6, 0
        if self.is_fortran:
            for text in (f"subroutine nest{number}(n, m)", "common /arrays/ a, b, c, d", "integer n, m, i, j, k",
                         "real*8 a(40,40), b(40,40), c(40,40), d(40,40), s, t"):
                self.put(0, text)
        else:
            size_type = rng.choice([self.counter_type, self.counter_type, "int"])
            self.put(0, f"__attribute__((noinline)) void nest{number}({size_type} n, {size_type} m)")
            self.put(0, "{")
            self.put(1, "double s;" if self.declares else f"double s, t; {self.counter_type} i, j, k;")
        self.nests.append(Nest(len(self.lines) + 1, []))
        for _ in range(rng.choice([1, 1, 2])):
            self.loop(1, [], rng.choice([1, 2, 2, 2, 3, 3]))
        self.put(0, "end" if self.is_fortran else "}")
        self.lines += [""] * 3

    def main(self, count: int) -> None:
        if not self.is_fortran:
            self.put(0, "int main(int argc, char **argv)\n{")
            for number in range(count):
                self.put(1, f"if (argc == 3) fill(); nest{number}(atoi(argv[1]), atoi(argv[2])); if (argc == 3) show({number});")
            self.put(0, "}")
            return
        for text in ("program main", "character*8 word", "call getarg(1, word)", "read (word, *) n", "call getarg(2, word)",
                     "read (word, *) m"):
            self.put(0, text)
        for number in range(count):
            for text in ("if (iargc() == 2) call fill", f"call nest{number}(n, m)", f"if (iargc() == 2) call show({number})"):
                self.put(0, text)
        for text in FORTRAN_HELPERS.splitlines():
            self.put(0, text)


C_HELPERS = """#include <stdio.h>
#include <stdlib.h>
double a[40][40], b[40][40], c[40][40], d[40][40];
#define EACH for (int i = 0; i < 24; i++) for (int j = 0; j < 24; j++)
void fill(void) { EACH a[i][j] = i + j / 7., b[i][j] = j - i / 3., c[i][j] = i * j % 5, d[i][j] = (i ^ j) / 9.; }
void show(int number) { EACH printf("%d %a %a %a\\n", number, a[i][j], b[i][j], c[i][j]); }"""

FORTRAN_HELPERS = """end
subroutine fill
common /arrays/ x
real*8 x(6400)
x = [(mod(i * 37, 101) / 7d0, i = 1, 6400)]
end
subroutine show(number)
common /arrays/ x
real*8 x(6400)
print '(i0,1x,z16)', (number, x(i), i = 1, 4800)
end"""


def random_steps(rng: random.Random, nest: Nest) -> str:
    def step() -> str:
        names = rng.sample(sorted(set(nest.counters)), len(set(nest.counters)))
        choices = [f"reverse {names[0]}", "tile 3", f"tile {names[0]} 2", f"distribute {names[0]}",
                   f"unroll {names[0]} {rng.randint(2, 4)}"]
        if len(names) > 1:
            choices += ["interchange", f"interchange {names[0]} {names[1]}", "order " + " ".join(names), "tile 4x2",
                        f"skew {rng.randint(1, 3)}, interchange", f"skew {rng.randint(1, 2)}, tile 3x3", "search"]
        return rng.choice(choices + [f"fuse {name}" for name in names * 2 if nest.counters.count(name) > 1])

    return ", ".join(step() for _ in range(rng.choice([1, 1, 1, 2, 2, 3])))


def run(*command: str, text: str = "", check: bool = True) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=120, check=False)
    if check and done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return done


def rewrite(phtrace: str, source: str, nest: Nest, rng: random.Random) -> tuple[str, str]:
    """Some steps that phtrace takes, and their diff."""
    for _ in range(ATTEMPTS):
        steps = random_steps(rng, nest)
        done = run(phtrace, "whatif", "run.pht", "-loop", f"{source}:{nest.line}", "-do", steps, "-patch", check=False)
        if done.returncode not in (0, 125) or "phtrace-source" in done.stderr:
            sys.exit(f"{source}:{nest.line} {steps}: {done.stderr}")
        print(f"{source}:{nest.line} {steps}:", "done" if done.stdout else done.stderr.splitlines()[0])
        if done.stdout:
            return steps, done.stdout
    return "", ""


def main() -> None:
    phtrace, language, seed, count = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    rng = random.Random(seed)
    writer = Writer(rng, language)
    writer.lines += [] if writer.is_fortran else C_HELPERS.splitlines()
    for number in range(count):
        writer.function(number)
    writer.main(count)
    source = "nests." + language.replace("+", "p")
    compiler = "gfortran" if writer.is_fortran else {"c": "gcc", "c++": "g++"}[language]
    with open(source, "w", encoding="utf-8") as out:
        out.write("\n".join(writer.lines) + "\n")
    run(compiler, "-g", rng.choice(["-O0", "-O1", "-O2"]), source, "-o", "before")
    run(phtrace, "-loops", "-o", "run.pht", "--", "./before", *TRACED)
    rewrites = [rewrite(phtrace, source, nest, rng) for nest in writer.nests]
    for _, diff in reversed(rewrites):
        run("patch", "-p1", "-b", "-V", "numbered", text=diff)
    run(compiler, "-O0", "-fcheck=all" if writer.is_fortran else "-fsanitize=bounds", source, "-o", "after")
    for size in SIZES:
        before, after = (run(program, *map(str, size)).stdout.splitlines() for program in ("./before", "./after"))
        for number in sorted({int(old.split()[0]) for old, new in zip(before, after, strict=True) if old != new}):
            sys.exit(f"nest{number} differs at {size} after {rewrites[number][0]}:\n{rewrites[number][1]}")
    print(sum(bool(diff) for _, diff in rewrites), "rewritten")


if __name__ == "__main__":
    main()
