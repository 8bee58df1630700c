#!/usr/bin/env bats
# Input beyond the limits of docs/limits.md is refused or passed over, well within the tests' time limit.
# shellcheck disable=SC2154 # the helpers set stderr
load ../cli/helpers

# repeat COUNT TEXT
repeat() {
	yes "$2" | head -n "$1" | tr -d '\n'
}

# refuses MESSAGE ARG...
refuses() {
	run -125 phtrace "${@:2}"
	contains "$output" "$1"
}

@test "files that are too large or too deep" {
	truncate -s 1025M large
	refuses "more than 1 GiB of JSON" balance large
	refuses "File too large" kernel /dev/zero -global 1
	repeat 100000 '[' >deep.json
	refuses "maximum parsing depth" balance deep.json
	refuses "not a phtrace trace" report /dev/zero
	refuses "not an ELF program" vars /dev/zero
}

@test "options that are too large or too deep" {
	refuses "nested too deeply" -var "$(repeat 50000 '(')a" -- true
	refuses "more than 32 steps" whatif run.pht "$(repeat 33 'reverse ')"
	refuses "from 1 to 4096" -cores 4097 -- true
	refuses "from 1 to 100000000" -sample 1G -- true
}

# The text is changed after the build, which has only the first lines in common with it.
@test "source text that is too deep or too long" {
	printf 'volatile int v[9];\nint main(void) {\nfor (int i = 0; i < 9; i++) v[i] = i;\n}\n' >deep.txt
	gcc -g -xc -o program deep.txt
	repeat 100000 'for (;;)' >>deep.txt
	touch program
	trace 0 -loops -- ./program
	report_has '[.loops[] | [.line, .verdict]] == [[3, "unknown"]]'

	printf 'integer, volatile :: v(9)\ndo i = 1, 9\nv(i) = i\nend do\nend\n' >long.f90
	gfortran -g -o program long.f90
	{ head -n 4 long.f90 && seq -f 'a%.0f = 1' 200000 && echo end; } >longer
	mv longer long.f90
	touch program
	trace 0 -loops -- ./program
	report_has '[.loops[] | [.line, .verdict]] == [[2, "parallel"]]'
}
