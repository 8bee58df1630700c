#!/usr/bin/env bats
# -loops with the other options, with saved traces, and where the source is not to be had.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

write_program() {
	cat >shift.c <<'END'
#include <stdlib.h>
int cells[201];
__attribute__((noinline)) void move(int by, int n)
{
	for (int i = 0; i < n; i++)
		cells[i] = cells[i + by] * 3 + 1;
}
int main(int argc, char **argv)
{
	for (int i = 0; i < 199 + argc; i++)
		cells[i] = i % 7;
	move(argc > 1 ? atoi(argv[1]) : 0, 50 + argc);
	return 0;
}
END
	compile shift.c "gcc -O2"
}

loop_has() {
	report_has ".loops[] | select(.line == $1) | $2"
}

@test "a saved trace gives the same loops, without the program or its source" {
	write_program
	trace 0 -loops -o run.pht -- ./program
	loop_has 5 '.verdict == "parallel" and (.pragma | startswith("#pragma omp parallel for "))'
	contains "$stderr" "shift.c:5: parallel: "
	jq .loops report.json >live.json
	rm program shift.c
	phtrace report run.pht -json - | jq .loops | diff live.json -
}

@test "the report says no more than the run showed, in words that can be read" {
	cat >words.cpp <<'END'
struct Table {
	double (Table::*kernel)(int) const, cells[300];
	double square(int i) const { return i * i; }
	__attribute__((noinline)) void fill(double *out, int n)
	{
		for (int i = 0; i < n; i++)
			out[i] = (this->*kernel)(i);
	}
} table = { &Table::square };
double out[300];
int main(int argc, char **)
{
	unsigned state = 1;
	for (int i = 0; i < argc; i++)
		out[i] = state = state * state + 3;
	if (argc == 2)
		table.fill(out, 150 * argc);
}
END
	compile words.cpp "gcc -O1"
	trace 0 -loops -all -- ./program
	loop_has 14 '.verdict == "unknown" and (.reason | contains("twice"))'
	[[ $stderr != *"Observed verdicts"* ]]
	trace 0 -loops -all -o run.pht -- ./program again
	loop_has 14 '.verdict == "dependent"'
	loop_has 6 '.assumption | contains("meet in the object *this")'
	contains "$stderr" "Observed verdicts hold for this input"
	contains "$(phtrace report -all run.pht run.pht)" "Observed verdicts hold for the inputs that were run"
}

@test "a load that inherits a line from above its loop is not blamed on that line" {
	gfortran -O2 -g "$BATS_TEST_DIRNAME/../../../examples/heat.f90" -o program
	trace 0 -loops -- ./program
	loop_has 11 '(.reason | startswith("line 14 reads grid")) and ([.dependences[].sink_line] | sort == [14, 17])'
}

@test "a register is blamed on the lines that use its variable" {
	cat >jobs.c <<'END'
#include <math.h>
#include <stdlib.h>
struct job { double seed, result; struct job *next; };
static double heavy(double x) { for (int r = 0; r < 200; r++) x = sin(x) + 1; return x; }
int main(int argc, char **argv)
{
	struct job *first = 0;
	for (int i = 0; i < 8 * argc; i++) {
		struct job *new = malloc(sizeof *new);
		new->seed = i, new->next = first, first = new;
	}
	struct job *job = first;
	while (job) {
		job->result = heavy(job->seed);
		job = job->next;
	}
	return first->result < 0;
}
END
	compile jobs.c "gcc -O2"
	trace 0 -loops -- ./program
	loop_has 13 '.reason | test("^line 1[345] reads job, which line 15 wrote")'
}

@test "a recursion's loop may be blamed on a line above it" {
	cat >walk.c <<'END'
unsigned state;
void walk(int depth)
{
	state = state * state + depth;
	for (int i = 0; i < depth; i++)
		walk(depth - 1);
}
int main(void) { walk(4); }
END
	compile walk.c "gcc -O0"
	trace 0 -loops -- ./program
	loop_has 5 '.reason | startswith("line 4 reads state")'
}

@test "merged runs count any dependence that one of them saw" {
	write_program
	trace 0 -loops -o apart.pht -- ./program 100
	loop_has 5 '.verdict == "parallel"'
	trace 0 -loops -o near.pht -- ./program 4
	run -0 phtrace report apart.pht near.pht apart.pht -json report.json
	[[ $output != *"threads of its own"* ]]
	loop_has 5 '.verdict == "dependent" and .entries == 3 and .iterations == 156 and .dependences[0].distance == 4'
	report_has '.complete and (.objects | length == 1)'
	counts cells 156 $((3 * 201 + 156))
}

@test "without its source, or with a newer one, a loop is never called safe" {
	write_program
	touch -d '+1 minute' shift.c
	trace 0 -loops -- ./program
	loop_has 5 '.verdict == "unknown" and .pragma == null and (.reason | contains("newer than the program"))'
	rm shift.c
	trace 0 -loops -- ./program
	loop_has 5 '.verdict == "unknown" and (.reason | contains("was not found"))'
	trace 0 -loops -- ./program 1
	loop_has 5 '.verdict == "dependent"'
}

@test "-function leaves out the loops of other functions" {
	write_program
	trace 0 -loops -function move -- ./program
	report_has '[.loops[].line] == [5]'
}

@test "a cut trace calls no doubtful loop safe" {
	write_program
	trace 0 -loops -o run.pht -- ./program
	head -c -9 run.pht >cut.pht
	run -0 phtrace report cut.pht -json report.json
	loop_has 5 '.verdict == "unknown"'
}

@test "the options of -loops are refused without it" {
	write_program
	run -125 phtrace -cflags -DX -- ./program
	contains "$output" "-cflags needs -loops"
	run -125 phtrace -loops -engine watch -var 'cells[1]' -- ./program
	contains "$output" "cannot do -loops"
}

@test "a loop round a wide switch is followed in time, and to the end" {
	{
		echo 'int cells[64]; int main(int argc, char **argv) { int state = 0;'
		echo 'for (int i = 0; i < 63 + argc; i++) {'
		for _ in {1..14}; do
			echo "switch (cells[i]) { $(printf 'case %d: cells[i] += i; break; ' {1..30}) }"
		done
		echo 'if (i % 2) state = state * 3 + i; cells[i] = state; } return 0; }'
	} >wide.c
	compile wide.c "gcc -O0"
	rm wide.c
	trace 0 -loops -- ./program
	loop_has 2 '.verdict == "dependent" and .dependences[0].object == "state"'
}

@test "a loop in an installed library's header gets its pragma, once the build's macros are known" {
	cat >picture.c <<-'END'
		#define STB_IMAGE_WRITE_IMPLEMENTATION
		#include <stb/stb_image_write.h>
		unsigned char pixels[16][16];
		int main(void) { return !stbi_write_png("picture.png", 16, 16, 1, pixels, 16); }
	END
	gcc -O1 -g picture.c -o program -lm
	trace 0 -loops -- ./program
	report_has 'any(.loops[]; (.file | endswith("stb_image_write.h")) and (.why_no_pragma // "" | contains("-cflags")))'
	trace 0 -loops -cflags -O1 -- ./program
	report_has 'any(.loops[]; (.file | endswith("stb_image_write.h")) and (.pragma // "" | contains("reduction(+:est)")))'
}

@test "a loop that calls an installed C++ library is proved only if the build's macros are known" {
	cat >areas.cpp <<-'END'
		#define CL_TARGET_OPENCL_VERSION 120
		#include <CL/cl_half.h>
		float out[200];
		int main(int argc, char **) {
			for (int i = 0; i < 200 * argc; i++) out[i] = cl_half_to_float(i);
		}
	END
	g++ -O1 -g areas.cpp -o program
	trace 0 -loops -o run.pht -- ./program
	loop_has 5 '.pragma != null and (.assumption | contains("installed headers"))'
	phtrace report run.pht -cflags '' -json report.json >/dev/null
	loop_has 5 '.evidence == "proved"'
}
