#!/usr/bin/env bats
# A loop's text is read as its build read it, or else not at all.
# shellcheck disable=SC2154 # the helpers set stderr
load helpers

# write_loop PREAMBLE BODY: the loop is on line 20, and `k` is printed after it.
write_loop() {
	{
		printf '#include <stdio.h>\n%b\n' "$1"
		yes '' | head -n 20
	} | head -n 15 >a.c
	cat >>a.c <<-EOF
		int out[4000];
		int main(int argc, char **argv)
		{
			int k = 0;
			for (int i = 0; i < 500 + argc; i++) {
		$(printf '%b' "$2")
			}
			printf("%d %d\n", k, out[7]);
		}
	EOF
}

said() {
	jq -r '.loops[] | select(.line == 20) | .pragma // "\(.reason) \(.why_no_pragma)"' report.json
}

# build_and_say COMPILER [OPTION...]
build_and_say() {
	"$1" -g "${@:2}" a.c -o program
	trace 0 -loops -o run.pht -- ./program >&2
	said
}

say_again() {
	phtrace report run.pht -json report.json "$@" >&2
	said
}

CHOSEN='#ifdef WIDE\nenum { STEP = 3 };\n#else\nenum { STEP = 2 };\n#endif'
STEPPED='out[k] = i * i;\nk += 0 + STEP;'

@test "the program's own text sees the real compiler's macros" {
	write_loop '#if __GNUC__ >= 7 && !defined __clang__\n#define STEP (3 + __OPTIMIZE__)\n#else\n#define STEP 2\n#endif' "$STEPPED"
	contains "$(build_and_say gcc -O2)" "linear(k:4)"
	contains "$(build_and_say clang -O2)" "linear(k:2)"
	write_loop '#include <stdlib.h>\n#if defined __SSE4_2__ && __GNUC_PREREQ(7, 0)\n#define STEP 3\n#else\n#define STEP 2\n#endif' "$STEPPED"
	contains "$(build_and_say gcc -O1 -msse4.2)" "linear(k:3)"
}

@test "a library's hook, or a feature that it asks for, does not concern a loop that uses neither" {
	write_loop '#ifndef GET\n#include <stdlib.h>\n#define GET(n) (count++, malloc(n))\n#endif
#define LIB_HAS_ATTRIBUTE(name) __has_attribute(name)\n#if LIB_HAS_ATTRIBUTE(pure)\nenum { STEP = 2 };\n#endif' "$STEPPED"
	contains "$(build_and_say gcc -O2)" "linear(k:2)"
}

@test "a macro that nothing records is not guessed, and report and patch take -cflags" {
	write_loop "$CHOSEN" "$STEPPED"
	contains "$(build_and_say gcc -O2 -DWIDE)" "depends on the macro WIDE; give the compiler's options with -cflags"
	contains "$(say_again -cflags -DWIDE)" "linear(k:3)"
	contains "$(say_again -cflags '')" "linear(k:2)"
	contains "$(phtrace patch run.pht -all -cflags -DWIDE)" "linear(k:3)"
	same "$(phtrace patch run.pht -all | grep -c omp)" 0
}

@test "macros come from macro records, clang's command line and compile_commands.json" {
	write_loop "$CHOSEN" "$STEPPED"
	contains "$(build_and_say gcc -O2 -DWIDE -gdwarf-4 -g3)" "linear(k:3)"
	contains "$(build_and_say clang -O2 -DWIDE -fdebug-macro)" "linear(k:3)"
	contains "$(build_and_say clang -O2 -DWIDE -grecord-command-line)" "linear(k:3)"
	mkdir -p build/release
	jq -n --arg here "$PWD" '[{directory: $here, file: "a.c", arguments: ["gcc", "-D", "WIDE", "a.c"]}]' >commands
	(printf '\xef\xbb\xbf' && cat commands) >build/release/compile_commands.json
	contains "$(build_and_say gcc -O2 -DWIDE)" "linear(k:3)"
	jq '. + [.[0] | .arguments = ["gcc", "a.c"]]' commands >build/release/compile_commands.json
	contains "$(say_again -source-dir .)" "depends on the macro WIDE"
}

@test "the line table says which branch was compiled" {
	write_loop '#ifdef DEBUG\n#define LOG(x) printf("%d", x)\n#else\n#define LOG(x) do {} while (0)\n#endif' \
		'out[k] = i * i;\nLOG(i);\n#ifdef WIDE\nout[k + 1] = i;\nk += 3;\n#else\nk += 2;\n#endif'
	contains "$(build_and_say gcc -O2)" "linear(k:2)"
	contains "$(build_and_say gcc -O2 -DWIDE)" "linear(k:3)"
	contains "$(build_and_say clang -O1 -DWIDE)" "linear(k:3)"
	contains "$(say_again -cflags -Iforgot-the-macro)" "linear(k:3)"
}

@test "a default counts where the facts do not depend on it, or a variable's size shows its value" {
	write_loop '#ifndef N\n#define N 100\n#endif\n#ifndef MAX\n#define MAX(a, b) (a > b ? a : b)\n#endif' 'out[i] = MAX(i, N);'
	contains "$(build_and_say gcc -O2 -DN=7)" "omp parallel for"
	write_loop '#ifndef STEP\n#define STEP 1\n#endif' "$STEPPED"
	contains "$(build_and_say gcc -O2 -DSTEP=5)" "depends on the macro STEP"
	write_loop '#ifndef STEP\n#define STEP 1\n#endif\nlong rows[10][STEP + 2];' "$STEPPED"
	contains "$(build_and_say gcc -O2 -DSTEP=5)" "linear(k:5)"
	contains "$(build_and_say gcc -O2 -flto)" "linear(k:1)"
	write_loop '#ifndef STEP\n#define STEP 4\n#endif' 'out[k] = i * i;\nk += STEP;'
	contains "$(build_and_say gcc -O2 -DSTEP=5)" "linear(k:STEP)"
	write_loop '#ifndef CELL\n#define CELL double\n#endif\nCELL sum;' 'sum += i * i % 7;'
	contains "$(build_and_say gcc -DCELL=int)" "(+:sum)"
	write_loop '#ifndef NEXT\n#define NEXT(k) k += 1\n#endif' 'out[k] = i * i;\nNEXT(k);'
	contains "$(build_and_say gcc -O2 '-DNEXT(k)=k+=2')" "may have replaced the macro NEXT"
}

@test "a source that the run missed is read later, but never another of its name" {
	mkdir old other
	write_loop '' 'out[i] = i * i;'
	mv a.c old
	for compiler in gcc clang; do
		env -C old "$compiler" -O1 -g a.c -o ../program
		mv old new
		trace 0 -loops -o run.pht -- ./program
		contains "$(said)" "-source-dir"
		contains "$(say_again -source-dir new)" "omp parallel for"
		for edit in 's/^out/    out/' 's/out/sum/g'; do
			sed "$edit" new/a.c >other/a.c
			contains "$(say_again -source-dir other)" "a.c is not the file that the program was built from"
		done
		mv new old
	done
	sed 's/i \* i/i + i/' old/a.c >other/a.c
	contains "$(say_again -source-dir "$PWD/old=other")" "a.c is not the file that the program was built from"
}

@test "a header of macros that is newer than the program is not read" {
	echo '#define STEP 3' >step.h
	write_loop '#include "step.h"' "$STEPPED"
	contains "$(build_and_say gcc -O2)" "linear(k:3)"
	echo '#define STEP 2' >step.h
	touch -d '1 hour' step.h
	contains "$(say_again -cflags '')" "step.h is newer than the program"
}

@test "a source that has changed since the run keeps the run's facts, with a warning" {
	write_loop '#define STEP 3' "$STEPPED"
	build_and_say gcc -O2
	write_loop '#define STEP 2' "$STEPPED"
	contains "$(say_again -cflags '')" "linear(k:3)"
	report_has '.warnings[0] | contains("a.c has changed since it was traced")'
}

@test "patch reads the source of a version 1 trace again" {
	cp "$BATS_TEST_DIRNAME"/../formats/v1/{rows.c,loops.pht} .
	contains "$(phtrace patch loops.pht -all)" "omp parallel for"
	mkdir alone # with no reader, nothing is left to trust
	cp "$PHTRACE" alone
	run -0 limited alone/phtrace patch loops.pht -all
	contains "$output" "no loop gets a pragma"
}

@test "loops after many functions that begin with an attribute are found" {
	{
		echo '#define API(type) type'
		seq -f '__attribute__((noinline)) int f%g(int x) { return x; }' 250
		seq -f 'API(int) g%g(int x) { return x; }' 250
		echo 'int out[500]; int main(void) {'
		echo 'for (int i = 0; i < 500; i++) out[i] = f1(i); }'
	} >a.c
	gcc -g a.c -o program
	trace 0 -loops -- ./program
	report_has '.loops | length == 1 and .[0].line == 503 and .[0].pragma != null'
}

@test "a function that is too deep for the reader does not cost the others" {
	{
		echo 'int deep(int n, int s) { for (int i = 0; i < n; i++) s += i'
		yes '+ i' | head -n 15000
		echo '; return s; }'
		echo 'void sound(int n, int s) { for (int i = 0; i < n; i++) s += i; }'
	} >a.c
	ulimit -s 1024
	run -0 read_source a.c a.c:1:0 a.c:15003:0
	contains "${lines[0]}" "unread: phtrace-source failed on its function"
	contains "${lines[1]}" "s=reduction(+)"
}

# write_fortran FILE PREAMBLE BODY: as write_loop, in what is both fixed and free form.
write_fortran() {
	{
		printf '%b\n' "$2"
		yes '' | head -n 20
	} | head -n 16 >"$1"
	printf '      %s\n' 'program p' 'integer out(12000)' 'k = 1' 'do i = 1, 500' >>"$1"
	printf '%b\n' "$3" '      end do\n      print *, k, out(7)\n      end' >>"$1"
}

fortran_says() {
	gfortran -g "$@" -o program
	trace 0 -loops -o run.pht -- ./program >&2
	said
}

@test "Fortran goes through its preprocessor" {
	printf '#ifdef WIDE\n#define STEP 3\n#else\n#define STEP 2\n#endif\n' >step.h
	write_fortran a.F90 '#include "step.h"' '      out(k) = i * i\n      k = k + STEP'
	contains "$(fortran_says -O1 -DWIDE a.F90)" "depends on the macro WIDE"
	contains "$(say_again -cflags -DWIDE)" "linear(k:3)"
	contains "$(phtrace patch run.pht -all -cflags -DWIDE | grep -A1 '^+.*omp')" "do i = 1, 500"
	write_fortran a.f90 '#define SET(x) out(x) = i * i' \
		'      SET(k)\n#ifdef DEBUG\n      print *, i\n#endif\n#ifdef WIDE\n      k = k + 3\n#else\n      k = k + 2\n#endif'
	contains "$(fortran_says -cpp -DWIDE a.f90)" "linear(k:3)"
	contains "$(fortran_says -cpp a.f90)" "linear(k:2)"
}

@test "Fortran is read in the form and line length of its build" {
	write_fortran a.f '' "      out(k) = i * i\n$(printf '%-72s3' '      k = k + 2')"
	contains "$(fortran_says a.f)" "linear(k:2)"
	contains "$(fortran_says -ffixed-line-length-132 a.f)" "linear(k:23)"
	write_fortran a.f '' 'out(k) = i * i\nk = k + &\n4'
	contains "$(fortran_says -ffree-form a.f)" "linear(k:4)"
}

@test "g++'s pointers to rows of variable length are read" {
	cat >a.cpp <<-'EOF'
		void f(void *p, int n) {
			double (*rows)[n] = (double (*)[n])p;
			for (int i = 0; i < n; i++) rows[i][0] = i;
		}
	EOF
	same "$(facts a.cpp 3)" "rows*=disjoint"
}

@test "with -fno-strict-aliasing, pointers to different types may overlap" {
	printf 'void f(int n, float *to, int *from) {\nfor (int i = 0; i < n; i++) to[i] = from[i + 1];\n}\n' >a.c
	same "$(facts a.c 2)" "to*=disjoint"
	same "$(facts a.c 2 -flag -fno-strict-aliasing)" "to*=disjoint aliases"
}

@test "clang's rows for defaulted members do not make a source look foreign" {
	cat >a.cpp <<-'EOF'
		struct Shape { virtual ~Shape() = default; };
		int out[500];
		int main() {
			Shape shape;
			for (int i = 0; i < 500; i++) out[i] = i;
		}
	EOF
	clang++ -gdwarf-4 a.cpp -o program
	trace 0 -loops -- ./program
	report_has '.loops[0].pragma != null'
}

@test "a counter whose type a macro changed is not read with the default" {
	printf '#include <stddef.h>\n#ifndef INDEX\n#define INDEX int\n#endif\ndouble a[99];\nint main(int argc, char **argv) {\n' >counter.c
	printf 'for (INDEX i = 97 + argc; i != (INDEX)-1; i--)\na[i] += 1;\nreturn a[7] != 1;\n}\n' >>counter.c
	gcc -g -DINDEX=size_t counter.c -o counter
	trace 0 -loops -o run.pht -- ./counter
	report_has '.loops[0].pragma == null'
	phtrace patch run.pht -all | patch -p1
	gcc -fopenmp -DINDEX=size_t counter.c -o counter
	./counter
}

@test "a header that takes its macros from the including unit gets no pragma" {
	printf 'static void shift(int n, unsigned *a) {\nfor (int i = 0; i < n; i++)\na[i + GAP] = a[i] * 3 + 1;\n}\n' >shift.h
	printf '#define GAP 1\n#include "shift.h"\nvoid other(unsigned *a) { shift(90, a); }\n' >other.c
	printf '#define GAP 0\n#include "shift.h"\nvoid other(unsigned *);\nunsigned a[99];\n' >first.c
	printf 'int main(int argc, char **argv) { shift(90, a); if (argc > 1) other(a); }\n' >>first.c
	gcc -g first.c other.c -o first
	trace 0 -loops -- ./first
	report_has '.loops[0] | .verdict == "parallel" and (.why_no_pragma | contains("takes a macro"))'
}

@test "a loop is found behind a byte-order mark or a #line" {
	printf '\xef\xbb\xbfint a[500], b[500]; void f(int n) { for (int i = 0; i < n; i++) a[i] = i * i; }\n' >a.c
	printf '%s\n' '#line 1 "grammar.y"' 'void g(int n) { for (int i = 0; i < n; i++)' 'b[i] = a[i] * i; }' '#line 2 "a.c"' \
		'int main(int argc, char **argv) { f(500 * argc); g(500 * argc);' '#line 90' \
		'for (int i = 1; i < 500; i++) b[i] = b[i - 1] * 3 + a[i];' 'return !b[9]; }' >>a.c
	for build in "gcc -O1" "clang -O0" "clang -O1 -gdwarf-4"; do
		read -ra words <<<"$build"
		"${words[@]}" -g a.c -o program
		trace 0 -loops -o run.pht -- ./program
		same "$(jq -r '[.loops | sort_by(.line)[] | "\(.file):\(.line) \(.verdict)"] | join(", ")' report.json)" \
			"a.c:1 parallel, a.c:3 parallel, a.c:8 dependent"
	done
	phtrace patch run.pht -all | patch -p1
	same "$(grep -c 'omp parallel' a.c)" 2
	gcc -fopenmp a.c -o program
	write_fortran a.f90 '# 70 "template.fypp"' '      out(i) = i * i'
	contains "$(fortran_says a.f90)" "omp parallel do"
}

@test "a #line that the compiler skipped moves no loop" {
	printf '%s\n' 'int a[500];' '#ifdef NEVER' '#line 2' '#else' '#endif' '/* "' '#line 1' '*/ const char *all = "/*";' \
		'void f(int n) { for (int i = 0; i < n; i++) a[i] = i * i; }' '#line __LINE__ "renamed.y"' \
		'void g(int n) { for (int i = 1; i < n; i++) a[i] += a[i - 1] * 3; } /* */' '#ifndef NEVER' '#line 70' '#endif' \
		'int main(int argc, char **argv) { f(500 * argc); g(500 * argc);' \
		'for (int i = 0; i < 500 * argc; i++) a[i] *= i;' 'return !a[9]; }' >a.c
	gcc -g a.c -o program
	trace 0 -loops -- ./program
	same "$(jq -r '[.loops | sort_by(.line)[] | "\(.file):\(.line) \(.verdict) \(.iterations)"] | join(", ")' report.json)" \
		"a.c:9 parallel 500, a.c:11 dependent 499, a.c:16 parallel 500"
}

@test "two macros that each leave a loop safe are also tried together" {
	write_loop '#ifdef UP\n#define TO 1\n#else\n#define TO 0\n#endif\n#ifdef FAR\n#define BY 1\n#else\n#define BY 0\n#endif' \
		'out[i + TO * BY] = out[i] * 3 + 1;'
	contains "$(read_source a.c a.c:20:0)" "out[]=obscure"
	contains "$(read_source -known a.c a.c:20:0)" "out[]=disjoint"
}

@test "a build's options make the reader wait for nothing, write nothing and run nothing" {
	local unit options='-include pipe -imacros /dev/zero @pipe - -MD -MF made -o made -save-temps -wrapper touch,made
		-B. -specs=pipe -fplugin=./pipe -Xclang -load -Xclang ./pipe -Wp,-MD,made -I @pipe -fmodules'
	mkdir build
	mkfifo pipe build/compile_commands.json
	printf 'int a[9];\nvoid f(void) {\nfor (int i = 0; i < 9; i++) a[i] = N;\n}\n' >a.c
	printf '#define M N\ninteger a(9)\ndo i = 1, 9\na(i) = M\nend do\nend\n' >a.F90
	same "$(facts a.c 3 -flag -DN=1)" 'a[]=disjoint'
	for unit in a.c a.F90; do
		jq -n --arg file "$unit" --arg command "cc -DN=1 $options" '[{directory: ".", $file, $command}]' >compile_commands.json
		contains "$(facts "$unit" 3)" 'a[]=disjoint'
	done
	same "$(echo made* a.*)" 'made* a.F90 a.c'
}

@test "SIGTERM ends the reading of the source, and the trace can be read later" {
	write_loop 'enum { STEP = 2 };\n#include "pipe.h"' "$STEPPED"
	touch pipe.h
	gcc -g -O1 a.c -o program
	rm pipe.h
	mkfifo pipe.h
	"$PHTRACE" -loops -batch -o run.pht -- ./program >/dev/null 2>log 3>&- &
	local tracer=$!
	started+=("$tracer")
	await pgrep -P "$tracer" -x phtrace-source
	kill -TERM "$tracer"
	reap "$tracer"
	contains "$(tr -s ' \n' ' ' <log)" 'phtrace was stopped first'
	rm pipe.h
	touch -r a.c pipe.h
	contains "$(say_again -source-dir .)" "linear(k:2)"
}

# many_macros: tests of eight macros, as lines for printf's %b.
many_macros() {
	printf '#ifdef M%d\\nenum { UNUSED%d };\\n#endif\\n' 1 1 2 2 3 3 4 4 5 5 6 6 7 7 8 8
}

@test "a large unit spends its trials of macros on the hot loops that may be safe" {
	printf 'int out[9], at[9];\nvoid f(void) {\n%b' "$(many_macros)" >a.c
	printf 'for (int i = 0; i < 9; i++) out[%s] = i;\n' i 'at[i]' >>a.c
	printf '}\n/* %09000000d */\n' 0 >>a.c
	same "$(read_source a.c a.c:27:0 warm:a.c:28:0 | cut -d ' ' -f 2-)" $'out[]=disjoint\nout[]=obscure'
	same "$(read_source a.c warm:a.c:27:0 held:a.c:28:0 | cut -d ' ' -f 2-)" \
		$'out[]=disjoint tentative\nout[]=obscure tentative'
	sed -i '$d' a.c
	same "$(read_source a.c cold:a.c:27:0 | cut -d ' ' -f 2-)" 'out[]=disjoint'
}

@test "a loop whose macros were not all tried has its rows, and gets no edit" {
	printf 'int out[999];\nint main(int n) {\nunsigned hash = n;\n%b' "$(many_macros)" >a.c
	cat >>a.c <<-'EOF'
		for (int i = 0; i < 9 + n; i++) out[i] = i;
		for (int i = 0; i < 99999; i++) hash = hash * 31 + out[i % 999];
		return !hash; }
	EOF
	printf '/* %02000000d */\n' 0 >>a.c
	gcc -g -O1 a.c -o program
	trace 0 -loops -o run.pht -- ./program
	same "$(jq -c '[.loops[] | [.line, .verdict, .storage[0].name]] | sort' report.json)" \
		'[[28,"unknown","out"],[29,"dependent","hash"]]'
	contains "$(jq -r '.loops[].reason' report.json)" 'macros that were not tried'
	same "$(phtrace patch -all run.pht)" ''
	contains "$(phtrace patch -all run.pht -cflags '')" '+#pragma omp parallel for'
}

@test "a macro concerns only the loops that reach it" {
	cat >a.c <<-'EOF'
		#ifndef HOOK
		#include <sys/wait.h>
		#define HOOK(x) ((void)0)
		#endif
		struct state { int *out, next;
		#ifdef WIDE
			long more;
		#endif
		};
		static int next(struct state *s) { HOOK(s); return s->next; }
		void f(struct state *s, char *bytes, int k) {
			int n = next(s);
			for (int i = 0; i < n; i++) s->out[i] = s->next;
			for (int i = 0; i < n; i++) s->out[i] = next(s);
			for (int i = 0; i < n; i++) { bytes[k] = 1; k += sizeof *s; }
		}
	EOF
	contains "$(facts a.c 13)" 'disjoint'
	contains "$(facts a.c 14)" 'may have replaced the macro HOOK'
	contains "$(facts a.c 15)" 'depends on the macro WIDE'
}

@test "a header of the project that a macro brings in concerns every loop" {
	mkdir include
	echo '#define next k' >include/other.h
	printf '%s\n' '#ifdef OTHER' '#include <other.h>' '#endif' 'int out[9], next;' 'void f(int k) {' \
		'for (int i = 0; i < 8; i++) { out[i] = k; next += 2; } }' >a.c
	contains "$(facts a.c 6)" 'depends on the macro OTHER'
}

@test "a unit is a whole program though it declares optarg again, or a template names what nothing uses" {
	cat >a.cpp <<-'EOF'
		#include <stdexcept>
		#include <unistd.h>
		#include <vector>
		template <class T> struct Dice { T roll() { return 4; } };
		template <class T> struct Game { Dice<int> dice; int play() { return dice.roll(); } };
		std::vector<int> in(900), out(900);
		void fill(int n) { for (int i = 0; i < n; i++) out[i] = in.at(i / 2) + i; }
		int main(int argc, char **) {
			extern char *optarg;
			std::vector<std::vector<int>> copies(argc, in); // the library catches here
			fill(900);
			return optarg != nullptr;
		}
	EOF
	g++ -g a.cpp -o program
	trace 0 -loops -- ./program
	report_has '.loops[] | select(.file == "a.cpp" and .line == 7) | .pragma != null'
}

@test "a typedef that the program's variables confirm needs no trials" {
	write_loop "#ifndef BYTE\n#define BYTE unsigned char\n#endif\ntypedef BYTE u8;\nu8 mask = 7; /* $(printf %09000000d 0) */" 'out[i] = (u8)i * i & mask;'
	contains "$(build_and_say gcc -O1)" "omp parallel for"
}
