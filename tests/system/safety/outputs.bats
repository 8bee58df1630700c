#!/usr/bin/env bats
# An output that fails ends the tracing, never the program. See also ../cli/refusals.bats.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# is_cut_but_readable FILE
is_cut_but_readable() {
	phtrace report "$1" -json report.json >/dev/null
	report_has '(.complete | not) and .accesses > 0'
}

# detaches_for MESSAGE: what `run` ran ended by itself, with a report.
detaches_for() {
	same "$status" 125
	contains "$stderr" "$1"
	contains "$output" "tracing stopped early"
	is_left_alone
	still_works
}

@test "a disk that fills up" {
	mkdir small
	unshare --mount mount -t tmpfs none small 2>/dev/null || skip "cannot mount a small file system"
	build shuffle
	start ./shuffle 0
	# shellcheck disable=SC2016 # the inner shell expands these
	run --separate-stderr limited unshare --mount bash -c 'mount -t tmpfs -o size=1m none small &&
		"$@"; status=$?; cp small/cut.pht .; exit $status' - "$PHTRACE" -o small/cut.pht -p "$target"
	detaches_for "No space left"
	is_cut_but_readable cut.pht
	finish
}

@test "a limit on the file's size that is reached" {
	build shuffle
	start ./shuffle 0
	attach -engine translate
	still_works
	prlimit --pid "$front" --fsize=1000000
	reap "$front"
	output=$(cat front.out) stderr=$(cat front.err)
	detaches_for "File too large"
	is_cut_but_readable attached.pht
	finish
}

@test "a limit on the file's size that leaves no room for the rings is a refusal" {
	build shuffle
	start ./shuffle 0
	before=$(snapshot "$target")
	run -125 limited prlimit --fsize=10000 "$PHTRACE" -p "$target"
	contains "$output" "File too large"
	diff <(echo "$before") <(snapshot "$target")
	finish
}

@test "a pipe whose reader leaves" {
	build shuffle
	start ./shuffle 0
	mkfifo pipe
	limited head -c 1000000 pipe >cut.pht 7>&- &
	reader=$!
	started+=("$reader")
	run --separate-stderr limited env --default-signal "$PHTRACE" -o pipe -p "$target"
	detaches_for "Broken pipe"
	reap "$reader"
	is_cut_but_readable cut.pht
	finish
}

@test "a report into a closed pipe still leaves the trace, and a launched program ends well" {
	build shuffle
	mkfifo pipe
	exec 5<>pipe
	exec 6>pipe 5<&-
	into_closed_pipe() { limited env --default-signal "$PHTRACE" -o saved.pht "$@" >&6; }
	start ./shuffle 0
	run -125 into_closed_pipe -duration 0.05 -p "$target"
	contains "$output" "Broken pipe"
	finish
	phtrace report saved.pht -json report.json >/dev/null
	report_has '.complete and .end.how == "detached"'
	run -125 bash -c '"$@" 2>&6' - env --default-signal "$PHTRACE" -o saved.pht -- ./shuffle 2
	same "$output" "done"
	phtrace report saved.pht -json report.json >/dev/null
	report_has '.complete and .end.how == "exited" and .end.code == 0'
}

@test "a trace is private, whatever the umask and the file that it replaces" {
	build shuffle
	umask 0
	touch old.pht
	for file in new.pht old.pht; do
		trace 0 -o "$file" -- ./shuffle 1
		same "$(stat -c %a "$file")" 600
	done
}

@test "a trace is not lost to a run that fails to start" {
	build shuffle
	trace 0 -o saved.pht -- ./shuffle 1
	cp saved.pht original.pht
	trace 125 -o saved.pht -p $(($(cat /proc/sys/kernel/pid_max) + 1))
	trace 125 -o saved.pht -engine watch -var cells -- ./shuffle 1
	trace 126 -o saved.pht -- ./original.pht
	# The loader gives up on this one.
	echo | gcc -shared -x c -o libgone.so -
	build shuffle "gcc -O2 -Wl,--no-as-needed -L. -lgone"
	trace 127 -o saved.pht -- ./shuffle 1
	cmp saved.pht original.pht
}
