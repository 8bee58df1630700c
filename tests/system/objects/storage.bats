#!/usr/bin/env bats
# Each kind of storage has the right name and counts under gcc and clang, at -O0 and -O2, and the
# translate and step engines see the same accesses in the same order.
load helpers

@test "globals, statics, members and thread-locals" { check statics.c; }
@test "arrays on the stack" { check stack.c; }
@test "heap blocks" { check heap.c; }
@test "C++ containers and members" { check containers.cpp; }
@test "library and system calls" { check library_calls.c -fno-builtin; }
@test "string, x87, bit and table instructions" { check instructions.c; }
@test "phases of plain loops" { check phases.c; }

@test "a watchpoint also sees what the kernel writes" {
	compile library_calls.c program gcc -O2
	trace watch -engine watch -var 'tail[3]@2'
	[ "$(counts watch)" = "tail[3]@2 0 1" ]
}

@test "masked and gathered lanes" {
	grep -qw avx2 /proc/cpuinfo || skip "this processor has no AVX2"
	check avx2.c -mavx2
}

@test "phases of loops at -O3 for this processor" {
	check_build phases.c gcc -O3 -march=native
	check_build phases.c clang -O3 -march=native
}

@test "an exception ends the frames that it leaves" {
	check exception.cpp -Wl,-z,now
}

@test "DWARF 4, and programs that are not PIE or are static" {
	for source in statics.c stack.c heap.c library_calls.c; do
		check_build "$source" gcc -O2 -fno-builtin -gdwarf-4 -no-pie -fno-pie
		check_build "$source" clang -O2 -fno-builtin -gdwarf-4 -static
	done
}

@test "a shared library, linked or opened" {
	for build in "${BUILDS[@]}"; do
		read -ra words <<<"$build"
		compile plugin.c libplugin.so "${words[@]}" -shared -fPIC
		compile plugin_host.c program "${words[@]}" ./libplugin.so
		trace translate
		meets plugin.c translate
		engines_agree
		compile plugin_host.c program "${words[@]}" -DOPEN_IT
		trace translate
		meets plugin.c translate
		engines_agree
	done
}

@test "blocks that pass between threads" {
	for build in "${BUILDS[@]}"; do
		read -ra words <<<"$build"
		compile handoff.c program "${words[@]}"
		trace translate
		RACY='lock|changed|&mailbox' engines_agree
		compile handoff.c program "${words[@]}" -DROUNDS=2000
		trace translate
		[[ $(counts translate) == *" parcel 200000 200000"* ]]
	done
}
