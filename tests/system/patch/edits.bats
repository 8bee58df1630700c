#!/usr/bin/env bats
# Each edit is made only where its preconditions hold, and the result has the same bits.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "OpenMP counts each patched loop as C does" {
	cp "$TRACEES/counting.c" .
	trace_built counting.c gcc -O1
	marks_hold counting.c
	phtrace patch run.pht -all | patch -p1
	prints_the_same counting.c gcc -O2
	prints_the_same counting.c clang -O2
}

@test "a fresh counter stands for i-- > 0, and for a header with two counters" {
	cp "$TRACEES/odd_headers.c" .
	trace_built odd_headers.c gcc -O1
	marks_hold odd_headers.c
	phtrace patch run.pht -all | patch -p1
	prints_the_same odd_headers.c gcc -O2
	prints_the_same odd_headers.c clang -O2
}

@test "floating-point folds keep every bit, with NaN, infinity and both zeros" {
	cp "$TRACEES/folds.c" .
	trace_built folds.c gcc -O1
	marks_hold folds.c
	phtrace patch run.pht -all | patch -p1
	prints_the_same folds.c gcc -O2
	prints_the_same folds.c clang -O2
}

@test "-reassociate gives reductions that build with both compilers" {
	cp "$TRACEES/folds.c" .
	trace_built folds.c gcc -O1
	phtrace report run.pht -reassociate -json free.json >/dev/null
	same "$(jq '[.loops[].pragma // "" | select(contains("reduction(+:dot)"))] | length' report.json free.json)" $'0\n1'
	phtrace patch run.pht -all -reassociate | patch -p1
	run ! grep _terms folds.c
	clang -O2 -fopenmp -o parallel folds.c -lm
	OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive limited ./parallel | tail -n +3 | diff - <(tail -n +3 expected)
}

@test "a small class of numbers gets a clause, as a struct does" {
	cp "$TRACEES/value_classes.cpp" .
	trace_built value_classes.cpp g++ -O2
	marks_hold value_classes.cpp
	phtrace patch run.pht -all | patch -p1
	prints_the_same value_classes.cpp g++ -O1
}

@test "std::complex is a number, and its folds need no clause" {
	cp "$TRACEES/complexes.cpp" .
	trace_built complexes.cpp g++ -O1
	marks_hold complexes.cpp
	phtrace patch run.pht -all -reassociate | patch -p1 -o free.cpp
	g++ -fopenmp -fsyntax-only free.cpp
	phtrace patch run.pht -all | patch -p1
	prints_the_same complexes.cpp g++ -O1
}

@test "rewrites keep to C89, the file's style and its line ends" {
	sed 's/$/\r/' "$TRACEES/copies.c" >copies.c
	trace_built copies.c gcc -O0
	marks_hold copies.c
	phtrace patch run.pht -all | patch -p1 --binary
	run -1 grep -v $'\r$' copies.c
	run -1 grep $'\t' copies.c
	prints_the_same copies.c gcc -O2 -std=c89 -pedantic
	prints_the_same copies.c clang -O2 -std=c89 -pedantic
}

@test "members, bindings, templates and exceptions" {
	cp "$TRACEES"/names.{cpp,h} .
	trace_built names.cpp g++ -O1
	marks_hold names.cpp names.h
	phtrace patch run.pht -all | patch -p1
	prints_the_same names.cpp g++ -O1 -std=c++17
	prints_the_same names.cpp clang++ -O1 -std=c++17
}

@test "Fortran keeps its bits, its counters and its large arrays, in both source forms" {
	cp "$TRACEES"/{folds.f90,cards.f} .
	trace_built folds.f90 gfortran -O1 cards.f
	marks_hold folds.f90 cards.f
	phtrace patch run.pht -all 2>notes | patch -p1
	run -1 grep skipped notes
	ulimit -s 8192
	prints_the_same folds.f90 gfortran -O1 -Wno-line-truncation -Wno-conversion -std=f2008 cards.f
}

@test "no loop is patched where threads would miss a fork, a rounding mode or a fused product" {
	local case
	for case in "FORKS the program forks" "ROUNDS floating-point environment"; do
		trace_built "$TRACEES/setting.c" gcc -O1 "-D${case%% *}" -g3
		run --separate-stderr phtrace patch run.pht -loop setting.c:21
		same "$output" ""
		contains "$stderr" "${case#* }"
	done
	grep -qw fma /proc/cpuinfo || return 0
	trace_built "$TRACEES/setting.c" gcc -O1 -mfma -g3
	run --separate-stderr phtrace patch run.pht -loop setting.c:24
	same "$output" ""
	contains "$stderr" "may fuse a product"
}

@test "-loop takes one loop, under the assumption that the run leaves" {
	cp "$TRACEES/setting.c" .
	trace_built setting.c gcc -O1 -g3
	run -125 phtrace patch run.pht -loop setting.c:2
	phtrace patch run.pht -loop setting.c:21 | patch -p1
	same "$(grep -c 'omp parallel' setting.c)" 1
	contains "$(grep -B1 'omp parallel' setting.c)" "// Assumes, as in the traced run, that no two iterations meet in values"
}

@test "a sum that pays only in another order gives the gain of -reassociate" {
	cp "$TRACEES/setting.c" .
	trace_built setting.c gcc -O1 -g3
	run --separate-stderr phtrace patch run.pht -cores 2
	same "$output" ""
	contains "$stderr" "-reassociate would let 1 more loop pay"
	contains "$(phtrace report run.pht -cores 2 -json report.json)" "With -reassociate"
	report_has '.plan.speedup["2"] == 1 and .plan.reassociated_speedup > 1.3'
	contains "$(phtrace patch run.pht -cores 2 -reassociate)" "reduction(+:total)"
}

@test "a scalar that an iteration may leave as it was gets no copy" {
	cat >kept.c <<-'END'
		#include <stdio.h>
		static double out[100], sums[100];
		__attribute__((noinline)) static void set(double *to, double value) { *to = value; }
		int main(int argc, char **argv)
		{
			double last = 1, *cell = sums;
			int index = 0;
			for (int i = 0; i < 99 * argc; i++) {
				if (i * i % 7 < 3)
					set(&last, i);
				out[i] = last;
			}
			for (int i = 0; i < 99; i++) {
				if (argc < 2)
					cell = &sums[i];
				*cell += out[i];
			}
			for (int i = 0; i < 99; i++) {
				if (argc < 2)
					index = i;
				sums[index] += out[i];
			}
			printf("%s %g\n", argv[1] ? argv[1] : "", sums[50]);
		}
	END
	for build in "gcc -O0" "gcc -O1" "clang -O2"; do
		read -ra words <<<"$build"
		trace_built kept.c "${words[@]}"
		same "$(phtrace patch run.pht -all)" ""
	done
}
