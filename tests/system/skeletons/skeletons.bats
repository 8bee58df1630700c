#!/usr/bin/env bats
# Which skeleton each loop is, under each compiler.
load helpers

# recognised TRACEE BUILD...
recognised() {
	local build
	for build in "${@:2}"; do
		compile "$TRACEES/$1" "$build"
		survey
		same "$(jq -r --rawfile source "$TRACEES/$1" -f "$BATS_TEST_DIRNAME/skeletons.jq" report.json)" ""
	done
}

@test "hand-written skeletons and their near misses" {
	recognised shapes.c "${BUILDS[@]}"
}

@test "skeletons through containers and algorithms" {
	recognised shapes.cpp "gcc -O2" "clang -O2"
}
