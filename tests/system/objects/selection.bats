#!/usr/bin/env bats
# -var and -function pick exactly what they name.
load helpers

setup_file() {
	for index in "${!BUILDS[@]}"; do
		read -ra words <<<"${BUILDS[index]}"
		compile selected.c "$BATS_FILE_TMPDIR/selected$index" "${words[@]}"
	done
}

# picks "NAME READS WRITES, ..." OPTION...
picks() {
	for index in "${!BUILDS[@]}"; do
		cp "$BATS_FILE_TMPDIR/selected$index" program
		trace translate "${@:2}"
		echo "${BUILDS[index]}: $(counts translate)"
		[ "$(counts translate)" = "$1" ]
		engines_agree "${@:2}"
	done
}

@test "a global and a local" { picks "first 25 24, local 0 6" -var first -var main::local; }
@test "an element, a slice and a scalar" { picks "first[2] 2 2, second[1]@3 1 6, ticks 0 3" -var 'first[2]' -var 'second[1]@3' -var ticks; }
@test "a pointer's own bytes" { picks "&cursor 1 1" -var '&cursor'; }
@test "a local pointer" { picks "block 30 32" -var block; }
@test "the start of a block" { picks "*block@4 4 4" -var '*block@4'; }
@test "a global pointer into a block, from when it points there" { picks "*cursor@5 5 2" -var '*cursor@5'; }
@test "a member that is set through a pointer" { picks "bag.items 7 7" -var bag.items; }
@test "a member behind a parameter" { picks "held->items 0 9" -var 'indirect::held->items'; }
@test "an old block behind a parameter" { picks "full->items 7 0" -var 'full->items'; }
@test "a parameter, from when it points there" { picks "data 25 4" -var scan::data; }
@test "a function with what it calls" { picks "first 0 4, second 0 3, zero 2 0" -function stage; }
@test "an inlined function" { picks "second 2 1, sink 0 1, zero 2 0" -function tiny; }
@test "a function and a variable" { picks "second 0 3" -function stage -var second; }

@test "-function misses nothing on any way in, and adds nothing after any way out" {
	local build
	for build in "gcc -O0" "gcc -O2" "clang -O2"; do
		read -ra words <<<"$build"
		compile inside.cpp program "${words[@]}" -Wl,-z,now
		trace translate -function wanted_tail
		[ "$(counts translate)" = "tail 0 32" ]
		trace translate -function wanted -var plain -var pointed -var deep -var jumped -var handled -var copied -var called_back
		echo "$build: $(counts translate)"
		[ "$(counts translate)" = "called_back 0 2, copied 0 16, deep 0 16, handled 0 16, jumped 0 8, plain 0 16, pointed 0 16" ]
		trace translate -function wanted
		engines_agree -function wanted
	done
}

@test "watchpoints count what translate counts" {
	for index in "${!BUILDS[@]}"; do
		cp "$BATS_FILE_TMPDIR/selected$index" program
		trace watch -engine watch -var 'first[2]@3' -var ticks
		[ "$(counts watch)" = "first[2]@3 6 5, ticks 0 3" ]
		trace translate -var 'first[2]@3' -var ticks
		diff <(accesses watch) <(accesses translate)
	done
}
