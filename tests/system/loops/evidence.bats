#!/usr/bin/env bats
# What the run says of loops, before any verdict.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# Leaves evidence.txt. The printer is built by `make test`.
gather() {
	rm -f run.pht
	survey -o run.pht "$@"
	"$(dirname "$PHTRACE")/tests/system/loops/evidence" run.pht >evidence.txt
}

bears_out() {
	local faults
	faults=$(awk -f "$BATS_TEST_DIRNAME/evidence.awk" evidence.txt "$TRACEES/$1" "$TRACEES/$1")
	[[ -z $faults ]] || fail "$faults"
}

# examine TRACEE BUILD...
examine() {
	local build failed=0
	for build in "${@:2}"; do
		compile "$TRACEES/$1" "$build"
		gather
		bears_out "$1" || failed=1
	done
	return "$failed"
}

@test "a dependence names its storage" {
	examine names.c "${BUILDS[@]}"
}

@test "lines, stores and calls that ran are told from those that did not" {
	examine coverage.c "${BUILDS[@]}"
	gather -engine step
	bears_out coverage.c
}

@test "thread-locals of any module, and errno" {
	local each build library
	for each in "gcc -O0:-g" "gcc -O2:-O2" "clang -O2:-O2 -ftls-model=initial-exec" "gcc -O2 -fPIC:-O2 -mtls-dialect=gnu2"; do
		build=${each%:*}
		read -ra library <<<"${each#*:}"
		gcc "${library[@]}" -shared -fPIC "$TRACEES/thread_state_library.c" -o libstate.so
		compile "$TRACEES/thread_state.c" "$build" "$PWD/libstate.so"
		gather
		bears_out thread_state.c
	done
}

@test "storage that is made once, or anew for each iteration, carries nothing" {
	examine innocent.cpp "gcc -O0" "gcc -O2" "clang -O2"
}

@test "a standard stream with a buffer of its own is shared, and a local one is not" {
	cat >streams.cpp <<-'END'
		#include <iostream>
		#include <sstream>
		int main() {
			std::ios::sync_with_stdio(false);
			for (int i = 0; i < 20; i++) std::cout << i;
			for (int i = 0; i < 20; i++) std::ostringstream() << i << std::endl;
		}
	END
	compile streams.cpp "clang -O0"
	gather
	grep -q '^5: carried .* flow' evidence.txt
	run -1 grep -E '^6: carried [^ ]* (library|io)' evidence.txt
}

# has_traits EXPECTED STATEMENT: of a program that would run the statement only if it had an argument.
has_traits() {
	printf '#include <%s.h>\n' errno fenv stdio stdlib unistd xmmintrin >traits.c
	echo "int main(int argc, char **argv) { if (argc > 1) { $2; } return 0; }" >>traits.c
	compile traits.c "${3:-gcc -O2}"
	gather
	same "$2: $(grep ^traits evidence.txt)" "$2: traits$1"
}

@test "what the program may do is known from code that did not run" {
	has_traits "" 'return system(argv[1]) + (int)strtold(argv[1], 0)'
	has_traits " forks" 'fork()'
	has_traits " forks" 'if (fork()) execl(argv[1], argv[1], NULL)'
	has_traits " forks" 'if (!fork() && argc > 2) execl(argv[1], argv[1], NULL)'
	local build
	for build in "gcc -O0" "gcc -O2" "clang -O2"; do
		has_traits "" 'int child = fork(); if (child < 0) return 1; if (!child) { close(0); execl(argv[1], argv[1], NULL); exit(1); }' "$build"
	done
	has_traits " sets-float-mode" 'fesetround(FE_UPWARD)'
	has_traits " sets-float-mode" '_mm_setcsr(0x9fc0)'
	has_traits " reads-float-flags" 'return fetestexcept(FE_OVERFLOW)'
	has_traits " uses-errno" 'return errno'
	has_traits " uses-errno" 'perror(argv[1])'
}

@test "counts and distances are the source's, or are not given" {
	examine counts.c "gcc -O0" "gcc -O2" "gcc -O3" "clang -O2"
	same "$(grep -c unoptimised evidence.txt)" 0
	examine counts.c "clang -O0"
	same "$(grep -c 'loop .*unoptimised' evidence.txt)" "$(grep -c ': loop' evidence.txt)"
}

@test "counts and distances with AVX2" {
	grep -qw avx2 /proc/cpuinfo || skip "this processor has no AVX2"
	examine counts.c "gcc -O3 -mavx2" "clang -O3 -mavx2"
}
