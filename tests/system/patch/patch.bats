#!/usr/bin/env bats
# A traced program is patched, built with OpenMP, and must print the same.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# trace_built SOURCE COMPILER [LEVEL]: leaves run.pht, and the program's output in `expected`.
trace_built() {
	"$2" -g "${3:--O2}" -o program "$1" -lm
	./program >expected
	phtrace -loops -o run.pht -- ./program >/dev/null 2>&1
}

# behaves_alike SOURCE COMPILER...
behaves_alike() {
	local compiler
	for compiler in "${@:2}"; do
		"$compiler" -O2 -fopenmp -o parallel "$1" -lm
		OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive limited ./parallel | cmp - expected
	done
}

# The loops that are marked //= pragma, and no others of the marked ones, follow a pragma.
has_marked_pragmas() {
	awk '/\/\/= / && (/\/\/= pragma/ != (before ~ /omp parallel for/)) { print FNR ": " $0; failed = 1 }
		{ before = $0 } END { exit failed }' "$1"
}

@test "a patched C program prints the same under gcc and clang" {
	cp "$TRACEES/kernels.c" "my kernels.c"
	trace_built "my kernels.c" gcc
	phtrace patch run.pht -all 2>notes | patch -p1
	has_marked_pragmas "my kernels.c"
	contains "$(cat notes)" "it is a while loop"
	behaves_alike "my kernels.c" gcc clang
}

@test "a patched C++ program prints the same under g++ and clang++" {
	cp "$TRACEES/ranges.cpp" .
	trace_built ranges.cpp g++
	phtrace patch run.pht -all | patch -p1
	has_marked_pragmas ranges.cpp
	behaves_alike ranges.cpp g++ clang++
}

@test "a source file that has changed is refused" {
	cp "$TRACEES/kernels.c" .
	trace_built kernels.c gcc
	echo >>kernels.c
	run --separate-stderr ! phtrace patch run.pht -all
	same "$output" ""
	contains "$stderr" "kernels.c has changed since it was traced"
}

@test "a trace without loops is refused" {
	run ! phtrace patch
	contains "$output" "one or more trace files"
	gcc -g -o program "$TRACEES/kernels.c"
	phtrace -o run.pht -- ./program
	run ! phtrace patch run.pht
	contains "$output" "phtrace -loops"
}

# The loops that are marked //= packets, and no others of the marked ones, lie in a loop over packets.
has_marked_packets() {
	awk '/; packet \+= / { is_open = 1 } /\/\/= / && /for \(/ && /\/\/= packets/ != is_open { print FNR ": " $0; failed = 1 }
		/omp ordered/ { is_open = 0 } END { exit failed }' "$1"
}

@test "plain filters are rewritten and keep their order; near misses stay" {
	local level
	for level in -O0 -O2; do
		cp "$TRACEES/filters.c" .
		trace_built filters.c gcc "$level"
		phtrace patch run.pht -all 2>notes | patch -p1
		has_marked_packets filters.c
		contains "$(cat notes)" "not in one of the plain forms"
	done
	behaves_alike filters.c gcc clang
	gcc -o serial filters.c -lm
	./serial | cmp - expected
}

@test "CRLF line ends are kept, in a path with spaces and accents" {
	local file="dossier à part/größe 2.c" apply
	mkdir "${file%/*}"
	sed 's/$/\r/' "$TRACEES/filters.c" >original.c
	cp original.c "$file"
	trace_built "$file" gcc
	phtrace patch run.pht -all >omp.diff
	for apply in "patch -p1" "git apply"; do
		cp original.c "$file"
		$apply <omp.diff
		has_marked_packets "$file"
		grep -q 'omp parallel for.* schedule(static)' "$file"
		run -1 grep -v $'\r$' "$file"
		run -1 grep $'\r.' "$file"
	done
	behaves_alike "$file" gcc
}

@test "filters into containers keep their order" {
	cp "$TRACEES/filters.cpp" .
	trace_built filters.cpp g++
	phtrace patch run.pht -all | patch -p1
	has_marked_packets filters.cpp
	behaves_alike filters.cpp g++ clang++
}

@test "patched Fortran prints the same, in both source forms" {
	local file
	for file in sums.f90 sums.f; do
		cp "$TRACEES/sums.f" "$file"
		trace_built "$file" gfortran -O1
		phtrace patch run.pht -all | patch -p1
		same "$(grep -c 'omp parallel do' "$file")" 2
		grep -q '!.omp& ' "$file"
		behaves_alike "$file" gfortran
	done
}
