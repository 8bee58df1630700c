#!/usr/bin/env bats
# A small trace gives the patch for a large input, and a schedule that suits each entry.
# shellcheck source=../loops/helpers.bash
source "$BATS_TEST_DIRNAME/../loops/helpers.bash"

write_program() {
	cat >grid.c <<-'EOF'
		#include <stdio.h>
		#include <stdlib.h>
		static double a[300][300], b[300][300], few[5];
		static __attribute__((noinline)) void layer(int rows, int depth) {
			for (int i = 0; i < rows; i++)
				for (int j = 0; j < depth; j++)
					a[i][j] = b[i][j] / (i + j + 1) + 1;
		}
		int main(int argc, char **argv) {
			int n = atoi(argv[1]);
			for (int step = 0; step < 40; step++) {
				layer(n, step % 2 ? n : n / 4);
				b[step % n][1] += a[1][1];
				for (int k = 0; k < 4 + argc / 2; k++)
					few[k] += a[k][2] / (k + 3);
			}
			printf("%a %a\n", a[n - 1][1], few[3]);
		}
	EOF
	gcc -O1 -g grid.c -o grid
}

@test "a loop that is too small on this input is patched under a test of its lengths" {
	write_program
	trace 0 -loops -o run.pht -- ./grid 12
	report_has '.loops[] | select(.line == 5) | .pays == false and .cost_spread < 0.1 and (.size_test | test("^\\(double\\)rows \\* depth > [0-9]+$"))'
	report_has '(.time_shares | add - 1 | fabs) < 1e-9 and .time_shares.parallel > 0.8'
	phtrace patch run.pht | patch -p1
	[[ $(grep 'pragma omp' grid.c) =~ ^\s*.*'parallel for if((double)rows * depth > '[0-9]+') schedule(static)'$ ]]
	gcc -O1 -fopenmp grid.c -o threaded
	for size in 12 300; do
		same "$(OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive ./threaded $size)" "$(./grid $size)"
	done
	same "$(OMP_NUM_THREADS=2 OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='thread %n' ./threaded 12 2>&1 | grep -c 'thread 1')" 0
	contains "$(OMP_NUM_THREADS=2 OMP_DISPLAY_AFFINITY=true OMP_AFFINITY_FORMAT='thread %n' OMP_WAIT_POLICY=passive ./threaded 300 2>&1)" 'thread 1'
}

@test "-all adds no test of the lengths, and leaves a short inner loop alone" {
	write_program
	trace 0 -loops -o run.pht -- ./grid 12
	report_has '.loops[] | select(.line == 14) | .verdict == "parallel"'
	same "$(phtrace patch run.pht -all | grep '^+.*pragma' | tr -d '\t')" '+#pragma omp parallel for schedule(static)'
}

@test "blocks that are folded in order are longer on a larger input" {
	cat >nodes.c <<-'EOF'
		#include <math.h>
		#include <stdio.h>
		#include <stdlib.h>
		static double nodes[101];
		static void release(double **block) { free(*block); *block = NULL; }
		static double load(int cell) {
			double *work = malloc(4 * sizeof(double));
			work[0] = cell;
			for (int r = 0; r < 20; r++) work[0] = sqrt(work[0] + r);
			if (cell > 5000) work[0] /= 7; // never in the trace, but only the call's own block
			double result = work[0];
			release(&work);
			return result;
		}
		int main(int argc, char **argv) {
			int n = argc > 1 ? atoi(argv[1]) : 0;
			for (int cell = 0; cell < n; cell++) {
				double term = load(cell);
				nodes[cell * 7 % 101] += term;
			}
			printf("%a %a\n", nodes[0], nodes[100]);
		}
	EOF
	cat >total.f90 <<-'EOF'
		character(9) :: word
		real(8) :: total = 0
		call get_command_argument(1, word)
		read (word, *) n
		do i = 1, n
		  total = total + sqrt(sqrt(sqrt(dble(i)) + 1) + 2)
		end do
		print *, total
		end
	EOF
	for source in nodes.c total.f90; do
		gfortran -O1 -g $source -o serial
		trace 0 -loops -o run.pht -- ./serial 400
		phtrace patch run.pht -all | patch -p1
		grep 'block_length = ' $source
		gfortran -O1 -fopenmp $source -o threaded
		for size in 0 400 100001; do
			same "$(OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive ./threaded $size)" "$(./serial $size)"
		done
	done
}

@test "-check predicts for the input that it is given" {
	cat >sines.c <<-'EOF'
		#include <math.h>
		#include <stdio.h>
		#include <stdlib.h>
		int main(int argc, char **argv)
		{
			long n = atol(argv[1]), above = 0;
			for (long i = 0; i < n; i++)
				above += sin(i) > 0.5;
			printf("%ld\n", above);
		}
	EOF
	gcc -O1 -g sines.c -o sines -lm
	trace 0 -loops -o run.pht -- ./sines 3000
	jq -e '.plan.steps == []' <(phtrace report run.pht -json -)
	OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive phtrace patch run.pht -json check.json \
		-check 'gcc -O1 -fopenmp sines.c -o sines -lm' -- ./sines 1000000
	jq -e '.predicted_speedup > 1.3' check.json
}

@test "a few tiles on a diagonal are patched, since a larger input has more" {
	cat >tiles.c <<-'EOF'
		#include <stdlib.h>
		double tiles[99][99];
		int main(int argc, char **argv) {
			for (int diagonal = 1, n = atoi(argv[argc - 1]); diagonal <= n / 16; diagonal++)
				for (int row = diagonal - 1; row < n / 16; row++) {
					double value = row ? tiles[diagonal - 1][row - 1] : 1;
					for (int round = 0; round < 150; round++) value = 1 / (value + round);
					tiles[diagonal][row] = value + tiles[diagonal - 1][row];
				}
		}
	EOF
	gcc -O1 -g tiles.c -o tiles
	trace 0 -loops -o run.pht -- ./tiles 112
	contains "$(phtrace patch run.pht)" 'parallel for if((n / 16) - diagonal > '
}
