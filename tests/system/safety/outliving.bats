#!/usr/bin/env bats
# The target outlives a front that crashes and a guardian that is killed. See also ../cli/killed.bats.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "the front crashes in mid-loop in each mode, and the program can be traced again" {
	build tight
	start ./tight 0 20000
	for mode in "${MODES[@]}"; do
		choose_mode "$mode"
		for signal in SEGV ABRT; do
			attach "${options[@]}"
			[[ $mode == step ]] || still_works
			kill "-$signal" "$front"
			reap "$front"
			await is_untraced "$target"
			is_left_alone
		done
	done
	visit translate
	finish
}

@test "the guardian is killed in mid-loop, under signals" {
	build tight
	start ./tight 0 500
	for mode in translate loops translate; do
		choose_mode "$mode"
		attach "${options[@]}"
		still_works # so all its code has been copied
		kill_guardian
		still_works
	done
	finish
}

@test "a thread that stays in a killed phtrace's cache is unharmed by the next" {
	build spinner
	for interval in 0 20000; do
		start ./spinner 0 "$interval"
		attach
		still_works
		kill_guardian
		for mode in translate watch translate step translate translate; do
			choose_mode "$mode"
			trace 0 "${options[@]}" -duration 0.03 -p "$target"
			still_works
		done
		finish
	done
}

@test "a stopped front that is then killed lets the program go on" {
	build forks
	start ./forks 0
	for mode in "${ENGINES[@]}"; do
		choose_mode "$mode"
		attach "${options[@]}"
		kill -STOP "$front"
		await in_state "$front" T
		kill -KILL "$front"
		reap "$front"
		await is_untraced "$target"
		still_works
	done
	finish
}

@test "a front that does not answer keeps the program no longer than -duration, or a signal to detach" {
	build shuffle
	start ./shuffle 0
	for mode in translate watch; do
		choose_mode "$mode"
		[[ $mode == translate ]] || options+=(-duration 0.5)
		attach "${options[@]}"
		still_works
		kill -STOP "$front" 2>/dev/null || true # on a slow machine the duration is over first
		if [[ $mode == translate ]]; then
			await in_state "$front" T
			kill -INT "$front"
		fi
		await is_untraced "$target"
		is_left_alone
		still_works
		kill -CONT "$front" 2>/dev/null || true
		reap "$front"
		same "$status" 0
		report_has '.complete and .end.how == "detached"'
	done
	finish
}

@test "the guardian is killed while it maps memory into children and new threads" {
	build churn
	for ((kills = 0; kills < 24; kills++)); do
		start ./churn 0
		attach -f
		sleep "0.00$((kills % 10))"
		kill_guardian
		still_works
		finish
	done
}
