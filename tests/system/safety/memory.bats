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

# costs_at_most BYTES KIND: each of the 400,000 that four more rounds keep.
costs_at_most() {
	local rounds peaks=()
	for rounds in 2 6; do
		limited /usr/bin/time -f %M -o peak "$PHTRACE" -json report.json -- ./hungry "$rounds" "$2" &>/dev/null
		peaks+=("$(<peak)")
	done
	local bytes=$(((peaks[1] - peaks[0]) * 1024 / 400000))
	((bytes <= $1)) || fail "$2 cost $bytes bytes each"
}

@test "a live block costs about a hundred bytes, and a list node twice that" {
	[[ ! -v ASAN_OPTIONS ]] || skip "the sanitizer has its own allocator"
	build hungry
	costs_at_most 130 small
	costs_at_most 240 nodes
	report_has 'any(.objects[]; .kind == "linked-list" and .length == 600000)'
}

@test "what a thread only reads costs less than itself, and a late write still meets the read" {
	local count peaks=()
	build readers
	for count in 2 18; do
		limited /usr/bin/time -f %M -o peak "$PHTRACE" -loops -json report.json -- ./readers "$count" &>/dev/null
		peaks+=("$(<peak)")
	done
	report_has '.loops[] | select(.function == "read_then_write") | [.dependences[] | [.kind, .object]] == [["anti", "table"]]'
	report_has '.loops[] | select(.function == "only_read") | .dependences == []'
	# The table has 2 MiB, a thread's ring 1, and its loops' own state under 1.
	[[ -v ASAN_OPTIONS ]] || (((peaks[1] - peaks[0]) / 16 < 3 * 1024)) || fail "peaks of ${peaks[*]} KiB"
}
