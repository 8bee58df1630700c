"""Compares phtrace with Oclgrind on random kernels, in the current folder.

usage: compare.py PHTRACE RUNNER FIRST_SEED COUNT
The environment must lead the ICD loader to Oclgrind, with the footprint plugin; see oracle.bats.
Prints each disagreement, then the counts. Exits with 1 if there is any.
"""
import collections
import json
import os
import subprocess
import sys
from pathlib import Path

sys.dont_write_bytecode = True
from random_kernels import PRELUDE, Kernel

DEVICES = 2
BUFFER_BYTES = 1 << 17
WAYS = [("read", "read"), ("written", "write")]


def byte_set(ranges):
    """Only inside the buffer, where the kernels stay. A superset may reach much further."""
    whole = [(r + [1, 1])[:4] for r in ranges]
    return {x for begin, end, stride, count in whole
            for k in range(max(0, -end // stride), min(count, (BUFFER_BYTES - begin) // stride + 1))
            for x in range(max(begin + k * stride, 0), min(end + k * stride, BUFFER_BYTES))}


def allocations(launch):
    """The oracle cannot tell the arguments of one allocation apart."""
    found = collections.defaultdict(list)
    for index, argument in enumerate(launch["arguments"][:3]):
        found[argument["allocation"]].append((index, argument))
    return [(members[0][0], [argument for _, argument in members]) for members in found.values()]


def united(parts, key):
    return set().union(*(byte_set(part[key]) for part in parts))


def touched(group, index):
    return byte_set(group["args"][index]["read"]) | byte_set(group["args"][index]["write"])


def check_footprint(what, parts, truth):
    for mine, theirs in WAYS:
        may, must, real = united(parts, mine), united(parts, "certainly_" + mine), byte_set(truth[theirs])
        if real - may:
            yield f"{what}: byte {min(real - may)} is {mine}, but missed"
        if must - real:
            yield f"{what}: byte {min(must - real)} is not {mine}, but said to be for certain"
        if all(part["exact"] for part in parts) and may != real:
            yield f"{what}: {mine} is not exact"


def check_split(launch, truth):
    split = launch["split"]
    owners = [[g for g in truth["groups"] if 0 <= g["id"][split["dimension"]] - d["first_group"] < d["groups"]]
              for d in split["devices"]]
    if sum(map(len, owners)) != len(truth["groups"]):
        yield "the split does not hold each group once"
    clash = False
    for index, arguments in allocations(launch):
        reads, writes = ([united([g["args"][index] for g in own], way) for own in owners] for way in ("read", "write"))
        clash |= any(writes[i] & (reads[j] | writes[j]) for i in range(len(owners)) for j in range(len(owners)) if i != j)
        for device, read, written in zip(split["devices"], reads, writes):
            shares = [share for share in device["arguments"] if share["name"] in [a["name"] for a in arguments]]
            sent, fetched = united(shares, "send"), united(shares, "fetch")
            if read - sent or written - fetched or fetched - written - sent:
                yield f"the split of {arguments[0]['name']} loses data"
    if split["safe"] is clash:
        yield f"the split's safe is {split['safe']}"


def check_conflicts(launch, truth):
    if launch["groups_independent"] is truth["conflict"]:
        yield f"groups_independent is {launch['groups_independent']}"
    groups = {tuple(g["id"][:truth["dim"]]): g for g in truth["groups"]}
    for conflict in launch["conflicts"]:
        first, second = (groups[tuple(conflict[side]["group"])] for side in ("first", "second"))
        index = "ab".index(conflict["first"]["argument"])
        is_real = conflict["byte"] in byte_set(first["args"][index]["write"]) & touched(second, index)
        if first is second or (conflict["certain"] and not is_real):
            yield f"no such conflict: {conflict}"


def check(launch, truth):
    if launch["problem"] or any(entry["certain"] for entry in launch["out_of_bounds"]):
        yield f"problem {launch['problem']}, out of bounds {launch['out_of_bounds']}"
    for index, arguments in allocations(launch):
        name, first_group = arguments[0]["name"], truth["groups"][0]["args"][index]
        yield from check_footprint(name, arguments, truth["args"][index])
        yield from check_footprint(f"{name} in group 0", [a["group"] for a in arguments], first_group)
        if truth["local"] == [1, 1, 1]:
            yield from check_footprint(f"{name} in item 0", [a["item"] for a in arguments], first_group)
    yield from check_conflicts(launch, truth)
    yield from check_split(launch, truth)


def main():
    phtrace, runner, first, count = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
    kernels = [Kernel(f"k{seed}", seed) for seed in range(first, first + count)]
    Path("random.cl").write_text(PRELUDE + "".join(kernel.source for kernel in kernels))
    Path("truth.jsonl").write_text("")
    done = subprocess.run([phtrace, "-opencl", "-devices", str(DEVICES), "-json", "report.json", "--", runner, "random.cl"],
                          input="".join(kernel.launch() for kernel in kernels), text=True, stderr=subprocess.PIPE,
                          env={**os.environ, "FOOTPRINT_OUT": "truth.jsonl", "FOOTPRINT_GROUPS": "1"})
    if done.returncode:
        sys.exit(done.stderr)
    launches = json.loads(Path("report.json").read_text())["launches"]
    truths = map(json.loads, Path("truth.jsonl").read_text().splitlines())
    counts = collections.Counter(wrong=0)
    for kernel, launch, truth in zip(kernels, launches, truths, strict=True):
        faults = list(check(launch, truth))
        if faults:
            print(kernel.launch() + "\n".join(faults))
        counts.update(kernels=1, wrong=bool(faults), exact=all(a["exact"] for a in launch["arguments"][:3]),
                      independent=launch["groups_independent"] is True,
                      conflicting=launch["groups_independent"] is False,
                      over_budget=any(a["doubts"] == ["budget"] for a in launch["arguments"][:3]))
    print(json.dumps(counts))
    return counts["wrong"] > 0


sys.exit(main())
