#!/usr/bin/env bats
# Threads, child processes and exec.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "a forked child is traced only with -f" {
	for how in "${BUILDS[@]}"; do
		build family "$how"
		trace 0 -- ./family fork
		counts in_child 0 0
		counts after 40 40
		trace 0 -f -- ./family fork
		report_has .complete
		counts before 10 10
		counts in_child 20 20
		counts after 40 40
	done
}

@test "fork under the step and watch engines" {
	build family
	trace 0 -engine step -f -- ./family fork
	counts in_child 20 20
	trace 0 -engine watch -var 'in_child[1]' -- ./family fork
	report_has '.accesses == 0'
	trace 0 -engine watch -var 'in_child[1]' -f -- ./family fork
	report_has '.accesses == 2'
}

@test "vfork and posix_spawn" {
	build family
	for engine in translate step; do
		for how in vfork spawn; do
			trace 0 -engine "$engine" -- ./family "$how"
			counts after_exec 0 0
			counts after 40 40
			trace 0 -engine "$engine" -f -- ./family "$how"
			counts after_exec 30 30
			counts after 40 40
		done
	done
}

@test "exec is followed, from any thread" {
	build family
	for engine in translate step; do
		for how in exec thread-exec; do
			trace 7 -engine "$engine" -- ./family "$how"
			counts before 10 10
			counts after_exec 30 30
		done
	done
}

@test "-f follows a child that outlives its parent" {
	build family
	trace 0 -f -- ./family orphan
	same "$output" child
	counts in_child 20 20
}

@test "-pending waits for the program that a wrapper execs" {
	build simple
	trace 5 -pending -var cells -- env ./simple exit 5
	report_has '[.objects[].name] == ["cells"]'
	counts cells 10 10
	trace 0 -pending -var nothing -- env ./simple
	report_has 'any(.warnings[]; test("nothing"))'
	trace 0 -pending -- true
	report_has 'any(.warnings[]; test("debug information"))'
}

@test "-f traces the programs of a shell's pipeline" {
	build simple
	trace 0 -f -- sh -c './simple | cat; ./simple'
	same "$output" $'ran\nran'
	counts cells 20 20
}

@test "threads that start and end are counted exactly" {
	for how in "${BUILDS[@]}"; do
		build threads "$how"
		trace 0 -- ./threads waves 50
		report_has .complete
		counts cells 3200 3200
	done
	trace 0 -engine step -- ./threads waves 2
	counts cells 128 128
	trace 0 -engine watch -var 'cells[3][1]' -- ./threads waves 50
	report_has '.accesses == 100'
}

@test "exit and exec while threads are being started" {
	build threads
	for _ in {1..12}; do
		for how in exit exec; do
			trace 3 -- ./threads "$how"
			report_has .complete
			trace 3 -engine watch -var 'cells[3][1]' -- ./threads "$how"
			report_has .complete
		done
	done
}
