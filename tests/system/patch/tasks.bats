#!/usr/bin/env bats
# A recursion gets tasks only where its calls are independent, and the result has the same bits.
# shellcheck source=../skeletons/helpers.bash
source "$BATS_TEST_DIRNAME/../skeletons/helpers.bash"

export OMP_WAIT_POLICY=passive OMP_NUM_THREADS=4

# trace_recursions SOURCE COMPILER OPTION...: leaves program, run.pht and report.json.
trace_recursions() {
	use_known_machine
	"${@:2}" -g -o program "$1"
	phtrace -loops -o run.pht -json report.json -- ./program 11 &>/dev/null
}

# Each function's comment gives its evidence.
marks_hold() {
	same "$(jq -r '.recursions[] | "\(.line):\(.evidence // "none")"' report.json | sort -n)" \
		"$(grep -noP '(//|!) \K(proved|observed|none)(?=\r?$)' "$1")"
}

# prints_the_same SOURCE COMPILER OPTION...: on empty, small and larger inputs.
prints_the_same() {
	"${@:2}" -Wall -Wextra -Werror -Wno-unknown-pragmas -Wno-misleading-indentation -o patched "$1"
	for depth in 0 1 5 15; do
		same "$(limited ./patched "$depth")" "$(./program "$depth")"
	done
}

@test "independent calls become tasks, however the compiler inlined them" {
	cp "$TRACEES/recursions.c" .
	trace_recursions recursions.c clang -O2
	marks_hold recursions.c
	trace_recursions recursions.c gcc -O2
	marks_hold recursions.c
	phtrace patch run.pht -all | patch -p1
	same "$(grep -c '_tasks(.*int levels)' recursions.c)" 10
	same "$(sed -n '/void wide_tasks/,/^}/p' recursions.c | grep -c 'task default')" 2
	same "$(sed -n '/void in_pairs_tasks/,/^}/p' recursions.c | grep -c taskwait)" 2
	same "$(sed -n '/void quick_sort_tasks/,/^}/p' recursions.c | grep -c taskwait)" 0
	prints_the_same recursions.c gcc -O2 -fopenmp
	prints_the_same recursions.c clang -O2 -fopenmp
	prints_the_same recursions.c gcc -O0
}

@test "a store that the compiler merged or sank leaves a recursion its tasks" {
	cp "$TRACEES/sunk_stores.c" .
	trace_recursions sunk_stores.c clang -O2
	marks_hold sunk_stores.c
	trace_recursions sunk_stores.c gcc -O2
	marks_hold sunk_stores.c
}

@test "a search copies its path for each task, and a walk of a tree keeps the order of what meets" {
	cp "$TRACEES/backtracking.c" .
	trace_recursions backtracking.c gcc -O1
	marks_hold backtracking.c
	phtrace patch run.pht -all | patch -p1
	same "$(grep -c '_tasks(.*int levels)' backtracking.c) $(grep -c 'depend(in' backtracking.c)" "5 1"
	same "$(grep -o '[a-z]*_parallel(\(n\|first\)' backtracking.c | paste -s)" $'queens_parallel(n\tdigits_parallel(first'
	prints_the_same backtracking.c gcc -O2 -fopenmp
	prints_the_same backtracking.c clang -O2 -fopenmp
	prints_the_same backtracking.c gcc -O0
}

@test "C++ functions and members get tasks, in a file with CRLF" {
	sed 's/$/\r/' "$TRACEES/recursions.cpp" >recursions.cpp
	trace_recursions recursions.cpp g++ -O2
	marks_hold recursions.cpp
	phtrace patch run.pht -all | patch --binary -p1
	same "$(grep -c 'omp single' recursions.cpp) $(grep -vc $'\r$' recursions.cpp)" "2 0"
	prints_the_same recursions.cpp g++ -O1 -fopenmp
}

@test "a loop around a recursive call is counted at each depth, and its tasks are planned" {
	cat >walk.c <<-'END'
		#include <stdio.h>
		static unsigned cells[1 << 18]; int width = 2;
		__attribute__((noipa)) static void walk(unsigned node, int depth, long *weight) {
		    long child, sum = 0;
		    if (depth == 18) {
		        unsigned x = node;
		        for (int round = 0; round < 90; round++) x = (x ^ x >> 15) * 2246822519u;
		        *weight = cells[node] = x % 7;
		        return;
		    }
		    for (int c = 0; c < width; c++) {
		        walk(2 * node + c, depth + 1, &child);
		        sum += child;
		    }
		    *weight = sum;
		}
		int main(void) { long weight; walk(0, 0, &weight); printf("%ld %u\n", weight, cells[5]); }
	END
	trace_recursions walk.c gcc -O1
	same "$(jq -c '.loops[] | select(.line == 11) | [.verdict, .entries, .iterations, .time_share > 0.9]' report.json)" \
		'["reduction",262143,524286,true]'
	same "$(jq -c '.recursions[0] | [.depths[].calls], .span < .work / 100' report.json | paste -s)" \
		$'[1,2,4,8,16,32,64,128,256]\ttrue'
	same "$(jq -c '[.plan.steps[].skeleton], .plan.speedup."2" > 1.5' report.json | paste -s)" $'["tasks"]\ttrue'
	phtrace patch run.pht | patch -p1
	same "$(grep -o 'omp [a-z]*' walk.c | paste -s)" $'omp taskloop\tomp parallel\tomp single'
	gcc -O2 -fopenmp walk.c -o patched
	same "$(limited ./patched)" "$(./program)"
}

@test "calls whose arguments are pushed one after another are siblings" {
	cat >pushed.c <<-'END'
		#include <stdio.h>
		long cells[1000];
		__attribute__((noipa)) void walk(long node, long depth, long a, long b, long c, long d, long e, long f) {
		    if (!depth) {
		        cells[node] = a + b + c + d + e + f;
		        return;
		    }
		    walk(4 * node, depth - 1, a, b, c, d, e, f);
		    walk(4 * node + 1, depth - 1, b, a, c, d, f, e);
		    walk(4 * node + 2, depth - 1, c, b, a, d, e, e);
		    walk(4 * node + 3, depth - 1, d, b, c, a, f, f);
		}
		int main(void) { walk(0, 3, 1, 2, 3, 4, 5, 6); printf("%ld\n", cells[7]); }
	END
	trace_recursions pushed.c gcc -O2 -fno-optimize-sibling-calls
	same "$(jq -c '[.recursions[0].depths[].calls]' report.json)" '[1,4,16,64]'
}

@test "a module's recursive procedures get tasks in Fortran" {
	cp "$TRACEES/recursions.f90" .
	trace_recursions recursions.f90 gfortran -O2
	marks_hold recursions.f90
	phtrace patch run.pht -all | patch -p1
	same "$(grep -c 'present(levels)' recursions.f90)" 5
	for options in '-O2 -fopenmp' -O0; do
		# shellcheck disable=SC2086
		gfortran $options -std=f2008 -Wall -Wextra -Werror -o patched recursions.f90
		for depth in 0 1 5 15; do
			same "$(limited ./patched "$depth")" "$(./program "$depth")"
		done
	done
}

@test "a Fortran procedure that is passed on keeps its arguments" {
	sed 's/^  state = 1/&\n  call apply(area)/' "$TRACEES/recursions.f90" >passed.f90
	printf 'subroutine apply(f)\n  external f\nend\n' >>passed.f90
	trace_recursions passed.f90 gfortran -O1
	run -0 phtrace patch run.pht -all
	contains "$output" "passed.f90:18: it would need one more argument, and is itself passed as one"
	same "$(grep -c 'present(levels)' <<<"$output")" 4
}
