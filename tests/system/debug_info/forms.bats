#!/usr/bin/env bats
# Each form of debug information must give the names, counts and lines of a plain build.
# shellcheck disable=SC2154 # the helpers set stderr
load ../cli/helpers

# make_program COMPILER FLAG...: makes ./program from copies of the sources.
make_program() {
	echo "$*"
	cp "$TRACEES"/* .
	rm -f ./*.dwo
	"$1" -g "${@:2}" -c main.c shop.c
	"$1" -g "${@:2}" -o program main.o shop.o
}

# facts [PROGRAM]: what a trace and the list of variables say.
facts() {
	phtrace -json report.json -- "${1:-./program}" >/dev/null 2>errors || fail "$(cat errors)" || return
	jq -c '.complete, .warnings, (.objects | sort_by(.name)[] |
		[.name, .kind, .type, .function, .file, .line, .length, .reads, .writes, [.phases[] | [.kind, .file, .line]]])' report.json
	phtrace vars "${1:-./program}"
}

note_plain() {
	facts >plain
	local name
	for name in "${@:-corner.prices}"; do
		grep -qF "[\"$name\"," plain || fail "no $name in: $(cat plain)" || return
	done
}

is_as_plain() {
	facts "$@" >other
	diff plain other
}

# refuses MESSAGE: both a trace and the list of variables.
refuses() {
	trace 125 -- ./program
	contains "$stderr" "$1"
	run -125 phtrace vars program
	contains "$output" "$1"
}

@test "-gsplit-dwarf" {
	for build in "${BUILDS[@]}" "gcc -O2 -gdwarf-4" "clang -O2 -gdwarf-4"; do
		read -ra words <<<"$build"
		make_program "${words[@]}"
		note_plain corner.prices corner.stock ledger visits sums spare
		make_program "${words[@]}" -gsplit-dwarf
		[[ -s shop.dwo ]]
		is_as_plain
	done
}

@test ".dwo files are found beside a program that has moved" {
	for compiler in gcc clang; do
		make_program "$compiler" -O2 -gsplit-dwarf
		note_plain
		mkdir "$compiler"
		mv program ./*.dwo "$compiler"
		is_as_plain "$compiler/program"
	done
}

@test "a missing or stale .dwo is named" {
	for compiler in gcc clang; do
		make_program "$compiler" -O2 -gsplit-dwarf
		cp main.dwo shop.dwo
		trace 0 -- ./program
		report_has '(.complete | not) and (.warnings[0] | contains("/shop.dwo is missing or from another build"))'
		report_has 'any(.objects[]; .name == "corner.stock")'
		trace 125 -var ledger -- ./program
		contains "$stderr" "/shop.dwo is missing"
		rm ./*.dwo
		refuses "/main.dwo is missing or from another build"
	done
}

@test "more .dwo files than descriptors" {
	make_program gcc -O0
	for number in {1..40}; do
		echo "int table${number}[$number];" >"unit$number.c"
	done
	gcc -g -gsplit-dwarf -c unit*.c
	gcc -o program ./*.o
	ulimit -n 32
	same "$(phtrace vars program | grep -c '^table')" 40
}

@test "dwz, and dwz -m" {
	for build in "gcc -O0" "gcc -O2" "gcc -O2 -gdwarf-4"; do
		read -ra words <<<"$build"
		make_program "${words[@]}"
		note_plain
		cp program first
		cp program second
		dwz program
		readelf --debug-dump=info program | grep -q DW_TAG_partial_unit
		is_as_plain
		dwz -m shared.debug first second
		mv first program
		is_as_plain
	done
	mkdir moved
	mv shared.debug moved
	refuses "shared.debug, which dwz made, is missing or from another build"
	mv program moved
	is_as_plain moved/program
}

@test "C++ and Fortran, split or after dwz -m" {
	cp "$TRACEES/lists.cpp" "$BATS_TEST_DIRNAME/../fortran/tracees/arrays.f90" .
	for build in "g++ lists.cpp store::top.items" "gfortran arrays.f90 field::grid"; do
		read -r compiler source name <<<"$build"
		"$compiler" -g -w -O1 -o program "$source"
		note_plain "$name"
		cp program second
		dwz -m shared.debug program second
		is_as_plain
		"$compiler" -g -w -O1 -gsplit-dwarf -o program "$source"
		is_as_plain
	done
}

@test "-flto" {
	for compiler in gcc clang; do
		# Without optimisation the code is the same, and so are the counts.
		make_program "$compiler" -O0
		note_plain
		make_program "$compiler" -O0 -flto
		is_as_plain
		make_program "$compiler" -O2 -flto
		trace 0 -- ./program
		counts sums 1 100
		counts ledger 0 5
		report_has '.objects[] | select(.name == "ledger") | .file == "shop.c" and .line == 4 and .phases[0].line == 21'
	done
}

@test "-gz" {
	for compiler in gcc clang; do
		make_program "$compiler" -O2
		note_plain
		make_program "$compiler" -O2 -gz
		readelf -SW program | grep -qE '\.debug_info .* C '
		is_as_plain
		make_program "$compiler" -O2 -gz -gsplit-dwarf
		is_as_plain
	done
}

@test "a debug file by its debuglink" {
	for id in sha1 none; do
		make_program gcc -O2 "-Wl,--build-id=$id"
		note_plain
		objcopy --only-keep-debug --compress-debug-sections program program.debug
		objcopy --strip-all --add-gnu-debuglink=program.debug program
		is_as_plain
		mkdir -p .debug
		mv program.debug .debug
		is_as_plain
		gcc -g -O0 -o .debug/program.debug main.c shop.c
		refuses "is in program.debug, which is missing or from another build"
	done
}

@test "a debug file by its build-id, with the file that dwz shares" {
	make_program gcc -O2 -Wl,--build-id=0x0123456789abcdef
	note_plain
	export PHTRACE_DEBUG_DIR=$PWD/debug
	mkdir -p debug/.build-id/01 debug/.dwz
	objcopy --only-keep-debug program debug/.build-id/01/23456789abcdef.debug
	cp debug/.build-id/01/23456789abcdef.debug second
	dwz -m debug/.dwz/shop.debug -M ../../.dwz/shop.debug debug/.build-id/01/23456789abcdef.debug second
	strip program
	is_as_plain
}

@test "-gsplit-dwarf with type units" {
	for build in "gcc -O1" "gcc -O1 -gdwarf-4" "gcc -O1 -gz" "clang -O1"; do
		read -ra words <<<"$build"
		make_program "${words[@]}"
		note_plain
		make_program "${words[@]}" -gsplit-dwarf -fdebug-types-section
		is_as_plain
	done
}

@test "clang's -gsplit-dwarf=single" {
	make_program clang -O1
	note_plain
	make_program clang -O1 -gsplit-dwarf=single
	is_as_plain
}

@test "a build that hides arrays is not called complete" {
	for build in "gcc -g1" "clang -gline-tables-only" "clang -fsanitize=safe-stack"; do
		read -ra words <<<"$build"
		make_program "${words[@]}"
		trace 0 -- ./program
		report_has "(.complete | not) and any(.warnings[]; contains(\"${words[1]}\"))"
	done
}

@test "a library that is loaded late has its missing .dwo named" {
	local sources=$BATS_TEST_DIRNAME/../objects/tracees
	gcc -g -DOPEN_IT -o host "$sources/plugin_host.c"
	gcc -g -gsplit-dwarf -fPIC -c "$sources/plugin.c"
	gcc -shared -o libplugin.so plugin.o
	rm plugin.dwo
	trace 0 -- ./host
	report_has 'any(.warnings[]; test("libplugin.so lacks .*plugin.dwo is missing"))'
}

@test "gcc's -flto with -gsplit-dwarf loses the names, and the report says so" {
	make_program gcc -O1 -flto -gsplit-dwarf
	trace 0 -- ./program
	report_has '.complete == any(.objects[]; .name == "ledger")'
	report_has '.complete or any(.warnings[]; contains("-flto and -gsplit-dwarf"))'
}

@test "an AddressSanitizer build runs as it would, leak check included, and its report is incomplete" {
	make_program gcc -O1 -fsanitize=address
	run --separate-stderr ./program
	expected=$output
	trace "$status" -- ./program
	same "${output:0:${#expected}}" "$expected"
	[[ $stderr != *"fatal error"* ]]
	report_has '(.complete | not) and any(.warnings[]; contains("-fsanitize=address"))'
}
