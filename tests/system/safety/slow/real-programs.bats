#!/usr/bin/env bats
# Real programs and runtimes give their native output. `make real-programs` runs this.
# shellcheck source=../helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

export BATS_TEST_TIMEOUT=3600
PROGRAMS=$BATS_TEST_DIRNAME/programs

# as_native [OPTION...] -- PROG [ARG...]: in the default mode and with -loops. Leaves the last report.
as_native() {
	local extra=() loops
	while [[ $1 != -- ]]; do
		extra+=("$1")
		shift
	done
	limited "${@:2}" | without_times >native
	[[ -s native ]]
	for loops in "" -loops; do
		trace 0 "${extra[@]}" ${loops:+"$loops"} "$@"
		without_times <<<"$output" | diff native -
		report_has '.engine == "translate" and all(.warnings[]; test("no longer traced") | not)'
	done
}

without_times() {
	sed -E 's/^(Ran [0-9]+ tests) in .*/\1/'
}

# python_tests MODULE...: of its own test suite.
python_tests() {
	as_native -- python3.11-dbg -c 'import sys, unittest; sys.stderr = sys.stdout; unittest.main(None)' \
		--verbose --buffer "${@/#/test.test_}"
	report_has '.accesses > 1000000'
}

@test "python3.11-dbg on part of its test suite" {
	python_tests bisect binascii
}

@test "python3.11-dbg on its tests of threads, children and mappings" {
	python_tests thread fork1 mmap
}

@test "sqlite3, whose own code has no debug information" {
	as_native -pending -- sqlite3 -bail :memory: ".read $PROGRAMS/queries.sql"
}

@test "a static program with SQLite in it" {
	gcc -g -O2 -static -o database "$PROGRAMS/database.c" -lsqlite3 -lm 2>/dev/null
	as_native -- ./database "$(cat "$PROGRAMS/queries.sql")"
	report_has .complete
}

@test "a gfortran program" {
	for level in -O0 -O2; do
		gfortran -g "$level" -o heat "$PROGRAMS/heat.f90"
		as_native -- ./heat
		report_has 'any(.objects[]; .name == "plate") and (.loops | length > 0)'
	done
}

@test "a Rust program with threads and a panic" {
	for level in 0 2; do
		rustc -g -C "opt-level=$level" -o words "$PROGRAMS/words.rs"
		as_native -- ./words
		report_has '.accesses > 0'
	done
}

@test "an OpenMP program" {
	for level in -O0 -O2; do
		gcc -g "$level" -fopenmp -o sieve "$PROGRAMS/sieve.c"
		OMP_NUM_THREADS=4 as_native -- ./sieve
		report_has 'any(.objects[]; .name == "composite")'
	done
}
