#!/usr/bin/env bats
# Files as editors save them, and options as people type them.
# shellcheck disable=SC2154 # the helpers set stderr
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

save_as_windows() {
	sed -i 's/$/\r/' "$1"/*/*.*
	sed -i '1s/^/\xef\xbb\xbf/' "$1"/src/*
}

@test "CRLF sources with a byte-order mark, in folders with spaces and accents" {
	local folder="mes données/étape 1" build
	make_project plain_project
	make_project "$folder"
	save_as_windows "$folder"
	for build in "gcc heat.c" "clang heat.c" "gfortran sums.f90"; do
		read -r compiler source <<<"$build"
		compile_in plain_project "$compiler" -O1 "../src/$source"
		note_loops -cflags -I../include
		compile_in "$folder" "$compiler" -O1 "$PWD/$folder/src/$source"
		has_plain_loops -cflags "-I'$PWD/$folder/include'"
	done
}

@test "lines that end with CR alone" {
	make_project .
	compile_in . gcc -O1 ../src/heat.c
	note_loops
	tr '\n' '\r' <"$TRACEES/src/heat.c" >src/heat.c
	compile_in . gcc -O1 ../src/heat.c
	has_plain_loops
}

@test "a program, source, trace and report with spaces and accents in their names" {
	make_project .
	mv src/heat.c "src/chaleur d'été.c"
	mv src "mes sources"
	compile_in . gcc -O1 "../mes sources/chaleur d'été.c"
	mv program "mon modèle"
	for locale in C C.UTF-8; do
		LC_ALL=$locale phtrace -loops -o "été 1.pht" -json "été 1.json" -- "./mon modèle"
		LC_ALL=$locale phtrace report "été 1.pht" -json report.json
		cmp report.json "été 1.json"
		report_has "any(.loops[]; .file == \"../mes sources/chaleur d'été.c\" and .line == 21 and .pragma)"
		LC_ALL=$locale phtrace whatif "été 1.pht" -loop "chaleur d'été.c:21" -json - tile 32x8 | jq -e '.whatif.legality == "legal"'
	done
	phtrace export "été 1.pht" -format html -o "été 1.html"
	grep -q température "été 1.html"
}

@test "variable expressions with stray spaces" {
	make_project .
	compile_in . gcc -O0 ../src/heat.c
	trace 0 -var 'plate.cells[3]' -var "'heat.c'::plate.cells[5][1]@4" -var 'main::weights' -- ./program
	counts 'plate.cells[3]' 1 200
	jq -c '.objects | map([.name, .reads, .writes])' report.json >plain
	trace 0 -var ' plate . cells [ 3 ] ' -var $'\t\' heat.c \' :: plate.cells[5] [1] @ 4\r' -var $'main\xc2\xa0:: weights\xc2\xa0' -- ./program
	jq -c '.objects | map([.name, .reads, .writes])' report.json | diff plain -
	trace 125 -var 'plate cells' -- ./program
	contains "$stderr" 'unexpected text at "cells"'
}

@test "sizes as 32x8 or 1M" {
	echo 'kernel void fill(global int *v, int by) { v[by + get_global_id(1) * get_global_size(0) + get_global_id(0)] = 1; }' >fill.cl
	phtrace kernel fill.cl -global '1k x 1K' -local 32X8 -arg by=1m -size 'v=8 MiB' -json report.json
	report_has '.launches[0] | .global == [1024, 1024] and .local == [32, 8] and
		(.arguments[0] | .size == 8388608 and .written == [[4194304, 8388608]])'
	run -125 phtrace kernel fill.cl -global 1,024
	contains "$output" 'as in 32,8 or 32x8 or 1M, not "1,024"'
	echo '{"fragments": [{"id": "a", "seconds": 1}]}' | phtrace balance - -nodes 1K -json report.json
	report_has '.balance.nodes == 1024'
}

@test "-O3 -march=native" {
	make_project .
	for compiler in gcc clang; do
		compile_in . "$compiler" -O3 -march=native ../src/heat.c
		trace 0 -loops -- ./program
		same "$output" "$(./program)"
		report_has '.complete'
		counts plate.cells 200 40000
		report_has '.loops | map({key: "\(.line)", value: .verdict}) | from_entries | .["19"] == "dependent" and .["21"] == "parallel"'
	done
}
