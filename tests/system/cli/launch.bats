#!/usr/bin/env bats
# A launched program behaves, and ends, as it would alone.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "exits with the program's status under each engine" {
	build simple
	for engine in "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[2]'
		for code in 0 42; do
			trace "$code" "${options[@]}" -- ./simple exit "$code"
			same "$output" ran
			contains "$stderr" "exit status $code"
			report_has ".engine == \"$engine\" and .complete and .end.how == \"exited\" and .end.code == $code"
		done
	done
}

@test "dies by the program's signal, and still reports" {
	build simple
	for name in SEGV ABRT TERM KILL TRAP PIPE; do
		number=$(kill -l "$name")
		run -$((128 + number)) limited env --default-signal "$PHTRACE" -json report.json -- ./simple signal "$number"
		report_has ".end.how == \"signalled\" and .end.code == $number"
		counts cells 10 10
	done
}

@test "is killed by that signal, and does not just exit with its number" {
	build simple
	# xargs exits with 125 if its command was killed, and with 123 for an exit status.
	run -125 limited xargs "$PHTRACE" -- ./simple signal <<<15
	run -123 limited xargs "$PHTRACE" -- ./simple exit <<<143
}

@test "passes on the arguments, environment, signal handling, descriptors and streams" {
	build surroundings
	unusual=(env --block-signal=USR1 --block-signal=TERM --ignore-signal=CHLD --ignore-signal=HUP
		--ignore-signal=TSTP ODD='a b')
	limited "${unusual[@]}" ./surroundings -f '' 'x y' <<<input >native 2>errors 9</dev/null
	contains "$(cat native)" "ignored 17"
	limited "${unusual[@]}" "$PHTRACE" -o saved.pht -json report.json -- ./surroundings -f '' 'x y' \
		<<<input >traced 2>errors 9</dev/null
	diff native traced
	same "$(head -n 1 errors)" "on standard error"
}

@test "a stream that is closed stays closed for the program" {
	build surroundings
	without_input() { limited bash -c 'exec "$@" <&- 2>&-' - "$@"; }
	without_input ./surroundings >native
	without_input "$PHTRACE" -json report.json -- ./surroundings >traced
	diff native traced
	report_has .complete
}

@test "finds the program in PATH" {
	build simple
	PATH=$PWD:$PATH trace 0 -- simple
	counts cells 10 10
}

@test "-duration lets a launched program go on, and waits for it" {
	build interactive
	start "$PHTRACE" -duration 0.3 -json report.json -- ./interactive
	program=$(child_of "$(child_of "$target")")
	await is_untraced "$program"
	run -1 grep memfd:phtrace "/proc/$program/maps"
	tell later
	hear "got later"
	finish
	report_has '.end.how == "exited" and .end.seconds >= 0.3 and .objects[0].writes <= 1000'
}

@test "SIGTERM to phtrace gives a report, and leaves a launched program running" {
	build interactive
	start "$PHTRACE" -json report.json -- ./interactive
	kill -TERM "$target"
	reap "$target"
	same "$status" 143
	counts cells 1000 1000
	tell later
	hear "got later"
	end_input
}

@test "a launched program that is stopped stays so until it is continued" {
	build interactive
	start "$PHTRACE" -json report.json -- ./interactive
	program=$(child_of "$(child_of "$target")")
	kill -STOP "$program"
	await in_state "$program" t
	tell later
	run ! read -r -t 0.2 <&8 # nothing comes
	kill -CONT "$program"
	hear "got later"
	finish
	counts cells 2000 2000
}

@test "static and non-PIE programs" {
	for how in "gcc -O2 -static" "clang -O0 -static" "gcc -O0 -static-pie" "gcc -O2 -no-pie -fno-pie" \
		"clang -O2 -no-pie -fno-pie" "gcc -O2 -Wl,-z,norelro" "gcc -O2 -Wl,-z,now"; do
		build simple "$how"
		trace 0 -- ./simple
		report_has .complete
		counts cells 10 10
		counts block 30 30
	done
}

@test "more than 2 GB of bss" {
	for how in "gcc -O0 -no-pie -fno-pie" "gcc -O2 -no-pie -fno-pie" "gcc -O2" "clang -O2 -no-pie -fno-pie"; do
		build huge "$how -mcmodel=medium"
		./huge || skip "this machine cannot map 6 GB"
		trace 0 -- ./huge
		report_has '.complete and .engine == "translate"'
		counts near 10 10
		counts vast 100 100
		counts beyond 50 50
	done
}
