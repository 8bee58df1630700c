#!/usr/bin/env bats
# -check writes none of the user's files, and passes only what it has shown.
# shellcheck source=../skeletons/helpers.bash
source "$BATS_TEST_DIRNAME/../skeletons/helpers.bash"

export OMP_WAIT_POLICY=passive
BUILD='gcc -g -O2 -fopenmp roots.c -o roots -lm'
# Runs the rest of its line only in the patched copy.
IF_PATCHED='! grep -q omp roots.c ||'

# The name has what parts an overlay's options.
trace_project() {
	use_known_machine
	mkdir -p "top/a, b:c" top/outside
	top=$PWD/top
	cd "top/a, b:c" || return
	cp "$TRACEES/roots.c" .
	echo 5 >in
	gcc -g -O2 roots.c -o roots -lm
	phtrace -loops -o run.pht -- ./roots in out &>/dev/null
}

# check STATUS BUILD ARG...
check() {
	local before
	before=$(find "$top" -printf '%p %s %m %C@\n' | sort)
	run "-$1" phtrace patch run.pht -all -check "${@:2}"
	same "$(find "$top" -printf '%p %s %m %C@\n' | sort)" "$before"
}

@test "nothing leads out: links, .., absolute paths and descriptors" {
	trace_project
	ln -s ../outside results
	ln out ../outside/hard
	ln -s "$PWD" ../link
	cd ../link
	printf '%s\n' "$top/outside/roots: $top/link/roots.c" $'\tgcc -O2 -fopenmp $< -o $@ -lm' >Makefile
	make -s
	exec 9>>out
	check 0 "make && cp results/roots .. && chmod 600 ../outside/hard && rm out && ! (echo >&9)" \
		-- sh -c "../outside/roots $PWD/in results/new && results/roots in $top/outside/hard"
	contains "$output" "That includes 2 files"
	contains "$output" 'Not compared: what varies on line 2, "root 2.15443469 after'
}

@test "CMake's folder builds the patched source" {
	trace_project
	mv "$PWD" ../plain # make cannot take a colon
	cd ../plain
	printf '%s\n' 'cmake_minimum_required(VERSION 3.13)' 'project(r C)' 'add_executable(roots roots.c)' \
		'target_link_libraries(roots m)' >CMakeLists.txt
	cmake -S . -B ../build >/dev/null
	check 0 'cmake -DCMAKE_C_FLAGS=-fopenmp ../build && cmake --build ../build' -source-dir . -- ../build/roots in out
	contains "$output" "no binary of your own"
}

@test "a user who is not root can check a team's project" {
	((EUID == 0)) || skip "the other tests have run as such a user"
	local as_user=(setpriv --reuid 4711 --regid 4711 --groups 4712)
	"${as_user[@]}" unshare --user true || skip "user namespaces are not allowed"
	trace_project
	cp "$PHTRACE" "$top"
	ln -s ../outside results
	chown -R 4713:4712 . ../outside
	chmod -R g=u . ../outside
	mkdir -m 777 "$BATS_TEST_TMPDIR/scratch"
	chmod a+x "$BATS_RUN_TMPDIR"
	phtrace() { TMPDIR=$BATS_TEST_TMPDIR/scratch limited "${as_user[@]}" "$top/phtrace" "$@"; }
	check 0 "mkdir results/sub && rm -r results/sub && $BUILD" -- ./roots in out
	contains "$output" "That includes 1 file"
	same "$(ls -A "$BATS_TEST_TMPDIR/scratch")" ""
}

@test "a mount below the temporary folder does not stop the compiler" {
	unshare --mount true || skip "cannot mount a file system"
	trace_project
	mkdir -p "$BATS_TEST_TMPDIR/scratch/mounted"
	# shellcheck disable=SC2016 # the inner shell expands these
	phtrace() { TMPDIR=$BATS_TEST_TMPDIR/scratch limited unshare --mount sh -c \
		'mount -t tmpfs none "$TMPDIR/mounted" && exec "$@"' - "$PHTRACE" "$@"; }
	check 125 'mktemp && echo made && false' -- ./roots
	contains "$output" $'\nmade\n'
}

@test "an original that fails, or finds no input, shows nothing" {
	trace_project
	check 125 "$BUILD" -- ./roots absent out
	contains "$output" $'no input\nphtrace: the unpatched program fails, with exit status 1'
	check 125 "$BUILD" -- ./roots absent out quietly
	contains "$output" "no loop of the patched ./roots ran on several threads"
	check 125 "$BUILD" -- ./roots in out.txt more.txt
	contains "$output" "finds no more.txt"
	check 125 "$BUILD" -- sh -c './roots in out; kill -SEGV $$'
	contains "$output" "the unpatched program fails, with signal 11"
}

@test "a build that leaves the patch out shows nothing" {
	trace_project
	check 125 "${BUILD/-fopenmp/}" -- ./roots in out
	contains "$output" "BUILD needs -fopenmp"
	check 125 "${BUILD/-o roots/-o other}" -- ./roots in out
	contains "$output" "./roots runs nothing that BUILD made"
}

@test "a rebuild that is another program than the user's shows nothing" {
	trace_project
	check 125 "$BUILD -DSCALE=2" -- env ./roots in out
	contains "$output" "your existing binary's output differs on line 1"
}

@test "a result beside a timing is compared, within -tolerance" {
	trace_project
	local build="$IF_PATCHED sed -i 's/cbrt(seed + at)/& + 1e-8/' roots.c; ${BUILD/gcc/clang}"
	check 125 "$build" -- ./roots in /dev/null
	contains "$output" 'on line 1: "root 2.15443470 after'
	contains "$output" "-tolerance allows"
	check 0 "$build" -tolerance -- ./roots in out
	contains "$output" "Within -tolerance: numbers on 2 lines"
	check 125 "$build" -tolerance 1e-12 -- ./roots in out
}

@test "a program that gives only a timing shows nothing" {
	trace_project
	check 125 "$BUILD" -- sh -c './roots in /dev/null | cut -d" " -f4-'
	contains "$output" "gives no result that is the same from run to run"
}

@test "a table of coarse timings and the compiler's options are left out, but no result among them" {
	trace_project
	cat >table.c <<-'EOF'
		#include <stdio.h>
		#include <time.h>
		__attribute__((destructor)) static void table(void)
		{
			struct timespec from, to;
			clock_gettime(CLOCK_MONOTONIC, &from);
			clock_gettime(CLOCK_MONOTONIC, &to);
			double spent = to.tv_sec - from.tv_sec + (to.tv_nsec - from.tv_nsec) / 1e9;
			printf("Flags: '%s'\nStep  Error  Total\nsolve 0.25 %.0f\n", FLAGS, spent);
		}
	EOF
	gcc -g -O2 -DFLAGS='"-g -O2"' roots.c table.c -o roots -lm
	local build="$BUILD table.c -DFLAGS='\"-g -O2 -fopenmp\"'" slow="sed -i -e 's/spent)/spent + 1)/' table.c"
	check 0 "$IF_PATCHED $slow; $build" -- ./roots in /dev/null
	contains "$output" '"solve 0.25 0"'
	check 125 "$IF_PATCHED $slow -e s/0.25/0.26/; $build" -- ./roots in /dev/null
	contains "$output" '"solve 0.26 1" instead of'
	check 125 "$BUILD table.c -DFLAGS='\"-g -O2 -DFAST\"'" -- ./roots in /dev/null
	contains "$output" "your existing binary's output differs"
}
