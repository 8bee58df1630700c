# What the tests of -fragments and play share.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1
export OMPI_MCA_odls_base_sigkill_timeout=0

# compile SOURCE ["COMPILER FLAG..."]: makes ./program, once for each file of tests.
compile() {
	local command cached
	read -ra command <<<"${2:-gcc -O2}"
	cached=$BATS_FILE_TMPDIR/$1$(tr -c '[:alnum:]' _ <<<"${command[*]}")
	[[ -e $cached ]] || "${command[@]}" -g -pthread -o "$cached" "$TRACEES/$1" -lm
	cp --remove-destination "$cached" program
}

# record STATUS FUNCTIONS [ARG...]: leaves run.pht and report.json.
record() {
	trace "$1" -fragments "$2" -o run.pht -- ./program "${@:3}"
}

# plan NODES: LPT spreads the calls whatever their needs, so that as much as possible has to travel.
plan() {
	phtrace balance run.pht -nodes "$1" -algo lpt -o plan -json report.json >/dev/null
}

# play STATUS [ARG...]: leaves report.json if it succeeds.
play() {
	rm -f report.json
	run --separate-stderr "-$1" phtrace play plan -json report.json -- ./program "${@:2}"
}

# plays_alike STATUS [ARG...]: other ranks run calls, and the output is a plain run's. Both read $INPUT.
# shellcheck disable=SC2154 # `run` sets it
plays_alike() {
	play "$@" <"${INPUT:-/dev/null}"
	report_has '.play.moved_calls > 0 and .play.moved_bytes > 0'
	same "$output" "$(./program "${@:2}" 2>/dev/null <"${INPUT:-/dev/null}")"
}

# refused TEXT [ARG...]
# shellcheck disable=SC2154 # `run` sets it
refused() {
	play 125 "${@:2}"
	contains "$stderr" "$1"
}
