#!/usr/bin/env bats
# A slice of the generated programs. `make generated` runs 2,000.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"
export BATS_TEST_TIMEOUT=300

generated() {
	PHTRACE=$PHTRACE python3 -B "$BATS_TEST_DIRNAME/main.py" --folder "$BATS_TEST_TMPDIR/seeds" "$@"
}

# counted NAME: its count in the summary.
counted() {
	sed -n "s/^$1: //p" <<<"$output"
}

@test "patched programs print what the originals do" {
	run -0 generated 73 92
	(($(counted programs) == 20))
	(($(counted gcc) && $(counted clang) && $(counted 'g++') && $(counted 'clang++') && $(counted gfortran)))
	(($(counted pragmas) >= 30))
	(($(counted proved) >= 15 && $(counted observed) >= 8))
}

@test "a patch that lacks its reduction clauses is caught" {
	cat >careless <<-END
		#!/bin/bash
		[[ \$1 == patch ]] || exec "$PHTRACE" "\$@"
		"$PHTRACE" "\$@" | sed -E '/^\+.*omp/s/ reduction\([^)]*\)//g'
	END
	chmod +x careless
	PHTRACE=$PWD/careless run -1 generated 79 82
	[[ $output == *'FAIL seed '*' prints '* ]]
}

@test "no atomic stands before a macro, and a region shares the inner counter that it copies" {
	generated 9025
	generated 9148
}

@test "a fold into what a callee sets by another name is no reduction" {
	generated 9421 --kernel 3
}

@test "an element that a register passes on, between two names for one array, is not missed" {
	generated 3170 --kernel 2
}
