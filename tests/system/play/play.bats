#!/usr/bin/env bats
# Playback gives a plain run's output, bit for bit.
# shellcheck disable=SC2154 # `run` sets $stderr
load helpers

SHAPES=as_char,as_float,as_x87,as_x87_pair,as_complex,as_wide,as_lanes,as_mixed,as_pointer,as_large
SHAPES+=,on_stack,variadic,recursive,fill,blend,copy,side_effects,label

@test "a tiled Cholesky plays back with the same bits on 2 and 4 ranks, and not without its transfers" {
	compile cholesky.c
	record 0 factor,solve,update
	for ranks in 2 4; do
		plan "$ranks"
		report_has "[.balance.after.loads[] | select(.fragments > 0)] | length == $ranks"
		plays_alike 0
		report_has ".play | .ranks == $ranks and .calls == 56 and .measured > 0 and .predicted > 0"
		contains "$stderr" "played on $ranks ranks: measured"
	done
	mpicc -D_GNU_SOURCE -shared -fPIC -o no_transfers.so "$TRACEES/no_transfers.c"
	run --separate-stderr -125 limited mpirun --oversubscribe -n 4 -x "LD_PRELOAD=$PWD/no_transfers.so" \
		"$PHTRACE" play plan -- ./program
	contains "$stderr" "the run has left the recording"
	same "$output" ""
}

@test "results in every class of register, and data on the stack, the heap and in a mapped file" {
	local builds=("gcc -O0" "gcc -O2 -fstack-protector-all -no-pie" "clang -O2" "gcc -O2 -static")
	grep -qw avx /proc/cpuinfo && builds+=("gcc -O3 -mavx")
	for build in "${builds[@]}"; do
		compile shapes.c "$build"
		record 3 "$SHAPES"
		report_has '.warnings == []'
		mv mapped.out expected.out
		plan 3
		play 3
		cmp mapped.out expected.out
		report_has '.play.moved_calls > .play.calls / 2'
		same "$output" "$(./program 2>/dev/null)"
		same "$(grep -c ticks <<<"$stderr")" 1
	done
}

@test "C++ and Fortran" {
	compile grid.cpp "g++ -O2"
	record 0 Grid::relax,norm
	plan 2
	plays_alike 0
	compile columns.f90 "gfortran -O2 -fno-inline"
	echo 1.5 >input
	record 0 column < <(cat input)
	plan 2
	INPUT=input plays_alike 0
}

@test "under the user's mpirun, with another environment, name and kind of output" {
	compile cholesky.c
	limited script -qec "'$PHTRACE' -fragments factor,solve,update -o run.pht -- ./program 4 16" /dev/null >/dev/null
	plan 2
	cp program "$PWD/a longer name"
	PADDING=$(printf %9999s x) run --separate-stderr -0 limited mpirun --oversubscribe -n 2 \
		"$PHTRACE" play plan -- "$PWD/a longer name" 4 16
	same "$output" "$(./program 4 16)"
	run --separate-stderr -125 limited mpirun --oversubscribe -n 3 "$PHTRACE" play plan -- ./program 4 16
	same "$(grep -c 'the plan is for 2 ranks, not 3' <<<"$stderr")" 1
	echo localhost slots=2 >hosts
	run --separate-stderr -0 phtrace play plan -hostfile hosts -- ./program 4 16
	same "$output" "$(./program 4 16)"
}

@test "a run that was recorded with an unlimited stack" {
	[[ $(ulimit -Hs) == unlimited ]] || skip "the stack has a hard limit"
	compile rows.c
	(ulimit -s unlimited && phtrace -fragments draw -o run.pht -- ./program 400 20 >expected 2>/dev/null)
	plan 2
	phtrace play plan -- ./program 400 20 >played
	cmp expected played
}

@test "each run changes files once, also with -verify" {
	compile habits.c
	echo first >new
	record 0 work traces
	same "$(wc -l <log) $(cat old)" "1 first"
	plan 2
	echo second >new
	run --separate-stderr -0 phtrace play plan -verify -- ./program traces
	contains "$stderr" "verified"
	same "$(wc -l <log) $(sort -u log | wc -l) $(cat older old | xargs) ${#lines[@]}" "2 1 first second 8"
}

@test "-verify reports output that differs" {
	compile habits.c
	record 0 work stamp
	plan 2
	run --separate-stderr -125 phtrace play plan -verify -- ./program stamp
	contains "$stderr" "the standard output differs from that of a sequential run"
}
