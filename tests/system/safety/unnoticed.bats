#!/usr/bin/env bats
# The program cannot tell that it runs from a copy of its code.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "code is changed through its file, through /proc and by discarding its pages" {
	build notices "gcc -O2 -Wl,-z,now"
	for mode in translate step; do
		runs_well "$mode" 2 ./notices code
		report_has .complete
	done
}

@test "code is changed through a second mapping" {
	build notices
	trace 0 -- ./notices 2 alias
	report_has '(.complete | not) and any(.warnings[]; test("writable code"))'
}

@test "alignment checks do not trip over the engine's accesses" {
	build notices "gcc -O1"
	for mode in translate loops; do
		choose_mode "$mode"
		trace 0 "${options[@]}" -- ./notices 1 alignment
		report_has '.complete == any(.objects[]; .name == "wide" and .writes == 4000)'
	done
}

@test "the heap of a program at a fixed address can grow by 3 GiB" {
	build notices "gcc -O2 -no-pie -fno-pie"
	./notices 1 heap || skip "this machine does not overcommit so much"
	runs_well translate 2 ./notices heap
	report_has .complete
}

@test "a program that needs all of its address-space limit is let go first" {
	build notices
	trace 0 -- ./notices 2 limit
	report_has '(.complete | not) and any(.warnings[]; test("ulimit -v"))'
}

@test "a loop over two mappings of one buffer is not called parallel" {
	build notices "gcc -O1"
	line=$(grep -n '// carried' "$TRACEES/notices.c" | cut -d : -f 1)
	for what in sum late-sum; do
		trace 0 -loops -- ./notices 1 "$what"
		report_has "[.loops[] | select(.line == $line and .function == \"sum_through_alias\").verdict] == [\"unknown\"]"
		report_has 'any(.warnings[]; test("at two addresses"))'
	done
}
