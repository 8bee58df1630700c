#!/usr/bin/env bats
# -source-dir, in each command that reads sources.
# shellcheck disable=SC2154 # the helpers set stderr
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "a run finds moved sources and headers, and its trace remembers where" {
	make_project old
	compile_in old gcc -O1 ../src/heat.c
	note_loops
	mv old new
	trace 0 -loops -- ./program
	report_has 'all(.loops[]; .pragma == null) and any(.loops[]; .reason // "" | contains("-source-dir"))'
	mkdir other
	touch other/heat.c other/stdio.h
	has_plain_loops -source-dir other -source-dir new -o run.pht
	report_has '.warnings == []'
	phtrace patch run.pht -all | patch -p1 -d new
	grep -q 'omp parallel for' new/src/heat.c
}

@test "sources that were compiled by absolute or remapped paths" {
	make_project old
	compile_in old clang -O1 "$PWD/old/src/heat.c"
	note_loops
	cp -rp old new
	rm -r new/build
	echo 'edited since' >old/src/heat.c
	has_plain_loops -source-dir "$PWD/old/=new"
	make_project old
	compile_in old clang -O1 "-ffile-prefix-map=$PWD/old=." "$PWD/old/src/heat.c"
	has_plain_loops -source-dir new
}

@test "a fresh copy of Fortran sources is used, with a warning" {
	make_project old
	compile_in old gfortran -O1 ../src/sums.f90
	note_loops -cflags -I../include
	mv old new
	touch -d '1 hour ago' program
	has_plain_loops -source-dir new -cflags -I../include
	report_has '.complete and (.warnings | length == 1 and (.[0] | contains("is newer than the program")))'
}

@test "patch, whatif and export find sources that moved after the run" {
	make_project old
	compile_in old gcc -O1 ../src/heat.c
	trace 0 -o arrays.pht -- ./program
	trace 0 -loops -o run.pht -- ./program
	local command commands=("patch run.pht -all" "whatif run.pht -loop heat.c:21 interchange" "export run.pht -format html")
	for command in "${commands[@]}"; do
		read -ra words <<<"$command"
		phtrace "${words[@]}" >"${words[0]}.before"
	done
	mv old new
	for command in "${commands[@]}"; do
		read -ra words <<<"$command"
		phtrace "${words[@]}" -source-dir new | cmp - "${words[0]}.before"
		run -1 cmp -s <(phtrace "${words[@]}") "${words[0]}.before"
	done
	phtrace export arrays.pht -format html -source-dir new | grep 'WARMTH' >/dev/null
	run -125 phtrace patch run.pht -all
	contains "$output" "with -source-dir"
	echo >>new/src/heat.c
	run -125 phtrace patch run.pht -all -source-dir new
	contains "$output" "has changed since it was traced"
}

@test "-source-dir must name a folder" {
	touch file
	trace 125 -source-dir missing -- true
	contains "$stderr" "cannot use -source-dir missing: No such file"
	trace 125 -source-dir /old=file -- true
	contains "$stderr" "cannot use -source-dir file: Not a directory"
}
