# What the end-to-end tests share. Each test runs in a folder of its own.
# shellcheck disable=SC2034 # the test files use these variables
bats_require_minimum_version 1.5.0

PHTRACE=$(realpath "${PHTRACE:-$BATS_TEST_DIRNAME/../../../build/phtrace}")
TRACEES=$BATS_TEST_DIRNAME/tracees
BUILDS=("gcc -O0" "gcc -O2" "clang -O0" "clang -O2")
ENGINES=(translate step watch)
LIMIT_SECONDS=${TEST_WAIT_SECONDS:-30}
BATS_TEST_TIMEOUT=$((4 * LIMIT_SECONDS))

setup() {
	[[ -x $PHTRACE ]] || fail "$PHTRACE is not built; run make" || return
	cd "$BATS_TEST_TMPDIR" || return
	ulimit -c 0
	started=()
	stderr='' # `run --separate-stderr` sets it
}

teardown() {
	end_started
}

# An id is forgotten when its process is reaped, so that it cannot come to mean another.
end_started() {
	local pid
	for pid in "${started[@]}"; do
		kill -KILL "$pid" 2>/dev/null || true
	done
}

fail() {
	echo "$*" >&2
	return 1
}

# build NAME ["COMPILER FLAG..."]: makes ./NAME from tracees/NAME.c, or the same in another language.
build() {
	local command cached source=("$TRACEES/$1".[cf]*)
	read -ra command <<<"${2:-gcc -O2}"
	cached=$BATS_RUN_TMPDIR/$1$(tr -c '[:alnum:]' _ <<<"${command[*]}")
	[[ -e $cached ]] || "${command[0]}" -g -D_GNU_SOURCE -pthread "${command[@]:1}" -o "$cached" "${source[0]}"
	cp --remove-destination "$cached" "$1"
	echo "built $1 with ${command[*]}"
}

limited() {
	timeout --kill-after=2 "$LIMIT_SECONDS" "$@" 3>&-
}

phtrace() {
	limited "$PHTRACE" "$@"
}

# trace STATUS ARG...: runs phtrace, which must exit so, and leaves report.json.
trace() {
	echo "phtrace ${*:2}"
	rm -f report.json
	run --separate-stderr "-$1" phtrace -json report.json "${@:2}"
}

# Sets `options` to trace all with this engine, or the one element that a watchpoint can take.
choose_engine() {
	options=(-engine "$1")
	[[ $1 != watch ]] || options+=(-var "$2")
}

contains() {
	[[ $1 == *"$2"* ]] || fail "no \"$2\" in: $1"
}

same() {
	[[ $1 == "$2" ]] || fail "got \"$1\", not \"$2\""
}

report_has() {
	jq -e "$1" report.json >/dev/null || fail "not true: $1; report: $(jq -c 'del(.objects[].phases)' report.json)"
}

# counts NAME READS WRITES
counts() {
	same "$1 $(jq -r --arg name "$1" '[.objects[] | select(.name == $name)] |
		"\(map(.reads) | add // 0) \(map(.writes) | add // 0)"' report.json)" "$1 $2 $3"
}

# await COMMAND...: polls until it succeeds.
await() {
	local deadline=$((SECONDS + LIMIT_SECONDS))
	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting for: $*" || return
		sleep 0.01
	done
}

# The first letter of each thread's state, each kind once.
states() {
	cat "/proc/$1"/task/*/status 2>/dev/null | awk '$1 == "State:" { print $2 }' | sort -u | tr -d '\n'
}

in_state() {
	[[ $(states "$1") =~ ^($2)$ ]]
}

is_untraced() {
	! grep -qs '^TracerPid:.[1-9]' "/proc/$1"/task/*/status
}

child_of() {
	pgrep -P "$1"
}

# reap PID: waits for a child, and sets `status`.
reap() {
	local pid kept=()
	await in_state "$1" 'Z?'
	status=0
	wait "$1" 2>/dev/null || status=$?
	for pid in "${started[@]}"; do
		[[ $pid == "$1" ]] || kept+=("$pid")
	done
	started=("${kept[@]}")
}

# start COMMAND...: runs it in the background with pipes to us, waits for "ready", and sets `target`.
start() {
	rm -f to_target from_target
	mkfifo to_target from_target
	"$@" <to_target >from_target 2>target.err 3>&- &
	target=$!
	started+=("$target")
	exec 7>to_target 8<from_target
	hear ready
}

tell() {
	echo "$1" >&7
}

hear() {
	local line=
	read -r -t "$LIMIT_SECONDS" line <&8 || true
	[[ $line == "$1" ]] || fail "heard \"$line\", not \"$1\": $(cat target.err)"
}

end_input() {
	exec 7>&-
	hear "done"
}

# The started program must end well once its input does.
finish() {
	end_input
	reap "$target"
	same "$status" 0
}

# start_attach ARG...: sets `front`, and does not wait.
start_attach() {
	rm -f report.json attached.pht
	"$PHTRACE" -p "$target" -o attached.pht -json report.json "$@" >front.out 2>front.err 3>&- 7>&- 8<&- &
	front=$!
	started+=("$front")
}

# The trace file gets its header when the engine is set up.
attach() {
	start_attach "$@"
	await test -s attached.pht
}

detach() {
	kill "-$1" "$front"
	reap "$front"
	same "$status $(cat front.err)" "0 "
}

# What a tracer could leave changed. The heap and the stack may grow by themselves.
snapshot() {
	local task=/proc/$1/task/${2:-$1}
	grep -vE '\[(heap|stack)\]' "$task/maps"
	find "$task/fd" -type l -printf '%f %l\n'
	grep -hE '^(SigBlk|SigIgn|SigCgt|SigPnd|ShdPnd|TracerPid):' "/proc/$1"/task/*/status
}
