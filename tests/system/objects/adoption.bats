#!/usr/bin/env bats
# Attaching finds the frames, blocks and lists that a program already has.
load helpers

teardown() {
	[[ -z ${target:-} ]] || kill -KILL "$target" 2>/dev/null || true
}

# check_attached TRACEE COMPILER FLAG...: it says when it is ready, and goes on at a line of input.
check_attached() {
	local input tracer
	compile "$1" program "${@:2}"
	rm -f input output attached.pht
	mkfifo input output
	./program <input >output 3>&- &
	target=$!
	exec {input}>input
	read -r -t 20 _ <output
	timeout 60 "$PHTRACE" -p "$target" -o attached.pht -json attached.json >report.txt {input}>&- 3>&- &
	tracer=$!
	# The trace gets its header once tracing has begun.
	timeout 20 bash -c 'until [[ -s attached.pht ]]; do sleep 0.02; done'
	echo >&"$input"
	exec {input}>&-
	wait "$tracer"
	wait "$target"
	meets "$1" attached
}

@test "containers that are already full" {
	for build in "${BUILDS[@]}"; do
		read -ra words <<<"$build"
		check_attached already_full.cpp "${words[@]}"
	done
}

@test "a block is found among more statics than the pause has time for" {
	check_attached many_statics.c gcc -O2
}
