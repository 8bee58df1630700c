#!/usr/bin/env bats
# Pipelines, searches and wavefronts: which loops get them, and that the output stays the same on other inputs.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

others=()

# Lists each function whose edit is not that of its mark.
wrong_edits() {
	tr -d '\r' <"$1" | awk '
		/^(\/\/|!\/)= / { wanted = $2; got = "none"; is_in_strips = is_in_band = 0; getline name }
		/omp ordered$/ { got = "region" }
		/omp task/ { got = "tasks" }
		/reduction\(min:first/ { got = "search" }
		/ordered\(2\)/ { got = "wavefront" }
		/ordered schedule\(static\)/ { is_in_strips = 1 }
		/omp (end )?ordered$/ && is_in_strips { got = "strips" }
		/omp (for|do) schedule\(static\)( nowait)?$/ { got = "band" }
		/omp (for|do) ordered schedule\(static\)/ && wanted == "waiting" { got = "waiting"; is_in_strips = 0; is_in_band = 1 }
		/omp (end )?ordered$/ && is_in_band { got = "waiting" }
		/all threads run this loop/ { got = "bands" }
		/^(}|end subroutine)/ { if (wanted && got != wanted) print name ": " got; wanted = "" }'
}

# edits_hold SOURCE LEVEL COMPILER...: the first compiler builds what is traced. `others` are more units.
edits_hold() {
	local compiler items
	"$3" "$2" -g -o program "$1" "${others[@]}"
	phtrace -loops -o run.pht -- ./program 40 >/dev/null 2>&1
	phtrace patch run.pht -all | patch -p1 --binary
	same "$(wrong_edits "$1")" ""
	"$3" -o serial "$1" "${others[@]}"
	./serial 40 | diff - <(./program 40)
	for compiler in "${@:3}"; do
		"$compiler" -O2 -Wall -Wextra -Werror -fopenmp -o parallel "$1" "${others[@]}"
		for items in 0 1 1000; do
			OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive limited ./parallel "$items" | diff - <(./program "$items")
		done
	done
}

@test "a serial head or tail stays in order, and the middle runs in parallel" {
	cp "$TRACEES/pipelines.c" .
	edits_hold pipelines.c -O1 gcc clang
}

@test "pipelines take containers and streams, and keep the file's line ends" {
	sed 's/$/\r/' "$TRACEES/pipelines.cpp" >pipelines.cpp
	edits_hold pipelines.cpp -O1 g++ clang++
	run -1 grep -v $'\r$' pipelines.cpp
}

@test "the run vouches for a stage in another unit, but not for what that reads from a file" {
	cp "$TRACEES"/{callers,callees}.c .
	others=(callees.c)
	edits_hold callers.c -O1 gcc
}

@test "a search finds the first match, unless later iterations might do harm" {
	cp "$TRACEES/searches.c" .
	edits_hold searches.c -O1 gcc clang
}

@test "a nest of DO loops is a wavefront too" {
	cp "$TRACEES/wavefronts.f90" .
	edits_hold wavefronts.f90 -O1 gfortran
}

@test "a wavefront waits for all that a block needs" {
	cp "$TRACEES/wavefronts.c" .
	edits_hold wavefronts.c -O1 gcc clang
}

@test "a wavefront may span functions, if every thread can keep its rows" {
	cp "$TRACEES"/bands.{c,f90} .
	edits_hold bands.c -O1 gcc clang
	edits_hold bands.f90 -O1 gfortran
}
