#!/usr/bin/env bats
# Sorting, filters and functions, on a program with two files of one name that was built elsewhere.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

LONG=a_name_that_is_long_but_has_room

browse_twins() {
	mkdir -p project/{left,right}
	for side in left right; do
		printf '%s\n' 'static volatile int cells[900];' 'static inline void poke(int i) { cells[i] = i; }' \
			"void $side(int n) {" "for (int i = 0; i < n; i++) poke(i); /* on the $side */ }" >project/$side/util.c
	done
	printf '%s\n' "void left(int), right(int); volatile int ${LONG}[9];" \
		"int main(int n, char **v) { left(900 * n); right(300 * n); ${LONG}[n] = ${LONG}[0]; }" >project/main.c
	(cd project && gcc -g -O1 main.c left/util.c right/util.c -o ../twins)
	run -0 phtrace "$@" -o saved.pht -- ./twins
	open_terminal
	terminal resize-window -x 120 -y 30
	enter './phtrace tui saved.pht'
	sees ' saved$'
}

first_row_has() {
	screen | sed -n 3p | grep -E -- "$1" >/dev/null
}

@test "a table is sorted and filtered, cuts no name, and finds the sources" {
	browse_twins
	sees "^ $LONG " '^ cells .* left/util.c:1$' '^ cells .* right/util.c:1$'
	press o
	sees 'OBJECT▴'
	await first_row_has "$LONG"
	press o o o o
	sees 'WRITES▾'
	await first_row_has left/util.c
	press O
	await first_row_has "$LONG"
	press f
	enter RIGHT
	sees 'only "RIGHT"'
	await first_row_has right/util.c
	await lacks left/util.c
	press Enter
	sees 'on the right'
	press q f C-u
	enter nothing
	sees 'No object passes the filter'
}

@test "functions come with their callers, and loops can be sorted" {
	browse_twins -loops
	press 4
	await first_row_has '^ +7[0-9]% .* poke +left/util.c:2 +0 +900 cells$'
	sees 'inlined into left +left/util.c:4'
	press c
	sees '─ left ─' 'called by main'
	press 3 o o o o O
	sees 'ITERS▴'
	await first_row_has '^ right/util.c:4 +right +1 +300 '
}

@test "a scalar has the times of its accesses, and no axis of indices" {
	echo 'volatile int ticks; int main(void) { while (ticks < 99) ticks++; }' >ticks.c
	gcc -g -o ticks ticks.c
	run phtrace -o saved.pht -- ./ticks
	open_terminal
	enter './phtrace tui saved.pht'
	sees 'ticks static variable' 'time: [0-9]+ accesses' 'It has no index'
	lacks '┤'
}
