# For the programs that are made with tracees/repeat.h, and others that have an array named cells.
# shellcheck disable=SC2034,SC2154 # the test files use these variables, and `run` sets some
# shellcheck source=../cli/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.bash"

TRACEES=$(dirname "${BASH_SOURCE[0]}")/tracees

# The engines, and "loops" for the default one with -loops.
MODES=("${ENGINES[@]}" loops)

choose_mode() {
	choose_engine "$1" "${ELEMENT:-cells[1]}"
	[[ $1 != loops ]] || options=(-loops)
}

# runs_well MODE ROUNDS PROGRAM [ARG...]: launches it for that many rounds.
runs_well() {
	choose_mode "$1"
	trace 0 "${options[@]}" -- "$3" "$2" "${@:4}"
	same "$output" "done"
	[[ $1 == watch ]] || counts cells $((8 * $2)) $((8 * $2))
	[[ $1 != watch ]] || report_has ".accesses == 2 * $2"
}

still_works() {
	tell inspect
	hear clean
}

is_left_alone() {
	is_untraced "$target" || fail "it is still traced"
	run -1 grep memfd:phtrace "/proc/$target/maps"
}

# visit MODE: attaches to the started program in mid-round, and detaches in mid-round.
visit() {
	choose_mode "$1"
	trace 0 "${options[@]}" -duration 0.03 -p "$target"
	report_has '.end.how == "detached"'
	is_left_alone
	still_works
}

# survives_all_engines PROGRAM [ARG...]: launched, and attached to. Stepping is too slow for a whole round of most.
survives_all_engines() {
	local mode
	for mode in translate watch; do
		runs_well "$mode" 3 "$@"
	done
	start "$1" 0 "${@:2}"
	for mode in "${ENGINES[@]}"; do
		visit "$mode"
	done
	finish
}

kill_guardian() {
	kill -KILL "$(child_of "$front")"
	reap "$front"
	same "$status" 125
}
