#!/usr/bin/env bats
# Attaching and detaching at the most awkward moments.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

go() {
	tell go
	hear "$1"
}

@test "a signal frame is made under the tracer and used without it, and the reverse" {
	build in_handler
	start ./in_handler
	for mode in "${ENGINES[@]}"; do
		choose_mode "$mode"
		attach "${options[@]}"
		go inside
		detach INT
		go outside
		go inside
		attach "${options[@]}"
		go outside
		detach INT
	done
	finish
}

@test "detaching holds no thread while another waits in vfork" {
	build slow_spawn
	start ./slow_spawn
	for mode in translate watch; do
		choose_mode "$mode"
		attach "${options[@]}"
		go inside
		kill -INT "$front"
		await grep -q '^TracerPid:.0' "/proc/$target/status"
		go outside
		reap "$front"
		same "$status" 0
		is_left_alone
	done
	finish
}

@test "attaching is refused while a thread waits in vfork, and works afterwards" {
	build slow_spawn
	start ./slow_spawn
	go inside
	trace 125 -p "$target"
	contains "$stderr" "cannot be stopped"
	is_left_alone
	go outside
	attach
	go inside
	go outside
	detach INT
	counts cells 8 8
	finish
}

@test "a stop and a continue that race with attach and detach both take effect" {
	build red_zone
	start ./red_zone 0
	for mode in "${ENGINES[@]}"; do
		choose_mode "$mode"
		start_attach "${options[@]}"
		kill -STOP "$target"
		await test -s attached.pht
		kill -CONT "$target"
		kill -STOP "$target"
		detach INT
		await in_state "$target" T
		attach "${options[@]}"
		kill -CONT "$target"
		detach INT
		still_works
	done
	finish
}

@test "a signal that is sent while the threads are held for the detach is not lost" {
	build red_zone
	for mode in "${ENGINES[@]}"; do
		start ./red_zone 0
		choose_mode "$mode"
		attach "${options[@]}"
		kill -TERM "$front" "$target"
		reap "$target"
		same "$status" 143
		reap "$front"
		same "$status" 0
	done
}

@test "nothing is injected into a program that intercepts its own system calls" {
	printf '6.4\n%s\n' "$(uname -r)" | sort -CV || skip "this kernel does not tell"
	build demands
	start ./demands 0 intercepts
	trace 125 -engine translate -p "$target"
	contains "$stderr" intercepts
	visit watch
	finish
}

@test "where ptrace is forbidden, phtrace refuses and does not hang" {
	export LSAN_OPTIONS=detect_leaks=0 # a sanitized build's leak check needs ptrace too
	build without_ptrace
	build red_zone
	start ./red_zone 0
	run -125 limited ./without_ptrace "$PHTRACE" -p "$target"
	contains "$output" "cannot trace process $target"
	finish
	run --separate-stderr -125 limited ./without_ptrace "$PHTRACE" -- ./red_zone 1
	same "$output" ""
	contains "$stderr" "cannot trace process"
}
