#!/usr/bin/env bats
# Storage that no clause can copy: scratch, folds into elements, and extremes with their places.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# patched_alike SOURCE COMPILER OTHER_COMPILER
patched_alike() {
	cp "$TRACEES/$1" .
	trace_built "$1" "$2" -O2
	marks_hold "$1"
	phtrace patch run.pht -all 2>notes | patch -p1
	prints_the_same "$1" "$2" -O2
	prints_the_same "$1" "$3" -O2
}

@test "each thread gets its own scratch in C" {
	patched_alike scratch.c gcc clang
	grep -F 'line_size = n * sizeof *line;' scratch.c
	grep -F 'part_size = malloc_usable_size(part);' scratch.c
	grep -F 'threadprivate(diag, work)' scratch.c
	grep -F 'each thread could have its own' report.json
}

@test "each thread gets its own scratch in C++" {
	patched_alike scratch.cpp g++ clang++
	grep -F 'y_size = sizeof(double[2 * N]);' scratch.cpp
	grep -F 'malloc_usable_size(line)' scratch.cpp
	grep -F 'block would have to be both shared and threadprivate' notes
}

@test "folds into elements, and extremes with their places, give the serial result" {
	patched_alike scatters.cpp g++ clang++
}

@test "a floating-point scatter keeps every bit" {
	patched_alike meshes.cpp g++ clang++
	grep -F '* (CORNERS + 1)]' meshes.cpp || grep -F '* ((CORNERS) + 1)]' meshes.cpp
}

@test "a scatter may follow the brace or the header with no blank" {
	printf '%s\n' '#include <stdio.h>' 'double a[101], b[101];' 'int main(void) {' \
		'for(int i=0;i<50000;i++){a[i%101]+=1./(i+1);}' 'for(int i=0;i<50000;i++)b[i%101]+=1./(i+3);' \
		'printf("%a %a\n", a[3], b[5]); }' >tight.c
	trace_built tight.c gcc -O2
	phtrace patch run.pht -all 2>notes | patch -p1
	same "$(grep -c 'omp ordered' tight.c)" 2
	prints_the_same tight.c gcc -O2
}

@test "folds behind members, aliases and row pointers keep every bit, however many they are" {
	cp "$TRACEES"/tallies* .
	trace_built tallies.c gcc -O2 tallies_atoms.c
	marks_hold tallies.c
	phtrace patch run.pht -all 2>notes | patch -p1
	prints_the_same tallies.c gcc -O2 tallies_atoms.c
	prints_the_same tallies.c clang -O1 tallies_atoms.c
}

@test "with -reassociate, each thread has its own sums for those" {
	cp "$TRACEES"/tallies* .
	trace_built tallies.c gcc -O2 -g3 -DEXACT tallies_atoms.c
	phtrace patch run.pht -all -reassociate 2>notes | patch -p1
	same "$(grep -o 'struct [a-z]*_sums [a-z]*_sums =' tallies.c | cut -d' ' -f2,3 | paste -s)" \
		$'double_sums force_sums\tlong_sums middle_sums\tfloat_sums rows_sums'
	prints_the_same tallies.c gcc -O2 -DEXACT -fsanitize=undefined tallies_atoms.c
}

@test "small classes are copied and folded into, and a member can be scratch" {
	cp "$TRACEES/values.cpp" .
	trace_built values.cpp g++ -O2
	phtrace report run.pht -reassociate -json report.json >/dev/null
	marks_hold values.cpp
	phtrace patch run.pht -all -reassociate 2>notes | patch -p1
	prints_the_same values.cpp g++ -O1
	prints_the_same values.cpp clang++ -O0
}

@test "each thread gets its own scratch in Fortran, also where another file names it" {
	cp "$TRACEES"/{scratch.f90,externals.f} .
	trace_built scratch.f90 gfortran -O1 externals.f
	marks_hold scratch.f90
	phtrace patch run.pht -all 2>notes | patch -p1
	same "$(grep -ho 'threadprivate.*' scratch.f90 externals.f | sort | paste -s)" \
		$'threadprivate(/named/)\tthreadprivate(/named/)\tthreadprivate(pivots)\tthreadprivate(scale)'
	prints_the_same scratch.f90 gfortran -O1 externals.f
}

@test "scratch in COMMON may be reshaped by a callee that has a switch" {
	cp "$TRACEES/reshaped.f" .
	trace_built reshaped.f gfortran -O1
	marks_hold reshaped.f
	phtrace patch run.pht -loop reshaped.f:21 | patch -p1
	grep -F 'omp parallel if(.not. verbose) copyin(plane)' reshaped.f
	prints_the_same reshaped.f gfortran -O2
}
@test "Fortran gets the edits that keep an order" {
	cp "$TRACEES/kept_order.f90" .
	trace_built kept_order.f90 gfortran -O1
	marks_hold kept_order.f90
	phtrace patch run.pht -all | patch -p1
	same "$(grep -oP '(subroutine|function) \K\w+|omp \K(ordered|atomic|task\b)|reduction\(min' kept_order.f90 | paste -sd ' ')" \
		"work extremes ordered scatter ordered histogram atomic prints ordered filters ordered draws task streams task task first_at reduction(min"
	prints_the_same kept_order.f90 gfortran -O2
}
