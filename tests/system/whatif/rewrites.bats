#!/usr/bin/env bats
# Each diff is applied, built and compared with the original, also at sizes that were not traced.
# shellcheck source=../patch/helpers.bash
source "$BATS_TEST_DIRNAME/../patch/helpers.bash"

# take_marks SOURCE: applies the steps of each mark, from the last one up, or expects its refusal.
take_marks() {
	local line steps words count=0
	while IFS=: read -r line steps words; do
		echo "line $line: $steps"
		run --separate-stderr phtrace whatif run.pht -loop "$1:$line" -do "$steps" -o "$((++count)).diff"
		same "$status $stderr" "$([[ $words ]] && echo 125 || echo 0) $stderr"
		contains "$stderr" "${words# }"
	done < <(grep -noP '(//|!/)= \K[^\r]*' "$1" | tac)
	for ((line = 1; line <= count; line++)); do
		[[ ! -e $line.diff ]] || patch --binary -s -p1 <"$line.diff"
	done
}

# rewrites_hold SOURCE COMPILER OPTION...
rewrites_hold() {
	local size
	[[ -e $1 ]] || cp "$TRACEES/$1" .
	trace_built "$@"
	take_marks "$1"
	"${@:2}" -O0 -Werror -o rewritten "$1"
	for size in 0 1 2 7 23; do
		./rewritten "$size" | cmp - <(./program "$size")
	done
}

# Leaves the trace of a build whose SIDE is 24.
trace_small() {
	cp "$TRACEES/speed.c" .
	trace_built speed.c gcc -O2 -DSIDE=24
}

@test "C: each step is written, and what the text or the run speaks against is refused" {
	rewrites_hold rewrites.c gcc -O2
	contains "$(cat rewrites.c)" $'\t\t\t\tinto[i][j] += left[i][k] * right[k][j];'
	contains "$(cat rewrites.c)" "for (i = 1; i <= j; i++)"
	contains "$(cat rewrites.c)" "for (unsigned i = n; i-- > 0;)"
	contains "$(cat rewrites.c)" "/* Assumes, as in the traced run, that into overlaps nothing else"
	same "$(grep -c 'A remark stays\|it moves into' rewrites.c)" 2
}

@test "a file with CRLF line ends keeps them" {
	sed 's/$/\r/; /= .*:/s|//.*|\r|' "$TRACEES/rewrites.c" >rewrites.c
	rewrites_hold rewrites.c clang -O1
	same "$(grep -vc $'\r$' rewrites.c)" 0
}

@test "C++: vectors of vectors, and a template's instances" {
	rewrites_hold rewrites.cpp g++ -O1
	contains "$(cat rewrites.cpp)" "if (a.size() > 0"
}

@test "Fortran: free and fixed form" {
	rewrites_hold rewrites.f90 gfortran -O1
	contains "$(cat rewrites.f90)" "c(i, j) = c(i, j) + a(i, k) * &"
	same "$(grep -c '^ *do ' rewrites.f90)" 13 # none is left for the copy of the sum
	rm ./*.diff
	rewrites_hold rewrites.f gfortran -O1
	contains "$(cat rewrites.f)" $'\nC     A remark keeps its column.'
}

@test "random steps on random nests" {
	local language
	for language in c f; do
		mkdir "$language"
		(cd "$language" && "$BATS_TEST_DIRNAME/random_nests.py" "$PHTRACE" "$language" 1 6) >log
		cat log
		[[ $(tail -n 1 log) == [3-6]" rewritten" ]]
	done
}

@test "a search ranks by the time at the source's own sizes, and agrees with the hint" {
	trace_small
	phtrace whatif run.pht -loop speed.c:12 search -json report.json >answer
	report_has '.whatif | .steps[0].step == "order i k j" and .patch.possible'
	report_has '.whatif.predicted | .sizes == [{name: "n", value: 1500, origin: "source"}] and .seconds_before > 2 * .seconds_after'
	report_has '.whatif.candidates | length >= 6 and .[0].seconds < 1.06 * (map(.seconds) | min)'
	phtrace whatif run.pht -loop speed.c:12 -size n=100 search -json - >report.json
	report_has '.whatif.predicted | .sizes[0].origin == "given" and .seconds_before < 0.01'
	run -125 phtrace whatif run.pht -loop speed.c:12 -size m=100 search
	contains "$output" "its sizes are: n = 1500"
	run -0 --separate-stderr phtrace whatif run.pht -loop speed.c:27 search -patch
	same "$output" ""
	contains "$stderr" "no order that can be written is predicted to be faster"

	gcc -O2 -g -DSIDE=1024 speed.c -o program
	phtrace -loops -o run.pht -json report.json -- ./program 2 >/dev/null 2>&1
	report_has '[.objects[].hints[]] | any(.kind == "column-walk" and .line == 22)'
	phtrace whatif run.pht -loop speed.c:20 -size SIDE=1024 search -json - >report.json
	report_has '.whatif.steps[-1].step | startswith("tile")'
}

@test "a search guesses large sizes where only a small run gives them" {
	cat >image.c <<-'END'
		struct image { int width, height; float *pixels; };
		__attribute__((noipa)) void dim(struct image *image)
		{
			for (int x = 0; x < image->width; x++)
				for (int y = 0; y < image->height; y++)
					image->pixels[y * image->width + x] /= 2;
		}
		float pixels[400];
		int main(void) { dim(&(struct image){ 20, 20, pixels }); }
	END
	trace_built image.c gcc -O1
	phtrace whatif run.pht -loop image.c:4 search -json - >report.json
	report_has '.whatif | .steps[0].step == "order y x" and ([.predicted.sizes[].origin] | unique == ["guess"])'
}

@test "a nest whose bounds are unknown at both ends has its real length, and -size names a whole bound" {
	cat >ends.f90 <<-'END'
		program ends
		  real(8), allocatable :: a(:, :)
		  integer :: first, i, j
		  first = 2 + command_argument_count()
		  allocate (a(first + 18, first + 18), source=1d0)
		  do i = 1, size(a, 1)
		    do j = first, size(a, 2)
		      a(i, j) = a(i, j) * i + j
		    end do
		  end do
		  print *, sum(a)
		end program
	END
	trace_built ends.f90 gfortran -O1
	phtrace whatif run.pht -loop ends.f90:6 -json - >report.json
	report_has '.whatif.predicted | [.sizes[].value] | index(20)'
	phtrace whatif run.pht -loop ends.f90:6 -size 'size(a,1)=3000' -size 'size(a,2)=2000' search -json - >report.json
	report_has '.whatif | .steps[0].step == "order j i" and .patch.possible and .predicted.seconds_before > 0.003'
	report_has '.whatif.predicted.sizes | (map(.value) | sort) == [2000, 3000] and all(.origin == "given")'
}

@test "a callee's loop is priced as the nest's own would be, by the text or else by the run" {
	predicted() {
		phtrace whatif run.pht -loop "callees.c:$(grep -n "// $1" callees.c | cut -d: -f1)" -size "n=$2" -json - |
			jq .whatif.predicted.seconds_before
	}
	cp "$TRACEES/callees.c" .
	trace_built callees.c gcc -O2
	for pair in "called 1000" "ragged 48" "indirect 48"; do
		read -r kind size <<<"$pair"
		jq -en "$(predicted "$kind" "$size") / $(predicted inlined "$size") | debug | . > 0.7 and . < 1.6"
	done
}

@test "a macro that the build may have had otherwise, or a changed file, stops the diff" {
	cat >skew.c <<-'END'
		#ifndef AHEAD
		#define AHEAD 0
		#endif
		double a[12][14];
		int main(int argc, char **argv)
		{
			for (int i = 1; i < 10 + argc; i++)
				for (int j = 1; j < 11; j++)
					a[i][j] = a[i - 1][j + AHEAD] + j;
			return a[4][4] > 100;
		}
	END
	trace_built skew.c gcc -O1
	run -125 phtrace whatif run.pht -loop skew.c:7 interchange -patch
	contains "$output" "the macro AHEAD"
	phtrace whatif run.pht -loop skew.c:7 interchange -patch -cflags -O1 >skew.diff
	patch -s -p1 <skew.diff
	run -125 phtrace whatif run.pht -loop skew.c:7 interchange -patch
	contains "$output" "has changed since it was traced"
}

@test "-check builds and compares the rewritten nest, on one thread" {
	trace_small
	run -0 phtrace whatif run.pht -loop speed.c:12 order i k j -json report.json \
		-check 'gcc -O2 -DSIDE=24 speed.c -o program' -- ./program
	report_has '.threads == 1 and .patched_loops == 1 and .runs >= 2'
	cmp speed.c "$TRACEES/speed.c"
	run -125 phtrace whatif run.pht -loop speed.c:12 order i k j -check true -- ./program
	contains "$output" "runs nothing that BUILD made from the patched source"
}

@test "the plan and the patch take an order that pays, with threads" {
	trace_small
	report_has '.loops[] | select(.line == 12) | .rewrite | startswith("order i k j")'
	phtrace patch run.pht -cores 2 | patch -s -p1
	contains "$(cat speed.c)" $'\t#pragma omp parallel for\n\tfor (int i'
	prints_the_same speed.c gcc -O2 -DSIDE=24
}

@test "a macro that only changes how a size is spelled does not keep the nest from the plan" {
	cat >sized.c <<-'END'
		#ifdef FIXED
		#define LENGTH 24
		#else
		#define LENGTH n
		#endif
		double a[1500][1500];
		int main(int argc, char **argv)
		{
			int n = argc > 1 ? 1500 : 24;
			for (int j = 0; j < LENGTH; j++)
				for (int i = 0; i < LENGTH; i++)
					a[i][j] = a[i][j] * argc + i;
			return a[4][4] > 100;
		}
	END
	trace_built sized.c gcc -O1
	report_has '.loops[] | select(.line == 10) | .rewrite == "order i j"'
}

@test "the cuts do not depend on what the optimiser keeps in registers" {
	cat >covariance.c <<-'END'
		__attribute__((noipa)) void covariance(int n, double data[][12], double cov[][12])
		{
			for (int i = 0; i < n; i++)
				for (int j = i; j < n; j++) {
					cov[i][j] = 0;
					for (int k = 0; k < n; k++)
						cov[i][j] += data[k][i] * data[k][j];
					cov[i][j] /= n - 1;
					cov[j][i] = cov[i][j];
				}
		}
		double data[12][12], cov[12][12];
		int main(void) { covariance(12, data, cov); }
	END
	local level
	for level in 0 1 2; do
		trace_built covariance.c gcc "-O$level"
		phtrace whatif run.pht -loop covariance.c:3 order k i j -json - >report.json
		# Each of the 78 sums goes to three more processors, and most go on to be divided.
		report_has '.whatif.after.bytes_between_processors > 3 * 78 * 8'
		jq '.whatif | [.before, .after]' report.json >"$level.json"
	done
	diff 0.json 1.json
	diff 0.json 2.json
}

@test "the plan's search has a fixed budget, which a nest that cannot gain does not touch" {
	local terms
	terms=$(for k in {0..39}; do echo "b[i + $k][j] = b[i][j + $k] + a[i][j];"; done)
	cat >many.c <<-END
		double a[1500][1500], b[1540][1540];
		int main(int argc, char **argv)
		{
			int n = argc > 1 ? 1500 : 24;
			for (int i = 0; i < 4; i++)
				for (int j = 0; j < 4; j++) { $(tr '\n' ' ' <<<"$terms") }
			for (int j = 0; j < n; j++)
				for (int i = 0; i < n; i++)
					a[i][j] = a[i][j] * argc + i;
			for (int j = 0; j < n / 4; j++)
				for (int i = 0; i < n / 4; i++) { $(tr '\n' ' ' <<<"${terms//b\[i\]\[j + /b[j][i + }") }
			return a[4][4] > b[4][4] + 100;
		}
	END
	trace_built many.c gcc -O1
	report_has '[.loops[] | select(.rewrite) | [.line, .rewrite]] == [[7, "order i j"]]'
}

@test "the jumps do not depend on the order in which the optimiser loads" {
	cat >paths.c <<-'END'
		__attribute__((noipa)) void paths(int n, int path[][60])
		{
			for (int k = 0; k < 4; k++)
				for (int i = 0; i < n; i++)
					for (int j = 0; j < n; j++)
						path[i][j] = path[i][j] < path[i][k] + path[k][j] ? path[i][j] : path[i][k] + path[k][j];
		}
		int path[60][60];
		int main(void) { paths(60, path); }
	END
	local level
	for level in 1 2; do
		trace_built paths.c gcc "-O$level"
		phtrace whatif run.pht -loop paths.c:3 interchange i j -json - >report.json
		report_has '.whatif | .before.jumps >= 4 * 60 * 60 * 4 / 64 and .after.jumps > 4 * .before.jumps'
		jq '.whatif | [.before.jumps, .after.jumps]' report.json >"$level.json"
	done
	cmp 1.json 2.json
}

@test "the cuts do not depend on how the optimiser rotates or peels a triangular loop" {
	cat >solve.c <<-'END'
		__attribute__((noipa)) void solve(int n, double a[][12], double *y)
		{
			for (int i = 0; i < 12; i++) {
				for (int j = 0; j < i; j++) {
					for (int k = 0; k < j; k++)
						a[i][j] -= a[i][k] * a[k][j];
					a[i][j] /= a[j][j];
				}
				for (int j = i; j < n; j++)
					for (int k = 0; k < i; k++)
						a[i][j] -= a[i][k] * a[k][j];
			}
			for (int i = 0; i < 12; i++) {
				double rest = y[i];
				for (int j = 0; j < i; j++)
					rest -= a[i][j] * y[j];
				y[i] = rest;
			}
		}
		double a[12][12], y[12];
		int main(void) { solve(12, a, y); }
	END
	local level
	for level in 1 2; do
		trace_built solve.c gcc "-O$level"
		# Row k has 12 - k values for each later block of three rows, but row 0 is never written.
		phtrace whatif run.pht -loop solve.c:3 -json - >report.json
		report_has '.whatif.before.bytes_between_processors == 8 * (3 * 21 + 2 * 24 + 15)'
		phtrace whatif run.pht -loop solve.c:13 -json - >report.json
		report_has '.whatif.before.bytes_between_processors == 8 * (3 * 3 + 2 * 3 + 3)'
		phtrace whatif run.pht -loop solve.c:13 interchange -json - >report.json
		report_has '.whatif.legality == "illegal"'
	done
}
