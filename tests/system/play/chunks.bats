#!/usr/bin/env bats
# Programs as they are: chunks of loops, batches of short calls, and calls that allocate.
# shellcheck disable=SC2154 # `run` sets $stderr
load helpers

# loop_named NAME [SOURCE]: the place of the loop with that comment.
loop_named() {
	local source=${2:-loops.c}
	echo "$source:$(grep -n "// $1\$" "$TRACEES/$source" | cut -d: -f1)"
}

# chain_is CONDITION: of the share of the calls and chunks that lie on the critical path.
chain_is() {
	report_has ".balance | ([.critical_fragments[] | select(tonumber % 2 == 1)] | length) / ([.schedule[].name // empty] | length) $1"
}

# spreads FRAGMENTS KIND: they can run at once, and other ranks run some, with a plain run's output.
spreads() {
	record 0 "$@"
	plan 2
	chain_is '<= 0.5'
	play 0 "$2"
	report_has '.play.moved_calls > 0'
	same "$output" "$(./program "$2")"
}

loops_spread() {
	compile loops.c "$1"
	for kind in map sum stencil; do
		spreads "$(loop_named $kind)" $kind
	done
}

@test "a map, a sum and a stencil, unoptimised" {
	loops_spread "gcc -O0"
}

@test "a map, a sum and a stencil, by gcc" {
	loops_spread "gcc -O2"
}

@test "a map, a sum and a stencil, by clang for this processor" {
	loops_spread "clang -O3 -march=native -no-pie"
}

@test "a search ends where it did" {
	compile loops.c
	spreads "$(loop_named search)" search
}

@test "a value that goes from one iteration to the next orders the chunks" {
	for build in "gcc -O0" "gcc -O2"; do
		compile loops.c "$build"
		record 0 "$(loop_named chain)" chain
		report_has '.warnings | any(test("hands (state|a value) from one iteration to the next"))'
		plan 2
		chain_is '== 1'
		plays_alike 0 chain
	done
}

@test "a loop that reads other values than it did is refused" {
	compile loops.c
	record 0 "$(loop_named map)" map
	plan 2
	echo >scale
	refused "before chunk 1, of" map
	contains "$stderr" "the loop has other values"
}

@test "iterations that print stay on the first node, and a line without a loop is refused" {
	compile loops.c
	record 0 "$(loop_named sweep)" stencil
	report_has '.warnings | any(test("does I/O, so 5 of its 5 chunks stay.*try a loop within it"))'
	record 125 loops.c:1
	contains "$stderr" "the nearest is on line"
	record 125 other.c:1
	contains "$stderr" "there is no source file named other.c"
}

@test "rows that are chains apart from each other become one chunk each, and a wavefront stays cut" {
	local wave
	compile loops.c "gcc -O0"
	record 0 "$(loop_named rows)" wave
	plan 2
	wave=$(jq '[.balance.schedule[].name // empty] | length' report.json)
	spreads "$(loop_named rows)" rows
	report_has "$wave >= 24 and .play.calls == $wave / 3 + 8"
}

@test "objects are followed only if -var names them" {
	compile loops.c
	record 0 "$(loop_named map)" map
	report_has '.objects == []'
	same "$(grep -c access <<<"$stderr")" 0
	trace 0 -fragments "$(loop_named map)" -var cells -- ./program map
	report_has '[.objects[].name] == ["cells"]'
}

@test "short calls are batched: in a sum, behind a wrapper, and between lines of progress" {
	local pair
	for build in "gcc -O0" "gcc -O2"; do
		compile loops.c "$build"
		for pair in "short_call calls" "depth_of wrapped" "short_call progress"; do
			read -ra pair <<<"$pair"
			spreads "${pair[@]}"
			report_has '.play.calls < 400'
		done
	done
}

@test "short fragments between outputs are passed over, and later ones are batched again" {
	compile loops.c
	for pixel in shade "$(loop_named pixel)"; do
		record 0 "$pixel,short_call" pixels
		report_has '.warnings | any(test("^2[56],... calls or chunks stay on the first node"))'
		plan 2
		report_has '[.balance.schedule[].name // empty] | length < 4500 and (last | test("loops.c"))'
		plays_alike 0 pixels
	done
}

@test "a plan that moves nothing is a plain run" {
	compile loops.c
	record 0 "$(loop_named map)" map
	plan 1
	echo >scale
	play 0 map
	same "$output" "$(./program map)"
	report_has '.play | .moved_calls == 0 and (.predicted / .sequential * 100 | round) == 100'
}

@test "calls and chunks allocate and free" {
	compile heaps.cpp "g++ -O2"
	for fragments in build,consume "$(loop_named building heaps.cpp)"; do
		record 0 "$fragments"
		report_has '.warnings == []'
		plan 3
		chain_is '<= 0.7'
		plays_alike 0
	done
}
