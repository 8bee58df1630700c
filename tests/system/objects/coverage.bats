#!/usr/bin/env bats
# Heap blocks that are no plain array are objects too, and -var takes the names that they get.
load helpers

@test "blocks from wrappers and arenas, single structs, and an array that is shifted" {
	check_build allocators.c gcc -O0
	check_build allocators.c clang -O2
	check_build allocators.c gcc -O2
	trace picked -var second -var keys
	[ "$(counts picked)" = "keys 1 10, second 1 80" ]
}

@test "a derived object or a struct with a payload is no array, and an inner list goes by its owner" {
	local build words
	for build in "clang -O0" "gcc -O2"; do
		read -ra words <<<"$build"
		compile singles.cpp program "${words[@]}"
		trace translate -all
		meets singles.cpp translate
	done
	[ "$(jq -c '[.objects[] | select(.name == "large") | [.kind, .length]] | sort' translate.json)" = '[["array",8000],["nodes",1]]' ]
	jq -e 'all(.objects[]; .name | test("singles|about\\.") | not)' translate.json
	grep -A3 '^scene\[\] ' translate.txt | grep 'up to 6 structs at a time'
	"$PHTRACE" export translate.pht -format svg -var 'scene[]' -o nodes.svg
	[[ $(<nodes.svg) == *'>time, in'* && $(<nodes.svg) != *'>index<'* ]]
	trace picked -var 'lists[]' -var 'qsort(table)'
	jq -e 'any(.objects[]; .name == "qsort(table)" and .writes > 0)' picked.json
	[[ $(counts picked) == *"lists[] 0 40"* ]]
}

@test "strings, maps and hash tables of both C++ libraries" {
	local build words
	for build in "clang -O1 -stdlib=libc++" "gcc -O2"; do
		read -ra words <<<"$build"
		compile keyed.cpp program "${words[@]}"
		trace translate
		meets keyed.cpp translate
	done
	for name in text ordered seen 'rows[]' Solver::trail; do
		trace picked -var "$name"
		[[ ", $(counts translate), " == *", $(counts picked), "* && $(counts picked) == "$name "* ]]
	done
	run "$PHTRACE" -var Solver::nothing -- ./program
	[[ $status == 125 && $output == *'no variable is named Solver::nothing'* ]]
}

@test "-var takes a block's name although other variables have it too" {
	printf '%s\n' '#include <stdlib.h>' 'struct state { int *cells; };' \
		'void touch(struct state *s) { s->cells[0] = 1; }' 'int twice(int s) { return 2 * s; }' \
		'int main(void) { struct state *s = malloc(sizeof(*s)); int *other = malloc(40);' \
		's->cells = malloc(40); touch(s); other[1] = twice(1); }' >shared.c
	gcc -g -o program shared.c
	trace picked -var 's->cells'
	[[ $(counts picked) == *"s->cells 0 1" && $(counts picked) != *other* ]]
}

@test "-var takes a name that arrays in several functions and a block share" {
	printf '%s\n' '#include <stdlib.h>' 'void one(void) { int buf[4]; buf[0] = 1; }' \
		'void two(void) { static char buf[9]; buf[1] = buf[2] = 1; }' 'int three(int buf) { return buf; }' \
		'int main(int argc, char **argv) { int other[2]; other[0] = three(1); one(); two();' \
		'if (argc > 1) { long *buf = malloc(80); buf[1] = buf[2] = buf[3] = 1; } }' >shared.c
	gcc -g -o program shared.c
	trace picked -var buf
	[ "$(counts picked)" = "buf 0 1, buf 1 2" ]
	jq -e '.warnings == []' picked.json
	"$PHTRACE" -var buf -json picked.json -- ./program block
	[ "$(counts picked)" = "buf 0 1, buf 1 2, buf 2 3" ]
}

@test "-var takes an allocation site" {
	printf '%s\n' '#include <stdlib.h>' 'int main(void) {' '*(volatile int *)malloc(8) = 1;' '*(volatile int *)malloc(8) = 1; }' >site.c
	gcc -g -o program site.c
	trace picked -var site.c:4
	[ "$(counts picked)" = "site.c:4 0 1" ]
	run "$PHTRACE" -var other.c:4 -- ./program
	[[ $status == 125 && $output == *'no source file named other.c'* ]]
}

@test "searches, sorts and nodes that their addresses alone would not show" {
	local compiler
	for compiler in gcc clang; do
		compile optimised.c program "$compiler" -O2 -fno-unroll-loops
		trace translate
		meets optimised.c translate
		jq -e '.objects[] | select(.name == "rising").hints[0].advice | startswith("bisect")' translate.json
	done
}

@test "a pointer without a location is named by its assignment, and -var takes that" {
	printf '%s\n' '#include <stdlib.h>' 'struct grid { short *rows[2]; };' 'int main(int n, char **words) {' \
		'double *cells; struct grid grid;' 'cells = (double *)' 'malloc(n * 80);' 'grid.rows[1] = calloc(n, 40);' \
		'((volatile double *)cells)[n] = ((volatile short *)grid.rows[1])[n]; }' >lost.c
	gcc -O2 -g -fno-var-tracking -fno-builtin -o program lost.c
	trace all
	jq -e '[.objects[] | [.name, .length]] | sort == [["cells", 10], ["grid.rows[]", 20]]' all.json
	trace picked -var cells -var 'grid.rows[]'
	[ "$(counts picked)" = "$(counts all)" ]
}

@test "-var takes a name that a block gets only once its maker has returned" {
	printf '%s\n' '#include <stdlib.h>' 'struct grid { int *rows[1]; };' \
		'struct grid *make(void) { struct grid *made = malloc(8); made->rows[0] = malloc(40); return made; }' \
		'int main(void) { struct grid *grid = make(); grid->rows[0][3] = 1; }' >late.c
	gcc -g -o program late.c
	trace picked -var 'grid->rows[]'
	[[ $(counts picked) == *"grid->rows[] 0 1"* ]]
}
