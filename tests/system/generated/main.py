#!/usr/bin/env python3
"""Generates a program for each seed, patches it with `phtrace patch -all`, and compares its output on 4 threads.

It tests $PHTRACE, by default build/phtrace. A seed that fails keeps its folder, with the commands that were run.
"""
import argparse
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from trial import HERE, Settings, build_support, try_seed


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, nargs="?", help="the last seed; by default the first")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count(), help="how many seeds to try at once")
    parser.add_argument("--folder", type=Path, help="where to work; by default a new temporary folder")
    parser.add_argument("--kernel", type=int, metavar="N", help="leave out all kernels but kN, to shrink a failure")
    parser.add_argument("--keep", action="store_true", help="also keep the folders of seeds that pass")
    parser.add_argument("--doubts", action="store_true", help="list the parallel loops that were not called safe")
    parser.add_argument("--sanitize", action="store_true",
                        help="test the generator: look for undefined behaviour instead")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    folder = (arguments.folder or Path(tempfile.mkdtemp(prefix="phtrace-generated-"))).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    build_support(folder)
    phtrace = Path(os.environ.get("PHTRACE", HERE.parents[2] / "build/phtrace")).resolve()
    settings = Settings(phtrace, folder, arguments.kernel, arguments.keep, arguments.sanitize)
    seeds = range(arguments.first, (arguments.last or arguments.first) + 1)
    counts: Counter[str] = Counter(failures=0, pragmas=0)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        for result in pool.map(partial(try_seed, settings), seeds):
            counts.update(result.counts)
            for doubt in result.doubts if arguments.doubts else []:
                print(f"seed {result.seed}: {doubt}")
            if result.failure:
                counts["failures"] += 1
                print(f"FAIL seed {result.seed}, kept in {folder / str(result.seed)}: {result.failure}", flush=True)
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")
    print(f"CPU seconds: {sum(os.times()[:4]):.0f}")
    if counts["failures"] or arguments.keep:
        print(f"The folders are in {folder}. To try one seed again: {sys.argv[0]} SEED")
    elif not arguments.folder:
        shutil.rmtree(folder)
    return 1 if counts["failures"] else 0


if __name__ == "__main__":
    sys.exit(main())
