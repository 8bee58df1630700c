#!/usr/bin/env bats
# The html, svg, naraview and chrome exports. The source file's name is hostile to each of them.
# shellcheck source=../skeletons/helpers.bash
source "$BATS_TEST_DIRNAME/../skeletons/helpers.bash"

NAME=$'=1+<img id="injected">,@\e[31m;.c'
RUN=$BATS_FILE_TMPDIR/run.pht

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cp "$BATS_TEST_DIRNAME/tracees/stencil.c" "$NAME"
	gcc -O1 -g -o '<b id="injected">' "$NAME"
	phtrace -loops -o run.pht -- './<b id="injected">' secret >/dev/null 2>&1
}

# use_page SCENE TRACE
use_page() {
	phtrace export "$2" -format html -o page.html
	LIMIT_SECONDS=100 limited node "$BATS_TEST_DIRNAME/page.mjs" "$1" page.html
}

@test "the page's views rotate, zoom and pick, fetch nothing, and keep names as text" {
	use_page loops "$RUN"
}

@test "the page has every line of the text report, and names an element by all its subscripts" {
	gcc -O0 -g -o story "$BATS_TEST_DIRNAME/tracees/story.c"
	trace 134 -loops -o run.pht -- ./story
	phtrace report run.pht >brief.txt
	phtrace report run.pht -all >all.txt
	use_page story run.pht
}

@test "the page searches, sorts and groups a hundred loops in two files of one name" {
	for side in left right; do
		mkdir $side
		for number in {1..25}; do
			printf '%s\n' "double ${side}_${number}[999]; void Calculate_the_${side}_hourglass_force_$number(void) {" \
				"for (int i = 0; i < 9 * $number; i++) ${side}_${number}[i] = i; // $side" \
				"for (int i = 1; i < 9; i++)" "${side}_${number}[i] += ${side}_${number}[i - 1]; }"
		done >$side/util.c
		(cd $side && gcc -g -c util.c)
	done
	printf '%s\n' 'int main(void) {' Calculate_the_{left,right}_hourglass_force_{1..25}'();' '}' >main.c
	gcc -g -w -o many main.c {left,right}/util.o
	trace 0 -loops -o run.pht -- ./many
	use_page many run.pht
}

@test "the page names an element with Fortran's order and bounds" {
	printf '%s\n' 'program p' 'integer, save :: a(-2:5, 3, 0:4), i' 'do i = 1, 2' 'a(i, 3, 0) = a(i - 1, 3, 0) + 1' 'end do' \
		'print *, a(2, 3, 0)' 'end' >bounds.f90
	gfortran -g -o bounds bounds.f90
	trace 0 -loops -o run.pht -- ./bounds
	use_page fortran run.pht
}

@test "the page shows the plan, and a pipeline before and after its rewrites" {
	use_known_machine
	cp "$BATS_TEST_DIRNAME/../skeletons/tracees/triangles.c" "$NAME"
	gcc -g -O2 -o triangles "$NAME" -lm
	trace 0 -loops -o run.pht -- ./triangles
	use_page plan run.pht
}

@test "the page shows OpenCL launches" {
	export XDG_CACHE_HOME=$PWD/cache POCL_CACHE_DIR=$PWD/pocl
	gcc -g -O1 -pthread -o scenes "$BATS_TEST_DIRNAME/../opencl/tracees/scenes.c" -lOpenCL
	trace 0 -opencl -o run.pht -- ./scenes plain
	use_page launches run.pht
}

@test "the page and the timeline show the balance of fragments" {
	gcc -g -O2 -o cholesky "$BATS_TEST_DIRNAME/../play/tracees/cholesky.c" -lm
	trace 0 -fragments factor,solve,update -o run.pht -- ./cholesky 4 16
	use_page balance run.pht
	phtrace export run.pht -format chrome -nodes 3 >report.json
	report_has '[.traceEvents[] | select(.name == "thread_name" and .pid == 4) | .args.name] == ["node 0", "node 1", "node 2"]'
}

@test "a page stays small with megabytes of names, and leaves out a source that has changed" {
	long=$(printf '_long_name%.0s' {1..1500})
	{
		echo "#define ARRAY(n) { static int a##n##${long}[9]; a##n##${long}[argc]++; }"
		echo "int main(int argc, char **argv) {"
		printf 'ARRAY(%d)\n' {1..400}
		echo "return 0; }"
	} >many.c
	gcc -g -o many many.c
	phtrace -o run.pht -- ./many 2>/dev/null
	phtrace export run.pht -format html -o page.html
	(($(stat -c %s page.html) < 10000000))
	sed -n 's|^<script type="application/json" id="data">\(.*\)</script>$|\1|p' page.html >report.json
	jq -e '.report | .allObjects == 400 and (.objects | length | . > 100 and . < 400)' report.json
	cp "$BATS_TEST_DIRNAME/tracees/stencil.c" .
	gcc -g -o stencil stencil.c
	phtrace -loops -o run.pht -- ./stencil >/dev/null 2>&1
	phtrace export run.pht -format html | grep -c "with markup"
	echo >>stencil.c
	phtrace export run.pht -format html -o page.html
	run -1 grep -q "with markup" page.html
}

@test "a plot is well-formed, has its phases, and can be of any object" {
	phtrace export "$RUN" -format svg -o plot.svg
	text=$(xmllint --xpath 'string(/)' plot.svg)
	contains "$text" "series, int[20000]: 20,000 reads, 20,000 writes"
	contains "$text" 'linear-read-backward, 1 time, at =1+<img id="injected">,@?[31m;.c:18'
	same "$(xmllint --xpath 'count(//*[local-name() = "g"]/*[@stroke = "#d42f2f" or @stroke = "#2563c9"])' plot.svg)" 2
	contains "$(phtrace export "$RUN" -format svg -var grid)" "grid, int[6][6]"
	run -125 phtrace export "$RUN" -format svg -var absent
	contains "$output" "the busiest are: series grid"
	run -125 phtrace export "$RUN" -format svg -loop 11
	contains "$output" "-loop does not apply"
}

@test "NaraView's log has each access of each iteration, and no formula" {
	expected=$(for ((at = 0; at < 30; at++)); do
		echo "grid:R:$((at / 6));$((at % 6)):$((at + 1))"
		echo "grid:W:$((at / 6 + 1));$((at % 6)):$((at + 1))"
	done)
	same "$(phtrace export "$RUN" -format naraview -loop 11)" "$expected"
	phtrace export "$RUN" -format naraview -o log
	same "$(sed -n 61p log)" "series:W:0:31"
	grep -q injected log
	run -1 grep -vE '^[][A-Za-z0-9_.()*>]+:[RW]:[0-9]+(;[0-9]+)?:[0-9]+$' log
	phtrace -o bare.pht -- "$BATS_FILE_TMPDIR/"'<b id="injected">' >/dev/null 2>&1
	run -125 phtrace export bare.pht -format naraview -o log
	contains "$output" "phtrace -loops"
}

@test "the timeline counts accesses, and has each loop over its phase" {
	phtrace export "$RUN" -format chrome >report.json
	report_has '[.traceEvents[] | select(.cat == "phase" and .dur > 1000) | [.name, .ts, .dur]] | sort_by(.[1]) ==
		[["linear-write-forward", 60, 20000], ["linear-read-backward", 20060, 20000]]'
	report_has '[.traceEvents[] | select(.cat == "loop" and .args.line == 17)] |
		length == 1 and (.[0] | .name == "reduction" and (.ts - 20060 | fabs) < 11 and (.dur - 20000 | fabs) < 22)'
	run -1 grep -qi 'u001b' report.json
}

@test "an output that cannot be written whole leaves the earlier one" {
	echo precious >kept
	without_room() (
		ulimit -f 1
		phtrace "$@"
	)
	run -125 without_room export "$RUN" -format html -force -o kept
	contains "$output" "cannot write kept"
	run -125 without_room report "$RUN" -force -json kept
	run -125 without_room export "$RUN" -format html -o new
	same "$(ls -A) $(cat kept)" "kept precious"
	chmod 640 kept
	ln -s kept link
	phtrace export "$RUN" -format csv -force -o link
	same "$(stat -c %a kept) $(head -c 6 kept) $(readlink link)" "640 record kept"
	{
		echo before
		phtrace export "$RUN" -format csv -o /dev/stdout
		echo after
	} >both
	same "$(head -c 13 both | xargs) $(tail -n 1 both)" "before record after"
}

@test "a log of very many elements is refused, and leaves no file" {
	printf '%s\n' '#include <string.h>' 'char wide[4][1 << 23];' \
		'int main(int n, char **words) { for (int i = 0; i < 4 * n; i++) memset(wide[i], i, sizeof(wide[i])); }' >wide.c
	gcc -g -o wide wide.c
	phtrace -loops -o wide.pht -- ./wide >/dev/null 2>&1
	run -125 phtrace export wide.pht -format naraview -o log
	contains "$output" "over 20 million lines"
	[[ ! -e log ]]
}

@test "the log of many long loops has the beginning of each, and all of the one that is named" {
	{
		echo 'int main(void) {'
		for name in a b c d e f; do
			echo "static volatile int ${name}[60000]; for (int i = 0; i < 60000; i++) ${name}[i] += i;"
		done
		echo '}'
	} >many.c
	gcc -O1 -g many.c -o many
	trace 0 -loops -o many.pht -- ./many
	phtrace export many.pht -format naraview -o all.log 2>notes.txt
	same "$(cut -d: -f1 all.log | uniq | xargs)" 'a b c d e f'
	same "$(grep -c '^a:' all.log)" 120000
	grep -E 'line 7, the log has the first 2,[0-9]+ of 60,000 iterations' notes.txt
	same "$(phtrace export many.pht -format naraview -loop many.c:7 | wc -l)" 120000
}
