#!/usr/bin/env bats
# Short of memory, phtrace lets the program go and keeps what it has.
# shellcheck disable=SC2154 # `run` sets stderr
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# trace_within MEBIBYTES ARG...: the program lifts the limit for itself.
trace_within() {
	run --separate-stderr -0 limited prlimit --data=$(($1 << 20)):unlimited "$PHTRACE" -json report.json -o run.pht "${@:2}"
	same "$output" "done"
	report_has '(.complete | not) and any(.warnings[]; test("ulimit -d.*needs less with -var"))'
	report_has 'any(.objects[]; .name == "cells" and .writes > 0)'
	mv report.json live.json
	phtrace report run.pht -json report.json >/dev/null
	same "$(jq -c '[.complete, .objects]' report.json)" "$(jq -c '[.complete, .objects]' live.json)"
}

@test "many small blocks end the trace early, with a report and a trace file" {
	build hungry
	trace_within 48 -- ./hungry 20 small
}

@test "shadow memory that outgrows the limit leaves no loop safe on the run's word" {
	build hungry
	trace_within 48 -loops -- ./hungry 1 large
	report_has 'any(.loops[]; .function == "fill_large_block") and all(.loops[]; .evidence != "observed")'
}
