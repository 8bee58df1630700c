#!/usr/bin/env bats
# The patch follows the plan, and -check tries it on a copy.
# shellcheck source=../skeletons/helpers.bash
source "$BATS_TEST_DIRNAME/../skeletons/helpers.bash"

export OMP_WAIT_POLICY=passive
BUILD='gcc -g -O2 -fopenmp primes.c -o primes'

enter_project() {
	use_known_machine
	mkdir project scratch
	export TMPDIR=$PWD/scratch
	echo 9000 >input
	cp "$TRACEES/primes.c" project
	cd project || return
}

trace_project() {
	enter_project
	gcc -g -O2 primes.c -o primes
	phtrace -loops -o ../run.pht -- ./primes <../input &>/dev/null
	rm log
}

files() {
	find . "$TMPDIR" -mindepth 1 -printf '%p %s %T@\n' | sort
}

@test "the patch leaves alone what does not pay" {
	trace_project
	run -0 --separate-stderr phtrace patch ../run.pht
	same "$(grep -c 'omp parallel for' <<<"$output")" 1
	contains "$output" "#pragma omp ordered"
	contains "$stderr" "left out 1 safe loop that would not pay on 2 cores"
}

@test "-check compares a patched copy, and touches none of the user's files" {
	local before
	trace_project
	ln -s "$PWD/primes.c" linked
	before=$(files)
	run -0 phtrace patch ../run.pht -check "echo >>linked; cd $PWD; $BUILD" -json ../report.json -- "$PWD/primes" <../input
	contains "$output" "1 loop patched; the output is the same in"
	contains "$output" "but for 1 line that the original changes too"
	[[ $output =~ x\ measured,\ 1\.[5-9].x\ predicted ]] || fail "$output"
	same "$(files)" "$before"
	jq -e '.threads == 2 and .measured_speedup == .original_seconds / .patched_seconds' ../report.json
}

@test "-check without a trace makes its own" {
	enter_project
	run -0 phtrace patch -check "$BUILD" -- ./primes < <(cat ../input)
	contains "$output" "1 loop patched"
	same "$(ls . ../scratch)" $'.:\nprimes.c\n\n../scratch:'
}

@test "-check reports a different output and a different ending" {
	trace_project
	run -125 phtrace patch ../run.pht -check "sed -i '/packet_kept.packet_at/s/;/ + 1;/' primes.c; $BUILD" -- ./primes <../input
	contains "$output" 'output differs on line 2: "1117 4052 289" instead of "1117 4051 289"'
	run -125 phtrace patch ../run.pht -check "sed -i 's/int packet_count = 0;/& _exit(4);/' primes.c; $BUILD" -- ./primes <../input
	contains "$output" "ends with exit status 4 instead of exit status 0"
}

@test "-check compares the files that the program writes, under any name" {
	enter_project
	mkdir "../é 1"
	cd "../é 1"
	sed 's/$/\r/' "$TRACEES/picture.c" >"größe 2.c"
	local build="gcc -g -O2 -fopenmp 'größe 2.c' -o picture -lm"
	run -0 phtrace patch -check "$build" -- ./picture
	contains "$output" "That includes 1 file that it wrote."
	run -125 phtrace patch -check "grep -q omp gr*.c && sed -i s/255/254/ gr*.c; $build" -- ./picture
	contains "$output" "output differs in picture.pgm"
	same "$(ls)" "größe 2.c"
}

@test "-check refuses what it cannot do" {
	trace_project
	run -125 phtrace patch ../run.pht -check "$BUILD"
	contains "$output" "needs a program to run"
	run -125 phtrace patch ../run.pht -check "gcc absent.c" -- ./primes
	contains "$output" "absent.c"
	contains "$output" "building the original copy failed"
	run -125 phtrace patch ../run.pht -check "$BUILD" -- ./absent
	contains "$output" "cannot run ./absent"
	run -125 phtrace patch ../run.pht -cores 1 -check "$BUILD" -- ./primes
	contains "$output" "nothing to check"
	run -125 phtrace patch ../run.pht -tolerance 2 -check "$BUILD" -- ./primes
	contains "$output" "relative difference below 1"
	run -125 phtrace patch ../run.pht -json -
	contains "$output" "only with -check"
	same "$(ls "$TMPDIR")" ""
}

# deepest PID: its last descendant, if that is a sleep.
deepest() {
	local child
	if child=$(child_of "$1"); then
		deepest "$child"
	else
		[[ $(<"/proc/$1/comm") == sleep ]] && echo "$1"
	fi
}

@test "SIGTERM ends all that the build has started" {
	local checker sleeper
	trace_project
	"$PHTRACE" patch ../run.pht -check 'sh -c "sleep 100; true"; true' -- ./primes </dev/null &>/dev/null 3>&- &
	checker=$!
	started+=("$checker")
	sleeper=$(await deepest "$checker")
	kill -TERM "$checker"
	reap "$checker"
	await in_state "$sleeper" 'Z?'
}
