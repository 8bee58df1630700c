#!/usr/bin/env bats
# Verdicts, dependences and pragmas, from real compilers.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "dependences through memory, registers, libraries and exits" {
	check dependences.c
}

@test "reductions, private variables and schedules" {
	check clauses.c
}

@test "C++ containers, iterators and exceptions" {
	check containers.cpp
}

@test "state that a callee keeps, in C" {
	check generators.c
}

@test "state that a callee keeps, in C++" {
	check generators.cpp
}

@test "dependences that the optimiser removes, in C" {
	check hidden.c
}

@test "dependences that the optimiser removes, in C++" {
	check hidden.cpp
}

@test "a write that gcc moved to the end of the pass before is no dependence" {
	compile "$TRACEES/rotated.c" "gcc -O3"
	survey
	meets "$TRACEES/rotated.c"
}

@test "statements that set one object need only one store to be watched" {
	local build
	for build in "clang -O2" "gcc -O2"; do
		compile "$TRACEES/merged.c" "$build"
		survey
		meets "$TRACEES/merged.c"
	done
	report_has '[.loops[] | select(.verdict == "unknown")] | length == 2'
}

@test "storage that shares a line or a slot of the frame" {
	local build
	for build in "gcc -O0" "gcc -O2" "clang -O2"; do
		compile "$TRACEES/sharing.c" "$build"
		survey
		meets "$TRACEES/sharing.c"
	done
}

@test "a row for each storage, in C" {
	local build
	for build in "gcc -O0" "gcc -O2" "clang -O2" "gcc -O3 -flto"; do
		compile "$TRACEES/storage.c" "$build" "$TRACEES/storage_other.c"
		survey
		meets "$TRACEES/storage.c"
		[[ $build != *-O0 ]] || report_has 'all(.loops[]; .reason // "" | contains("-O0") | not)'
	done
	contains "$(cat report.txt)" "proved; "
}

@test "a row for each storage, in C++" {
	local build
	for build in "gcc -O0" "gcc -O2" "clang -O2"; do
		compile "$TRACEES/storage.cpp" "$build"
		survey
		meets "$TRACEES/storage.cpp"
	done
}
