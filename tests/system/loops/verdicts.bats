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
