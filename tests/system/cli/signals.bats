#!/usr/bin/env bats
# Signals and faults reach the program as they would natively, and cost no accesses.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

counts_are_as_printed() {
	local name reads writes
	same "${#lines[@]}" 11
	report_has .complete
	while read -r name reads writes; do
		counts "$name" "$reads" "$writes"
	done <<<"$output"
}

@test "a storm of timer signals under translate" {
	for how in "${BUILDS[@]}"; do
		build storm "$how"
		trace 0 -- ./storm 1500 500
		counts_are_as_printed
	done
}

@test "a storm of timer signals under step" {
	build storm
	trace 0 -engine step -- ./storm 40 20000
	counts_are_as_printed
}

@test "a storm of timer signals under watch" {
	build storm
	trace 0 -engine watch -var 'plain[3]' -- ./storm 500 500
	read -r _ reads _ <<<"${lines[0]}"
	report_has "[.objects[] | .reads, .writes] == [$reads / 64, $reads / 64]"
}

@test "a fault shows its own address, instruction and registers" {
	for how in "gcc -O0" "clang -O2" "gcc -O2 -static"; do
		build faults "$how"
		./faults
		trace 0 -- ./faults
		counts cells 8 8
	done
	build faults
	trace 0 -engine step -- ./faults
	counts cells 8 8
}

@test "SIGTRAP stays blocked and handled under each engine" {
	build own_traps
	for engine in "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[1]'
		trace 0 "${options[@]}" -- ./own_traps
		report_has '.complete and ([.objects[] | select(.name | startswith("cells")) | .reads + .writes] | add) ==
			if .engine == "watch" then 2 else 16 end'
	done
}

@test "a blocked SIGTRAP stays pending under each engine" {
	build own_traps
	./own_traps pending
	for engine in "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[1]'
		trace 0 "${options[@]}" -- ./own_traps pending
		report_has '.complete == (.engine == "translate")'
	done
}

@test "a breakpoint with SIGTRAP blocked is fatal under each engine" {
	build own_traps
	run -133 ./own_traps fatal
	for engine in "${ENGINES[@]}"; do
		choose_engine "$engine" 'cells[1]'
		trace 133 "${options[@]}" -- ./own_traps fatal
	done
}

@test "step and watch let go of a program that ignores SIGTRAP" {
	build own_traps
	for engine in step watch; do
		choose_engine "$engine" 'cells[1]'
		trace 0 "${options[@]}" -- ./own_traps ignore
		report_has '(.complete | not) and any(.warnings[]; test("ignores SIGTRAP"))'
		run -125 limited env --ignore-signal=TRAP "$PHTRACE" "${options[@]}" -- ./own_traps
		contains "$output" "ignores SIGTRAP"
	done
}

@test "ignored signals neither end nor prolong a wait" {
	build timeouts
	for engine in translate watch; do
		choose_engine "$engine" 'cells[1]'
		trace 0 "${options[@]}" -- ./timeouts
		report_has '.complete and .accesses > 0'
	done
}
