"""One seed's trial: build, trace, patch, rebuild and compare, in a folder of its own."""
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

import c_program
import fortran_program
from program import PARALLEL, Dice, Program, inputs

HERE = Path(__file__).resolve().parent
SECONDS = 120  # for one command
COMPILERS = [(50, "gcc"), (25, "clang"), (6, "g++"), (4, "clang++"), (15, "gfortran")]
KERNELS = 4
HAS_AVX2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
ENVIRONMENT = {**os.environ, "OMP_NUM_THREADS": "4", "OMP_WAIT_POLICY": "passive", "ASAN_OPTIONS": "detect_leaks=0"}
PRAGMA = re.compile(r"^\+\s*(#\s*pragma omp|!\$omp) parallel", re.MULTILINE | re.IGNORECASE)


class Failure(Exception):
    pass


@dataclass(frozen=True)
class Settings:
    phtrace: Path
    folder: Path  # holds the support's objects, and a folder for each seed
    kernel: int | None
    keep: bool
    sanitize: bool


@dataclass
class Result:
    seed: int
    counts: Counter[str] = field(default_factory=Counter)
    doubts: list[str] = field(default_factory=list)  # loops that are parallel by construction, but not called safe
    failure: str = ""


def build_support(folder: Path) -> None:
    subprocess.run(["gcc", "-O2", "-c", HERE / "support.c", HERE / "interleave.c"], cwd=folder, check=True)


class Trial:

    def __init__(self, seed: int, settings: Settings) -> None:
        self.settings, self.result, self.folder = settings, Result(seed), settings.folder / str(seed)
        dice = Dice(seed)
        self.compiler = dice.weighted(COMPILERS)
        generate = fortran_program.generate if self.compiler == "gfortran" else c_program.generate
        self.program: Program = generate(seed,
                                         range(KERNELS) if settings.kernel is None else [settings.kernel],
                                         self.compiler)
        self.inputs = inputs(dice)
        level = dice.pick("-O0", "-O1", "-O2", "-O2", "-O3")
        self.flags = [level, dice.pick("-g", "-g", "-g3")]
        self.flags += ["-mavx2"] * (dice.chance(0.25) and HAS_AVX2) + ["-flto"] * (dice.chance(0.2) and level != "-O0")
        # Without optimisation every access of the text is made, so that most races show. It is also cheapest.
        self.patched_level = level if dice.chance(0.2) else "-O0"
        self.newline = "\r\n" if dice.chance(0.1) else "\n"
        self.options_from = dice.pick("nowhere", "cflags", "database")

    def run(self, step: str, *command: str | Path) -> str:
        """Returns standard output. The folder's `commands` file can be run again by a shell."""
        words = [str(word) for word in command]
        with (self.folder / "commands").open("a") as log:
            print(shlex.join(words), file=log)
        with subprocess.Popen(words, cwd=self.folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, start_new_session=True) as process:
            try:
                output, errors = (data.decode(errors="replace") for data in process.communicate(timeout=SECONDS))
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise Failure(f"{step} hangs") from None
        if process.returncode:
            (self.folder / "errors").write_text(output + errors)
            telling = re.search(r".*(error|undefined).*", errors, re.IGNORECASE) or re.search(r".+", errors)
            raise Failure(f"{step} ends with status {process.returncode}: {telling[0] if telling else ''}")
        return output

    def write_files(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        shutil.copy(HERE / "support.h", self.folder)
        for name, text in self.program.files.items():
            (self.folder / name).write_text(text, newline=self.newline)
        if self.options_from == "database":
            entries = [{
                "directory": str(self.folder), "file": unit, "arguments":
                [self.compiler, *self.program.options, "-c", unit]
            } for unit in self.program.units]
            (self.folder / "compile_commands.json").write_text(json.dumps(entries))

    def build(self, name: str, flags: list[str]) -> None:
        self.run(f"building {name}", self.compiler, "-w", *flags, *self.program.options, *self.program.units,
                 "../support.o", "-lm", "-o", name)

    def build_patched(self) -> None:
        step, units = "building the patched program", self.program.units
        self.run(step, self.compiler, "-w", self.patched_level, "-fopenmp", "-fsanitize=thread", *self.program.options,
                 "-c", *units)
        self.run(step, self.compiler, "-fopenmp", *(Path(unit).with_suffix(".o") for unit in units), "../support.o",
                 "../interleave.o", "-lm", "-o", "patched")

    def compare(self, name: str) -> None:
        for arguments in self.inputs:
            expected = self.run("the original", "./original", *arguments)
            got = self.run(f"`{name} {' '.join(arguments)}`", f"./{name}", *arguments)
            for before, after in zip_longest(expected.splitlines(), got.splitlines()):
                if before != after:
                    raise Failure(f"`{name} {' '.join(arguments)}` prints `{after}` for `{before}`")

    def count_loops(self) -> None:
        lines = {name: text.splitlines() for name, text in self.program.files.items()}
        counts = self.result.counts
        counts["loops"] += sum(PARALLEL in line or "hazard: " in line for text in lines.values() for line in text)
        counts[PARALLEL] += sum(PARALLEL in line for text in lines.values() for line in text)
        verdicts = {(Path(loop["file"] or "").name, loop["line"]): loop
                    for loop in json.loads((self.folder / "report.json").read_text())["loops"]}
        for (name, line), loop in verdicts.items():
            text = lines[name][line - 1] if name in lines and line else ""
            safe = loop["verdict"] in ("parallel", "reduction")
            if safe and (PARALLEL in text or "hazard: " in text):
                counts[loop.get("evidence") or "safe"] += 1
            if PARALLEL in text and not safe:
                counts[f"parallel but {loop['verdict']}"] += 1
                self.result.doubts.append(f"{name}:{line} is {loop['verdict']}: {loop['reason']}")

    def patch(self) -> bool:
        phtrace = self.settings.phtrace
        cflags = ["-cflags", shlex.join(self.program.options)] * (self.options_from == "cflags")
        traced = self.run("tracing", phtrace, "-loops", *cflags, "-o", "run.pht", "-json", "report.json", "--",
                          "./original", *self.inputs[0])
        if traced != self.run("the original", "./original", *self.inputs[0]):
            raise Failure("tracing changes the output")
        self.count_loops()
        diff = self.run("phtrace patch", phtrace, "patch", "-all", *cflags, "run.pht")
        (self.folder / "patch.diff").write_text(diff)
        self.result.counts["pragmas"] += len(PRAGMA.findall(diff))
        if diff:
            self.run("applying the patch", "patch", "-p1", "--backup", "--binary", "--fuzz=0", "--input=patch.diff")
        return bool(diff)

    def check(self) -> None:
        self.write_files()
        self.build("original", self.flags)
        if self.settings.sanitize:
            checks = ["-fcheck=all", "-finit-integer=123456789"] if self.compiler == "gfortran" else []
            self.build("sanitized", ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", *checks])
            self.compare("sanitized")
        elif self.patch():
            self.build_patched()
            self.compare("patched")


def try_seed(settings: Settings, seed: int) -> Result:
    trial = Trial(seed, settings)
    trial.result.counts.update(["programs", trial.compiler])
    try:
        trial.check()
    except Failure as failure:
        trial.result.failure = f"{trial.compiler} {' '.join(trial.flags)}: {failure}"
    if not trial.result.failure and not settings.keep:
        shutil.rmtree(trial.folder)
    return trial.result
