#!/usr/bin/env bats
# The report must be the same with each shortcut on and off. Set SEEDS for more.
# shellcheck source=../loops/helpers.bash
source "$BATS_TEST_DIRNAME/../loops/helpers.bash"

ROOT=$BATS_TEST_DIRNAME/../../..
SHORTCUTS="summaries offsets runs sweeps relay"
LOOP_SHORTCUTS="summaries offsets runs tally agendas lessons columns neighbours periods"

# findings "SHORTCUT,..." ARG...: all but what comes from a clock. Addresses are kept the same, since they
# decide which older reads the shadow memory still knows the line of.
findings() {
	PHTRACE_WITHOUT=$(printf %-20s "$1") limited setarch -R "$PHTRACE" -json report.json "${@:2}" >/dev/null 2>report.txt ||
		fail "$(cat report.txt)" || return
	jq -S 'del(.pid, .plan, .end.seconds, (.loops[]? | .seconds, .speedup, .program_speedup, .chunk, .limit, .pays)) |
		(.loops[]?.cost_spread | numbers) |= (. * 1e9 | round)' report.json # its terms are added in another order
}

# agree "SHORTCUT..." ARG...
agree() {
	local shortcut
	findings "" "${@:2}" >on.json
	jq -e '.accesses > 1000 and .complete' on.json >/dev/null
	for shortcut in $1; do
		echo "without $shortcut: ${*:2}"
		findings "$shortcut" "${@:2}" >off.json
		diff on.json off.json
	done
}

# each_agrees SOURCE
each_agrees() {
	local build seed
	for build in "gcc -O2" "clang -O2"; do
		compile "$TRACEES/$1" "$build"
		for seed in ${SEEDS:-1}; do
			agree "$SHORTCUTS all" -- ./program "$seed"
			agree "$LOOP_SHORTCUTS all" -loops -- ./program "$seed"
			meets "$TRACEES/$1"
			agree all -loops -sample 1 -- ./program "$seed" # what is sampled takes few shortcuts
			meets "$TRACEES/$1"
		done
	done
}

@test "short inner loops" {
	each_agrees rows.c
}

@test "objects that change under the same instructions" {
	each_agrees moving.cpp
}

@test "branches that keep their way, and inner loops of fixed lengths" {
	each_agrees cycles.c
}

@test "iterations that meet a fixed way apart" {
	each_agrees skews.c
}

@test "walks along lists" {
	each_agrees walks.cpp
}

@test "a crowd of sites on one array" {
	compile "$TRACEES/crowd.c" "gcc -O2"
	agree "sweeps relay all" -- ./program
}

@test "with -var, -function and a saved trace" {
	compile "$TRACEES/rows.c" "gcc -O2"
	agree all -var x -var table -- ./program 2
	agree "all tally" -loops -function relax -- ./program 2
	agree all -loops -o run.pht -- ./program 2
	findings "" -loops -o run.pht -- ./program 2 | jq .objects >live.json
	phtrace report run.pht -json - | jq -S .objects | diff live.json -
}

@test "a saved trace has the same accesses" {
	compile "$TRACEES/cycles.c" "gcc -O2"
	gcc -std=gnu11 -D_GNU_SOURCE -I"$ROOT" "$ROOT/tests/system/objects/dump_accesses.c" "$ROOT"/{core,events,events/file}/*.c -lzstd -o dump
	findings "" -o on.pht -- ./program 2 >/dev/null
	findings all -o off.pht -- ./program 2 >/dev/null
	./dump on.pht | sort >on.txt
	[[ -s on.txt ]]
	./dump off.pht | sort | cmp on.txt -
}

@test "random nests" {
	local build
	gcc -O1 "$BATS_TEST_DIRNAME/../loops/generate.c" -o generate
	./generate 3 40 >nests.c
	for build in "gcc -O2" "clang -O2" "gcc -O3 -march=native"; do
		compile nests.c "$build"
		agree all -loops -sample 1 -- ./program
	done
}

@test "lists, and sorts by hand" {
	local source
	for source in by_hand.c list_uses.c list_uses.cpp; do
		compile "$BATS_TEST_DIRNAME/../objects/tracees/$source" "gcc -O2"
		agree all -- ./program
	done
}

@test "time steps that repeat, until one does not" {
	each_agrees steps.c
	findings "" -loops -- ./program >/dev/null
	report_has '.loops[] | select(.function == "looking_back") | .iterations == 24 and
		([.dependences[] | select(.kind == "flow") | [.object, .distance]] | sort == [["first_only", 23], ["late", 1]])'
}

@test "short time steps that repeat" {
	compile "$TRACEES/orbits.c" "gcc -O2"
	agree "periods all" -loops -- ./program 1
	meets "$TRACEES/orbits.c"
}

@test "a write after an inner loop's reads has its distance" {
	compile "$TRACEES/overwritten.c" "gcc -O2"
	findings "" -loops -- ./program >/dev/null
	report_has '.loops[] | select(.function == "overwrite" and .depth == 0) | [.dependences[] | [.kind, .object, .distance]] == [["anti", "history", 200]]'
}

@test "a settled loop keeps its counts, and the loops round it and inside it keep all" {
	compile "$TRACEES/settled.c" "gcc -O2"
	findings "" -loops -- ./program >on.json
	report_has '[.loops[] | select(.settled) | [.function, .verdict, .entries]] == [["run", "dependent", 3]]'
	report_has '.loops[] | select(.function == "main") | any(.dependences[]; .kind == "flow" and .object == "late")'
	report_has '.loops[] | select(.function == "spread") | .verdict == "dependent"'
	contains "$(cat report.txt)" "settled early"
	findings settling -loops -- ./program >off.json
	report_has 'all(.loops[]; .settled | not)'
	local others='.loops[] |= if .function == "run" then {verdict, entries, iterations, instruction_share} else . end'
	diff <(jq "$others" on.json) <(jq "$others" off.json)
}

@test "an unknown shortcut is refused" {
	PHTRACE_WITHOUT="runs, nest" run -125 phtrace -- true
	contains "$output" 'PHTRACE_WITHOUT names "nest", which is no shortcut'
}
