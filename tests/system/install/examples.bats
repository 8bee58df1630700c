#!/usr/bin/env bats
# The examples of the docs run as they are written, and give the verdicts and hints that they show.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

ROOT=$BATS_TEST_DIRNAME/../../..

# follow PAGE: runs its commands, but for the slow ones that only measure.
follow() {
	local page=$ROOT/docs/$1.md command finding
	cp -r "$ROOT/examples" .
	while read -r command; do
		echo "\$ $command"
		eval "$command" </dev/null 2>&1
	done < <(sed -n '/ -check /d; s/^\$ //p' "$page") >shown.txt
	cat shown.txt
	while read -r finding; do
		grep -qF -- "$finding" shown.txt || fail "$1.md shows \"$finding\""
	done < <(grep -oP '\S+:\d+: (hint|parallel|reduction|dependent):|#pragma omp.*|![$]omp.*|.*: legal$|[RW]: [01.]+$' "$page")
}

@test "the report" { follow report; }
@test "choosing what to trace" { follow objects; }
@test "finding loops" { follow loops; }
@test "the patch" { follow patch; }
@test "Fortran" { follow fortran; }
@test "what-ifs" { follow whatif; }
@test "an OpenCL launch" { follow opencl; }
