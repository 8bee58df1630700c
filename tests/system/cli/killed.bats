#!/usr/bin/env bats
# The target outlives a phtrace that is killed.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# Not waits: these choose the moments of the kills, from start-up to steady tracing.
MOMENTS=(0 0.003 0.006 0.01 0.015 0.02 0.03 0.05 0.08 0.15)

# The guardian has no parent left to wait for it, but it holds this pipe until it ends.
kill_front_at_each_moment() {
	local before moment
	build workers
	start ./workers
	before=$(snapshot "$target")
	choose_engine "$1" 'cells[1][5]'
	mkfifo alive
	for moment in "${MOMENTS[@]}"; do
		"$PHTRACE" "${options[@]}" -p "$target" 9>alive >/dev/null 3>&- 7>&- &
		front=$!
		started+=("$front")
		exec 9<alive
		sleep "$moment"
		kill -KILL "$front"
		reap "$front"
		limited cat <&9
		exec 9<&-
		diff <(echo "$before") <(snapshot "$target")
		tell inspect
		hear clean
	done
	trace 0 -duration 0.2 -p "$target"
	report_has '.engine == "translate" and .accesses > 0'
	finish
}

@test "the front is killed at any moment under translate" {
	kill_front_at_each_moment translate
}

@test "the front is killed at any moment under step" {
	kill_front_at_each_moment step
}

@test "the front is killed at any moment under watch" {
	kill_front_at_each_moment watch
}

@test "a launched program outlives the front under each engine" {
	build interactive
	for engine in "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[1]'
		start "$PHTRACE" "${options[@]}" -- ./interactive
		program=$(child_of "$(child_of "$target")")
		tell during
		kill -KILL "$target"
		reap "$target"
		hear "got during"
		await is_untraced "$program"
		end_input
	done
}

# Nothing can undo a system call that is being injected, so this waits until every thread has run.
has_recorded_accesses() {
	phtrace report attached.pht -json - 2>/dev/null | jq -e '.accesses > 100000' >/dev/null
}

@test "the guardian is killed under translate, and the program can be traced again" {
	build workers
	start ./workers orphaned
	for _ in {1..3}; do
		attach -engine translate
		await has_recorded_accesses
		kill -KILL "$(child_of "$front")"
		reap "$front"
		same "$status" 125
		contains "$(cat front.err)" "guardian process was killed"
		report_has '.complete | not'
	done
	before=$(snapshot "$target")
	trace 0 -engine translate -duration 0.2 -p "$target"
	report_has '.accesses > 0'
	diff <(echo "$before") <(snapshot "$target")
	tell inspect
	hear clean
	finish
}

@test "both processes are killed under translate, and a program under a storm of signals finishes" {
	build storm
	"$PHTRACE" -o attached.pht -- ./storm 2000 1000 >counts 2>errors 3>&- &
	front=$!
	started+=("$front")
	await has_recorded_accesses
	guardian=$(child_of "$front")
	program=$(child_of "$guardian")
	kill -KILL "$guardian" "$front"
	reap "$front"
	await in_state "$program" 'Z?'
	same "$(wc -l <counts)" 11
	run -1 grep failed errors
}
