#!/usr/bin/env bats
# What phtrace-source says of small loops, and how it finds a unit's options.
load helpers

@test "scalars: assignment, liveness, linear variables and reductions" {
	check_case scalars.c
}

@test "arrays: subscripts, pointers and calls" {
	check_case arrays.c
}

@test "fields, flags, scratch arrays and quotients" {
	check_case rows.c
}

@test "obstacles to a pragma" {
	check_case obstacles.c
}

@test "C++" {
	check_case containers.cpp
}

@test "destructors, overriders, callbacks and other code that a loop does not name" {
	check_case unnamed.cpp
	check_case unnamed.f90
}

@test "Fortran: statements and array expressions" {
	check_case statements.f90
}

@test "Fortran: procedures, derived types and shared storage" {
	check_case procedures.f90
}

@test "Fortran: damaged text is read or refused" {
	local seed
	for seed in $(seq 40); do
		awk -v seed="$seed" 'BEGIN { srand(seed); marks = "()=,:;&!\047% 1*/#." }
			rand() < 0.04 { at = 1 + int(rand() * length); $0 = substr($0, 1, at - 1) substr(marks, 1 + int(rand() * length(marks)), 1) substr($0, at + 1) }
			{ print }' "$BATS_TEST_DIRNAME/cases/procedures.f90" >damaged.f90
		read_source damaged.f90 >>said 2>/dev/null || same "seed $seed: status $?" "seed $seed: status 1"
	done
	(($(grep -c =disjoint said) > 40))
}

write_program() {
	mkdir -p project/kernels/dense project/utilities
	echo 'extern double a[];' >project/utilities/shared.h
	cat >project/kernels/dense/main.c <<-'EOF'
		#include <shared.h>
		void f(int n) {
			for (int i = 0; i < n; i++)
				a[i] = a[i + SHIFT];
		}
	EOF
	main=$PWD/project/kernels/dense/main.c
}

@test "a missing header is looked for nearby, and a missing macro is asked for" {
	write_program
	contains "$(facts "$main" 3)" "main.c:4: use of undeclared identifier 'SHIFT'); give the compiler's options"
	same "$(facts "$main" 3 -flag -DSHIFT=2 -flag -fno-such-gcc-option)" "a[]=shifted(anti,2)"
	mkdir -p far/a/b/c
	mv project/utilities/shared.h far/a/b/c
	contains "$(facts "$main" 3 -flag -DSHIFT=0)" "'shared.h' file not found"
	same "$(facts "$main" 3 -flag -DSHIFT=0 -headers "$PWD/far/a/b/c")" "a[]=disjoint"
}

@test "options come from compile_commands.json, and nothing is written" {
	write_program
	mkdir project/build
	jq -n --arg directory "$PWD/project/build" '[{directory: $directory, file: "../kernels/dense/main.c",
		command: "gcc -I../utilities -D SHIFT=3 -MD -MF main.d -o main.o -c ../kernels/dense/main.c"}]' \
		>project/build/compile_commands.json
	same "$(facts "$main" 3 -directory project)" "a[]=shifted(anti,3)"
	same "$(ls project/build)" compile_commands.json
}

@test "conditional compilation is read once the options are known" {
	printf 'void f(int n, int s) {\nfor (int i = 0; i < n; i++) {\n#ifdef SUM\ns += i;\n#endif\n}}\n' >a.c
	contains "$(facts a.c 2)" "unread: what it does depends on the macro SUM"
	same "$(facts a.c 2 -known)" ""
	same "$(facts a.c 2 -flag -DSUM)" "s=reduction(+)"
}

@test "an error spoils only its function, and the loops that call it" {
	cat >a.c <<-'EOF'
		void broken(int n) { for (int i = 0; i < n; i++) n = UNDEFINED; }
		void sound(int n, int s) { for (int i = 0; i < n; i++) s += i; }
		void caller(int n) { for (int i = 0; i < n; i++) broken(i); }
	EOF
	contains "$(facts a.c 1)" "unread: clang cannot compile it (a.c:1: use of undeclared identifier"
	same "$(facts a.c 2)" "s=reduction(+)"
	same "$(facts a.c 3)" hides
}

@test "loops are found in headers and by column" {
	printf 'static void f(int *p) {\nfor (int i = 0; i < 9; i++) p[i] = 0; for (int i = 0; i < 9; i++) *p = i;\n}\n' >a.h
	echo '#include "a.h"' >a.c
	run -0 read_source a.c a.h:2:1 a.h:2:39 a.h:2:0 a.h:1:0 absent.h:1:0
	contains "${lines[0]}" "p*=disjoint"
	contains "${lines[1]}" "p*=reused"
	contains "${lines[2]}" "unread: its line has several loops"
	contains "${lines[3]}" "unread: the source has no loop there"
	contains "${lines[4]}" "unread: its unit does not include its file"
}

@test "bad arguments are refused" {
	run -2 read_source
	contains "$output" usage
	run -2 read_source a.c a.c:x:1
	run -1 read_source absent.c
	contains "$output" "cannot read absent.c"
}

@test "no random nest whose iterations meet is called disjoint" {
	local nests=${NESTS:-300} places
	awk -v seed=1 -v nests="$nests" -f "$BATS_TEST_DIRNAME/nests.awk" >nests.c
	gcc -o nests nests.c
	./nests >meeting
	mapfile -t places < <(seq -f nests.c:%g:0 5 $((nests + 4)))
	read_source nests.c "${places[@]}" | sed -nE 's/.*:([0-9]+):0: a\[\]=disjoint.*/\1/p' >disjoint
	echo "$(wc -l <meeting) meet, $(wc -l <disjoint) are called disjoint"
	same "$(grep -Fxf meeting disjoint)" ""
	(($(wc -l <disjoint) > nests / 20 && $(wc -l <meeting) > nests / 2))
}
