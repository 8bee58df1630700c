#!/usr/bin/env bats
# What -fragments records, and tracing under mpirun.
# shellcheck disable=SC2154 # `run` sets $stderr
load helpers

# The share of all work that lies on the critical path.
chain_share() {
	report_has ".balance | .critical_path / .work $1"
}

@test "a call's needs are the bytes that it reads" {
	compile cholesky.c
	record 0 factor,solve,update 2 16
	same "$output" "$(./program 2 16)"
	contains "$stderr" "recorded 4 calls in 1 thread"
	contains "$stderr" "too short to gain from playback"
	plan 1
	report_has '[.balance.schedule[].name // empty] == ["factor", "solve", "update", "factor"]'
	report_has '.balance.critical_fragments | map(select(tonumber % 2 == 1)) == ["1", "3", "5", "7"]'
	compile habits.c
	record 0 work
	phtrace balance run.pht -nodes 9 -algo lpt -json report.json >/dev/null
	# Each moved call gets the input and the deed, and gives a row; its result, too, is waited for.
	report_has '.balance | .after.traffic == .moved * (800 + 4 + 800 + 8) and .moved >= 7'
}

@test "a result that becomes the next argument orders the calls" {
	compile habits.c
	record 0 work chain
	plan 2
	chain_share '> 0.8'
	record 0 work
	plan 2
	chain_share '< 0.6'
}

@test "a call's sleep counts" {
	compile habits.c
	record 0 work sleep
	plan 1
	report_has '[.balance.schedule[] | select(.name) | .end - .start] | min > 0.015'
}

@test "threads are the original nodes" {
	compile habits.c
	record 0 work threads
	contains "$stderr" "recorded 8 calls in 3 threads"
	phtrace balance run.pht -json report.json >/dev/null
	report_has '.balance.nodes == 3'
	report_has '[.balance.schedule[] | select(.name) | .original_node] | sort == [1, 1, 1, 1, 2, 2, 2, 2]'
	# The first thread hands each call its input, and then reads one number of each row.
	report_has '.balance.before.loads[0] | .sent >= 8 * 800 and .received >= 8 * 8'
}

@test "bad names and options are refused before the program runs" {
	compile habits.c
	record 125 nowhere
	same "$output" ""
	contains "$stderr" "there is no function named nowhere"
	record 125 work,
	contains "$stderr" "empty name"
	record 125 leave_traces
	contains "$stderr" "noinline"
	trace 125 -fragments work -duration 1 -- ./program
	contains "$stderr" "cannot be combined with -duration"
}

@test "a function that is never called, and a program that cannot be run twice" {
	compile habits.c
	record 0 on_signal
	report_has '.warnings | any(contains("never called"))'
	record 125 work child
	same "${#lines[@]}" 8
	contains "$stderr" "cannot be timed: the program starts another process"
}

@test "under mpirun each rank writes a trace, and report merges them" {
	mpicc -g -O1 -o ranks "$TRACEES/ranks.c"
	run --separate-stderr -0 limited mpirun --oversubscribe -n 2 "$PHTRACE" -var parts -o 'rank%r.pht' -- ./ranks
	same "$output" 24850
	phtrace report rank1.pht -json report.json >/dev/null
	counts parts 200 200
	phtrace report rank0.pht rank1.pht -json report.json >/dev/null
	counts parts 300 300
}

@test "balance prices playback, and gives each core a rank" {
	compile rows.c
	record 0 draw 100 10
	run -0 phtrace balance run.pht -nodes 2 -o plan -json report.json
	contains "$output" "Playback would be no faster than the plain run"
	report_has '.balance.moved == 0'
	phtrace balance run.pht -nodes 2 -cores 2 -algo lpt -start 1 -o plan -json report.json >/dev/null
	report_has '.balance | .after.makespan > 1 + 100 * .deal_seconds and .deal_seconds > 0'
	planned=$(jq -c '.balance | [.cores, .after.makespan]' report.json)
	phtrace balance plan -json report.json >/dev/null
	same "$(jq -c '.balance | [.cores, .before.makespan]' report.json)" "$planned"
	phtrace play plan -json report.json -- ./program 100 10 >played
	report_has '.play | .ranks == 4 and .predicted < 1'
	./program 100 10 | cmp - played
}
