#!/usr/bin/env bats
# A damaged file gets a message that says so. Damage that is random is so by a fixed seed.
# shellcheck disable=SC2154 # the helpers set stderr
load ../cli/helpers

SAVED=$BATS_TEST_DIRNAME/../formats/v1

# overwrite FILE OFFSET BYTE...: the bytes are decimal.
overwrite() {
	printf '%b' "$(printf '\\x%02x' "${@:3}")" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# find_section FILE NAME: sets `offset` and `size`.
find_section() {
	read -r offset size < <(objdump -h "$1" | awk -v name="$2" '$2 == name { print "0x" $6, "0x" $3 }')
	offset=$((offset)) size=$((size))
}

build_shop() {
	gcc -g -O0 "$@" -o program "$BATS_TEST_DIRNAME"/../debug_info/tracees/{main,shop}.c
}

# second_unit PATTERN: where the first such line of the second unit's entries lies in the file.
second_unit() {
	find_section program .debug_info
	echo $((offset + 0x$(readelf --debug-dump=info program | awk -v wanted="$1" '/Compilation Unit @/ { unit++ }
		unit == 2 && $0 ~ wanted && !seen++ { sub(/>:.*/, ""); sub(/.*</, ""); print }')))
}

# says_damage FILE COMMAND...: with a changed byte or cut, at places all over it.
says_damage() {
	local size place
	size=$(stat -c %s "$SAVED/$1")
	for place in 2 13 40 $((size / 2)) $((size - 2)); do
		cp "$SAVED/$1" changed
		overwrite changed "$place" $(($(od -An -tu1 -j "$place" -N1 changed) ^ 16))
		head -c "$place" "$SAVED/$1" >short
		for file in changed short; do
			run phtrace "$2" "$file" "${@:3}"
			[[ $status =~ ^(0|125)$ && $output =~ (damaged|cut|incomplete|not\ a|invalid\ JSON) ]] ||
				fail "$2 of $1, $file at $place: status $status: $output"
		done
	done
}

@test "what is left of damaged DWARF is used, and the report says that it is incomplete" {
	build_shop
	overwrite program "$(second_unit DW_TAG_variable)" 127
	trace 0 -- ./program
	same "$output" "$(./program)"
	report_has '(.complete | not) and (.warnings[0] | test("debug information of .*/program is damaged"))'
	counts corner.stock 100 0
	run -125 phtrace vars program
	contains "$output" corner.stock
	contains "$output" "is damaged, so variables may be missing"
	trace 125 -var ledger -- ./program
	contains "$stderr" "program is damaged"
}

@test "a damaged line table is named" {
	build_shop
	find_section program .debug_line
	overwrite program $((offset + 4)) 99
	trace 0 -loops -- ./program
	report_has '(.complete | not) and (.warnings[0] | contains("is damaged"))'
}

@test "DWARF that cannot be read at all is refused before the program runs" {
	for flag in -gz=none -gz; do
		for section in .debug_info .debug_abbrev; do
			build_shop "$flag"
			find_section program "$section"
			overwrite program "$offset" 255 255 255 255 255 255 255 255 255 255 255 255
			trace 125 -- ./program
			same "$output" ""
			contains "$stderr" "program cannot be read"
		done
	done
}

@test "a cut program is refused" {
	build_shop
	for length in 3 40 100 9000; do
		head -c "$length" program >short
		chmod +x short
		run -125 phtrace vars ./short
		contains "$output" damaged
	done
	for length in 40 100 1000 5000 9000; do
		head -c "$length" program >short
		run -125 phtrace -- ./short
		contains "$output" "short is cut short"
	done
}

@test "a cut library is named as a cause when the loader dies of it" {
	echo 'int table[4000] = { 1 };' | gcc -g -shared -fPIC -xc -o libwhole.so -
	echo 'extern int table[]; int main(void) { return table[1]; }' | gcc -g -xc -o program - -L. -lwhole "-Wl,-rpath,$PWD"
	truncate -s 5000 libwhole.so
	run -125 phtrace -- ./program
	contains "$output" "libraries may be cut short"
}

@test "a running program with damaged DWARF is left as it was" {
	gcc -g -O2 -D_GNU_SOURCE -pthread -o whole "$BATS_TEST_DIRNAME/../cli/tracees/workers.c"
	RANDOM=1
	for section in .debug_info .debug_abbrev .debug_line .debug_loclists .debug_str; do
		cp --remove-destination whole workers
		find_section workers "$section"
		for _ in {1..8}; do
			overwrite workers $((offset + RANDOM % size)) $((RANDOM % 256))
		done
		start ./workers
		before=$(snapshot "$target")
		run phtrace -loops -duration 0.1 -p "$target"
		((status == 0 || status == 125)) || fail "$section: status $status: $output"
		diff <(echo "$before") <(snapshot "$target")
		tell inspect
		hear clean
		finish
	done
}

# No file is known that gets past the checks and crashes it, so one of its functions is made to.
@test "a crash in libdwarf names the file, and the target goes on" {
	gcc -shared -fPIC -o crash.so -xc - <<<'int dwarf_child(void) { return *(volatile int *)0; }'
	gcc -g -O2 -D_GNU_SOURCE -pthread -o workers "$BATS_TEST_DIRNAME/../cli/tracees/workers.c"
	start ./workers
	run -125 limited env "LD_PRELOAD=$PWD/crash.so" "$PHTRACE" -duration 1 -p "$target"
	contains "$output" "libdwarf crashed on the debug information of $PWD/workers"
	await is_untraced "$target"
	tell inspect
	hear clean
	finish
}

@test "each command says that a trace or plan is damaged" {
	says_damage objects.pht report
	says_damage launches.pht export -format csv
	says_damage loops.pht whatif -loop 23 interchange
	says_damage loops.pht patch
	says_damage fragments.pht balance -nodes 2
	says_damage plan.pht play -- true
}
