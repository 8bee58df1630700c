#!/usr/bin/env bats
# The commands and options.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "-help and -version, with one dash or two" {
	for word in -h -help --help; do
		run -0 phtrace "$word"
		contains "$output" "Usage: phtrace"
	done
	run -0 phtrace --version
	[[ $output =~ ^phtrace\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}

@test "-var takes each kind of expression, and traces nothing else" {
	build simple "gcc -O0"
	while read -r expression count; do
		trace 0 -var "$expression" -- ./simple
		report_has "[.objects[] | [.reads, .writes]] == [[$count, $count]]"
	done <<-'END'
		cells 10
		second::twin 5
		'simple.c'::spare 20
		shop.items 6
		shop_pointer->items 6
		cells[2] 1
		cells[2]@3 3
		*block@12 12
	END
}

@test "-var can be repeated, and takes its value after =" {
	build simple
	trace 0 --var=cells -var spare -- ./simple
	report_has '[.objects[].name] == ["spare", "cells"]'
}

@test "-function traces only inside that function" {
	for how in "${BUILDS[@]}"; do
		build simple "$how"
		trace 0 -function second -- ./simple
		counts spare 20 20
		counts cells 0 0
		counts block 0 0
	done
}

@test "the watch engine takes four elements" {
	build simple
	trace 0 -engine watch -var 'cells[0]@3' -var 'spare[19]' -- ./simple
	report_has '[.objects[] | [.reads, .writes]] == [[3, 3], [1, 1]]'
}

@test "-all shows every object in detail" {
	build simple
	trace 0 -batch -- ./simple
	(($(wc -l <<<"$stderr") <= 40))
	brief=$(grep -c 'index' <<<"$stderr")
	trace 0 -all -- ./simple
	same "$(grep -c 'index' <<<"$stderr")" "$(jq '[.objects[] | select(.kind != "scalar")] | length' report.json)"
	((brief <= 3))
}

@test "-json - follows the program's output" {
	build simple
	run --separate-stderr -0 phtrace -json - -- ./simple
	same "${lines[0]}" ran
	tail -n +2 <<<"$output" >report.json
	counts cells 10 10
}

@test "report gives what the live run gave" {
	build simple
	trace 3 -o saved.pht -- ./simple exit 3
	live=$stderr
	rm simple
	run --separate-stderr -0 phtrace report saved.pht -json saved.json
	same "$output" "$live"
	cmp report.json saved.json
	phtrace report -json - saved.pht | cmp - saved.json
}

@test "report of a cut trace says that it is incomplete" {
	build simple
	trace 0 -o saved.pht -- ./simple
	truncate -s -5 saved.pht
	run -0 phtrace report saved.pht -json report.json
	report_has '(.complete | not) and (.warnings | length > 0)'
}

@test "-o expands %p, %r and %%" {
	build simple
	OMPI_COMM_WORLD_RANK=5 trace 0 -o 'run-%p-%r-%%.pht' -- ./simple
	test -s "run-$(jq .pid report.json)-5-%.pht"
	unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK SLURM_PROCID
	trace 0 -o 'rank-%r.pht' -- ./simple
	test -s rank-0.pht
}

@test "vars lists a file's variables, and -var takes each global among them" {
	build simple "gcc -O0"
	run --separate-stderr -0 phtrace vars ./simple -json vars.json
	[[ $output =~ cells\ +volatile\ int\[10\]\ .*simple\.c:4 ]]
	contains "$output" first::twin
	names=$(jq -r '.variables[] | select(.storage == "static") | .name' vars.json)
	contains "$names" second::twin
	while read -r name; do
		trace 0 -var "$name" -- ./simple
	done <<<"$names"
}

@test "vars -p lists a running program's variables, also once its file is gone" {
	build interactive
	expected=$(phtrace vars ./interactive)
	start ./interactive
	rm interactive
	run -0 phtrace vars -p "$target"
	same "$output" "$expected"
	contains "$output" cells
	finish
}
