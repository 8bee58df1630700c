#!/usr/bin/env bats
# What cannot be played back right is refused.
# shellcheck disable=SC2154 # `run` sets $stderr
load helpers

prepare() {
	compile habits.c
	record 0 work "$1"
	plan 2
}

@test "another binary, other arguments, and what is no plan" {
	prepare plain
	refused 'number 1 was "plain"' other
	refused 'number 1 was "plain"'
	refused 'there was no "more"' plain more
	run -127 phtrace play plan -- ./missing plain
	run -125 phtrace play run.pht -- ./program plain
	contains "$output" "is a trace, not a plan"
	head -c "$(($(wc -c <plan) - 9))" plan >cut.plan
	run -125 phtrace play cut.plan -- ./program plain
	contains "$output" "cut or damaged"
	echo {} >graph.json
	run -125 phtrace play graph.json -- ./program plain
	contains "$output" "trace saved with -fragments"
	run -125 phtrace play plan
	contains "$output" "a plan and a program"
	compile habits.c "gcc -O1"
	refused "is not the binary that was recorded" plain
}

@test "without the player or mpirun, it says what to install" {
	prepare plain
	cp "$PHTRACE" alone
	run -125 ./alone play plan -- ./program plain
	contains "$output" "libopenmpi-dev"
	run -125 env PATH=/nowhere "$PHTRACE" play plan -- ./program plain
	contains "$output" "openmpi-bin"
}

@test "changed input: standard input, a file, a variable" {
	prepare stdin < <(echo 7)
	echo 7 >number
	INPUT=number plays_alike 0 stdin
	refused "the standard input is not the recorded one" stdin <<<8
	prepare file
	plays_alike 0 file
	echo 8 >number
	refused "/number has changed since the recording" file
	rm number
	refused "it has not read" file
	prepare variable
	NUMBER=1 refused "the environment variable NUMBER" variable
	same "$output" ""
}

@test "a run that leaves the recorded calls" {
	prepare plain
	echo >seed
	refused "before call 1, of work: the call has other arguments" plain
	mv seed more
	refused "after its last call: it makes more calls" plain
	same "$output" ""
	mv more fewer
	refused "before call 8, of work: the program has exited" plain
	mv fewer data
	refused "other data were prepared for the calls" plain
	same "$output" ""
}

@test "once a program may have a seed, the code between calls can read and write anything" {
	prepare seeded
	echo >peek
	plays_alike 0 seeded
	mv peek poke
	refused "before call 5, of work: the call has other data to read" seeded
}

@test "runs that can be balanced, but not played" {
	local habit reason
	compile habits.c
	while read -r habit reason; do
		record 0 work "$habit" </dev/null
		contains "$stderr" "can be balanced, but not played"
		plan 2
		report_has '[.balance.schedule[] | select(.name == "work" and .end > .start)] | length == 8'
		refused "$reason" "$habit" </dev/null
	done <<-END
		print a call of work
		map a call of work maps or unmaps memory
		clock a call of work reads a clock
		counter a call of work reads a clock
		jump a call of work is left by an exception or a jump
		random random numbers
		signal handles a signal
		threads several threads
	END
}
