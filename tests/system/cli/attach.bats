#!/usr/bin/env bats
# Attaching and detaching leave a running program as it was.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# come_and_go ENGINE [THREAD]: traces the workers for a moment.
come_and_go() {
	local before
	before=$(snapshot "$target" "${2:-}")
	choose_engine "$1" 'cells[1][5]'
	trace 0 "${options[@]}" -duration 0.3 -p "$target"
	contains "$output" cells
	report_has ".engine == \"$1\" and .attached and .end.how == \"detached\" and .accesses > 0"
	diff <(echo "$before") <(snapshot "$target" "${2:-}")
	tell inspect
	hear clean
}

@test "a busy program with threads, under each engine" {
	for how in "gcc -O2" "clang -O0"; do
		build workers "$how"
		start ./workers
		for engine in "${ENGINES[@]}" translate; do
			come_and_go "$engine"
		done
		finish
	done
}

@test "a static program" {
	build workers "gcc -O2 -static"
	start ./workers
	come_and_go translate
	finish
}

@test "a program whose first thread has exited" {
	build workers
	start ./workers headless
	await grep -q '^State:.Z' "/proc/$target/status"
	thread=$(find "/proc/$target/task" -mindepth 1 -maxdepth 1 ! -name "$target" -printf '%f\n' -quit)
	for engine in "${ENGINES[@]}"; do
		come_and_go "$engine" "$thread"
	done
	run -0 phtrace vars -p "$target"
	contains "$output" cells
	finish
}

@test "threads that are blocked in system calls do not notice" {
	build blocked "gcc -O2 -Wl,-z,now"
	start ./blocked
	for engine in "${ENGINES[@]}"; do
		await in_state "$target" S
		before=$(snapshot "$target")
		choose_engine "$engine" 'cells[1]'
		trace 0 "${options[@]}" -duration 0.05 -p "$target"
		await in_state "$target" S
		diff <(echo "$before") <(snapshot "$target")
	done
	finish
}

@test "blocked threads wake up under each engine, and the exit is reported" {
	build blocked "gcc -O2 -Wl,-z,now" # lazy binding takes many steps
	for engine in "${ENGINES[@]}"; do
		start ./blocked
		await in_state "$target" S
		choose_engine "$engine" 'cells[1]'
		attach "${options[@]}"
		finish
		reap "$front"
		same "$status" 0
		report_has '.end.how == "exited" and .end.code == 0'
		[[ $engine == watch ]] || counts cells 8 8
		[[ $engine != watch ]] || report_has '.accesses == 2'
	done
}

@test "a large write that is cut short loses and repeats nothing" {
	build writer
	start ./writer
	await in_state "$target" S
	trace 0 -duration 0.05 -p "$target"
	finish
}

@test "a stopped program stays stopped" {
	build workers
	start ./workers
	kill -STOP "$target"
	await in_state "$target" T
	before=$(snapshot "$target")
	for engine in "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[1][5]'
		trace 0 "${options[@]}" -duration 0.1 -p "$target"
		report_has '.accesses == 0'
		await in_state "$target" T
		diff <(echo "$before") <(snapshot "$target")
	done
	kill -CONT "$target"
	tell inspect
	hear clean
	finish
}

@test "a program can be continued and stopped while it is traced" {
	build interactive
	for engine in "${ENGINES[@]}"; do
		start ./interactive
		kill -STOP "$target"
		await in_state "$target" T
		choose_engine "$engine" 'cells[1]'
		attach "${options[@]}"
		kill -CONT "$target"
		tell once
		hear "got once"
		await in_state "$target" S
		kill -STOP "$target"
		await in_state "$target" t
		detach INT
		await in_state "$target" T
		[[ $engine != watch ]] || report_has '.accesses == 2'
		[[ $engine == watch ]] || counts cells 1000 1000
		kill -CONT "$target"
		finish
	done
}

@test "SIGINT, SIGTERM and SIGHUP each detach and report" {
	build interactive
	start ./interactive
	for signal in INT TERM HUP; do
		attach
		tell "$signal"
		hear "got $signal"
		detach "$signal"
		counts cells 1000 1000
	done
	finish
}

@test "the program's death by a signal is reported" {
	build workers
	for signal in TERM KILL KILL KILL KILL KILL; do
		start ./workers
		attach
		kill "-$signal" "$target"
		reap "$target"
		same "$status" $((128 + $(kill -l "$signal")))
		reap "$front"
		same "$status" 0
		report_has ".end.how == \"signalled\" and .end.code == $(kill -l "$signal")"
	done
}

@test "a program that keeps starting threads" {
	build threads
	start ./threads churn
	for engine in "${ENGINES[@]}" "${ENGINES[@]}" "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[1][5]'
		trace 0 "${options[@]}" -duration 0.05 -p "$target"
		is_untraced "$target"
		run -1 grep memfd:phtrace "/proc/$target/maps"
	done
	finish
}

@test "a seccomp filter makes the default engine fall back, and a chosen one refuse" {
	build workers
	start ./workers filtered
	trace 125 -engine translate -p "$target"
	contains "$stderr" seccomp
	trace 0 -duration 0.3 -p "$target"
	contains "$stderr" "falling back to step"
	report_has '.engine == "step" and .accesses > 0'
	finish
}
