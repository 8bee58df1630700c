#!/usr/bin/env bats
# A patch keeps a program's output also where that rests on its options, its line numbers or its stack.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# keeps_output COMPILER OPTION...: patches a.c, which must then print the same. Leaves the diff in `changes`.
keeps_output() {
	cp a.c original.c
	trace_built a.c "$@"
	phtrace patch run.pht -all >changes
	patch -p1 <changes
	"$@" -fopenmp -o parallel a.c -lm
	OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive limited ./parallel | diff - expected
	mv original.c a.c
}

pragmas() {
	grep -c '^+.*omp parallel' changes || true
}

@test "a loop that only some values of an unrecorded macro make safe is not proved" {
	cat >a.c <<-'END'
		#include <stdio.h>
		#ifndef GAP
		#define GAP 500
		#endif
		static unsigned a[2000], b[2000];
		int main(void)
		{
			for (int i = 0; i < 400; i++)
				a[i + (GAP == 7 ? 1 : 500)] = a[i] * 3 + 1;
			for (int i = 0; i < 400; i++)
				b[i] = a[i] + GAP;
			printf("%u\n", b[399]);
		}
	END
	keeps_output gcc -O1 -DGAP=7
	report_has '[.loops[] | {(.line | tostring): .verdict}] | add == {"8": "dependent", "10": "parallel"}'
	keeps_output gcc -O1
	report_has '.loops[] | select(.line == 8) | .evidence != "proved"'
}

@test "a sum of integers is no reduction if a macro gives it fractions" {
	cat >a.c <<-'END'
		#include <stdio.h>
		#ifndef WEIGHT
		#define WEIGHT 2
		#endif
		int main(int argc, char **argv)
		{
			long sum = 0;
			for (int i = 0; i < 400 * argc; i++)
				sum += (i % 5 - 2) * WEIGHT;
			printf("%ld\n", sum);
		}
	END
	keeps_output gcc -O1 -DWEIGHT=0.7
	same "$(pragmas)" 0
	keeps_output gcc -O1
	same "$(pragmas)" 1
}

@test "a counter that wraps, under -fwrapv or by a step of (size_t)-1, is counted as C does" {
	cat >a.c <<-'END'
		#include <limits.h>
		#include <stdio.h>
		static int a[300];
		int main(int argc, char **argv)
		{
			int first = INT_MAX - 99 * argc, end = INT_MIN + 99 * argc;
			size_t count = 300 * argc, step = -(size_t)argc;
			long sum = 0;
			for (int i = first; i != end; i++)
				sum += i % 7;
			for (int i = first; i > 0; i += 3)
				sum += i % 11;
			for (size_t i = count - 1; i < count; i += (size_t)-1)
				a[i] += i * i;
			for (size_t i = count - 1; i < count; i += step)
				a[i] += i;
			printf("%ld %d\n", sum, a[5]);
		}
	END
	keeps_output gcc -O1 -fwrapv
	keeps_output clang -O1 -fwrapv
	[[ $(pragmas) -ge 2 ]]
}

@test "clang's -ffast-math is seen in the program" {
	cat >a.c <<-'END'
		#include <stdio.h>
		static float a[5000];
		int main(int argc, char **argv)
		{
			float sum = 0;
			for (int i = 0; i < 5000; i++)
				a[i] = 1.0f / (i + argc);
			for (int i = 0; i < 4999 + argc; i++)
				sum += a[i] / 3;
			printf("%a\n", sum);
		}
	END
	keeps_output clang -O2 -ffast-math
	same "$(pragmas)" 0
	contains "$(phtrace patch run.pht -all -reassociate)" "reduction(+:sum)"
	keeps_output clang -O2
	same "$(pragmas)" 2
}

@test "__LINE__ keeps its values" {
	cat >a.c <<-'END'
		#include <stdio.h>
		#define SHOW(x) printf("%d: %d\n", __LINE__, x)
		static int a[400];
		int main(int argc, char **argv)
		{
			for (int i = 0; i < 400 * argc; i++)
				a[i] = i + __LINE__;
			SHOW(a[9]);
		}
	END
	keeps_output gcc -O1
	same "$(pragmas)" 1
	sed -i '3i #line 70 "grammar.y"' a.c
	keeps_output clang -O1
	same "$(pragmas)" 1
}

@test "a variable-length array that outgrows a thread's stack keeps its loop serial" {
	cat >a.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		static long out[16];
		int main(int argc, char **argv)
		{
			int n = argc > 1 ? atoi(argv[1]) : 50;
			for (int i = 0; i < 16; i++) {
				long row[n];
				for (int j = 0; j < n; j++)
					row[j] = (long)i * j;
				out[i] = row[n / 2] + row[n - 1];
			}
			printf("%ld\n", out[15]);
		}
	END
	keeps_output gcc -O0
	same "$(pragmas)" 1
	same "$(OMP_STACKSIZE=2M OMP_NUM_THREADS=4 limited ./parallel 600000)" "$(./program 600000)"
}

@test "a copy that nothing verifies gives only proved verdicts" {
	mkdir old copy
	cat >old/a.c <<-'END'
		int to[400], order[400];
		int main(int argc, char **argv)
		{
			for (int i = 0; i < 400; i++)
				order[i] = i * 7 * argc % 400;
			for (int i = 0; i < 400; i++)
				to[order[i]] = i;
		}
	END
	env -C old gcc -O1 -g a.c -o ../program
	mv old/a.c copy
	trace 0 -loops -source-dir copy -- ./program
	report_has '[.loops[].verdict] == ["parallel", "parallel"]'
	touch -d '1 hour' copy/a.c
	trace 0 -loops -source-dir copy -- ./program
	report_has '[.loops | sort_by(.line)[].verdict] == ["parallel", "unknown"]'
}

@test "a short run does not vouch for a subscript that is a remainder" {
	cat >a.c <<-'END'
		#include <stdio.h>
		#include <stdlib.h>
		static unsigned ring[64], table[1024], turned[500];
		int main(int argc, char **argv)
		{
			int n = argc > 1 ? atoi(argv[1]) : 20, size = 64 * argc / argc, shift = argc * 3;
			for (int i = 0; i < n; i++) //= plain
				ring[(i + shift) % size] = ring[(i + shift) % size] * 3 + i;
			for (int i = 0; i < n; i++) //= unknown
				table[(i * 2654435761u >> 9) & 1023] = i;
			for (int i = 0; i < n; i++) //= plain
				turned[(i + shift) % n] = i;
			printf("%u %u %u\n", ring[9], table[0], turned[7]);
		}
	END
	keeps_output gcc -O1
	marks_hold a.c
	same "$(jq -r '.loops | sort_by(.line)[].pragma // "" | capture("if\\((?<test>.*?)\\)").test' report.json)" "size >= n"
}

@test "rows that data choose are tested for their width" {
	cat >a.c <<-'END'
		#include <stdio.h>
		static unsigned order[50], cells[999], wide[999], packed[999];
		int main(int argc, char **argv)
		{
			int m = 3 * argc, width = 4 + (argc > 9);
			for (int i = 0; i < 50; i++)
				order[i] = i * 7 % 50;
			for (int i = 0; i < 50; i++) //= plain
				for (int j = 0; j < m; j++)
					cells[order[i] * 5 + j] = i;
			for (int i = 0; i < 50; i++) { //= plain
				unsigned *row = wide + width * order[i];
				for (int j = 0; j < m; j++)
					row[j] = i;
			}
			for (int i = 0; i < 50; i++) //= plain
				for (int j = 0; j < argc; j++)
					packed[order[i] + j] = i;
			printf("%u %u %u\n", cells[40], wide[32], packed[8]);
		}
	END
	keeps_output gcc -O1
	marks_hold a.c
	same "$(jq -r '[.loops | sort_by(.line)[].pragma // "" | capture("if\\((?<test>.*?)\\)").test] | join(", ")' report.json)" \
		"m <= 5, width >= m"
}

@test "an overlap is not missed where the compiler has made a counter of the element" {
	cat >a.c <<-'END'
		#include <stdio.h>
		unsigned a[600], b[600], c[600];
		static void step(int n, unsigned *to, const unsigned *from)
		{
			for (int i = 0; i < n; i++) {
				b[i] = c[i] * 7;
				to[i] = from[i] + 1;
			}
		}
		int main(int argc, char **argv)
		{
			a[0] = c[1] = argc;
			step(500 * argc, a + 1, a);
			printf("%u\n", a[500]);
		}
	END
	for compiler in gcc clang; do
		keeps_output "$compiler" -O3
		same "$(pragmas)" 0
	done
}
