#!/usr/bin/env bats
# Summaries, against the step engine and under signals.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

essentials() {
	jq -S '[(.loops[] | {line, verdict, entries, iterations, early_exits, pragma, dependences}),
		(.objects[] | {name, reads, writes, phases})]' report.json
}

@test "the engines agree on loops and phases" {
	local build
	for build in "gcc -O2" "clang -O2"; do
		compile "$TRACEES/shapes.c" "$build"
		survey
		meets "$TRACEES/shapes.c"
		essentials >translate.json
		survey -engine step
		essentials | diff translate.json -
	done
}

@test "signals in the middle of a summary lose and add nothing" {
	local build rounds wrong
	for build in "gcc -O2" "clang -O2"; do
		compile "$TRACEES/interrupted.c" "$build"
		trace 0 -- ./program
		read -r rounds wrong <<<"$output"
		same "$wrong" 0
		counts from $((rounds * 30000)) 30000
		counts picked $((rounds * 30000)) 30000
		counts order $((rounds * 30000)) 30000
	done
	compile "$TRACEES/interrupted.c" "gcc -O2"
	trace 0 -loops -- ./program
	read -r rounds wrong <<<"$output"
	same "$wrong" 0
	report_has ".loops[] | select(.function == \"steady\") | .iterations == $rounds * 30000 and .entries == $rounds"
	report_has ".loops[] | select(.function == \"in_place\") | .iterations == $rounds * 30000 and .entries == $rounds"
	meets "$TRACEES/interrupted.c"
}
