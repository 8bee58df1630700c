#!/usr/bin/env bats
# Code that comes and goes, and programs that the translate engine must let go.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

build_plugins() {
	build plugin "$1 -shared -fPIC"
	mv plugin first.so
	build plugin "$1 -shared -fPIC -DSECOND"
	mv plugin second.so
}

@test "libraries that take each other's place" {
	for how in "${BUILDS[@]}"; do
		build host "$how"
		build_plugins "$how"
		trace 0 -- ./host ./first.so ./second.so ./first.so
		same "$output" 121
		report_has .complete
		counts first_table 16 16
		counts second_table 12 12
	done
}

@test "a name in a library that is loaded later needs -pending" {
	build host
	build_plugins "gcc -O2"
	trace 125 -var second_table -- ./host ./first.so ./second.so
	contains "$stderr" -pending
	trace 0 -pending -var second_table -- ./host ./first.so ./second.so
	report_has '[.objects[] | [.name, .reads, .writes]] == [["second_table", 12, 12]]'
}

@test "generated code that is never writable and executable at once is traced" {
	build jit
	trace 0 -- ./jit protected
	report_has .complete
	counts cells 8 8
}

@test "code that can change unseen runs natively, with a warning" {
	build jit
	for how in writable aliased; do
		trace 0 -- ./jit "$how"
		report_has '(.complete | not) and any(.warnings[]; test("writable code"))'
	done
}

@test "the step engine traces every kind of generated code" {
	build jit
	for how in writable protected aliased; do
		trace 0 -engine step -- ./jit "$how"
		report_has .complete
		counts cells 8 8
	done
}

@test "a program that installs a seccomp filter, or takes GS, is let go first" {
	build intolerant
	for reason in seccomp GS; do
		trace 0 -- ./intolerant "${reason,,}"
		same "$output" "done"
		report_has "(.complete | not) and any(.warnings[]; test(\"$reason\"))"
		counts before 10 10
		counts after 0 0
	done
}
