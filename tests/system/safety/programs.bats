#!/usr/bin/env bats
# What programs do that has broken other tracers. Each program checks itself.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "longjmp, siglongjmp and coroutines" {
	build jumps
	survives_all_engines ./jumps
	build jumps "clang -O0"
	runs_well loops 3 ./jumps
}

@test "exceptions that are rethrown, and backtraces" {
	build exceptions "g++ -O2"
	survives_all_engines ./exceptions
	runs_well loops 3 ./exceptions
}

@test "threads are cancelled, by longjmp and by unwinding" {
	build cancel
	survives_all_engines ./cancel
	build cancel "gcc -O2 -fexceptions -fnon-call-exceptions -fasynchronous-unwind-tables"
	runs_well loops 10 ./cancel
}

@test "blocked signals stay pending, and queued ones keep their order" {
	build queued "gcc -O2 -Wl,-z,now" # lazy binding takes many steps
	survives_all_engines ./queued
	runs_well step 1 ./queued
}

@test "200 threads start and end, also during attach and detach" {
	build crowd
	runs_well translate 2 ./crowd
	report_has .complete
	counts rows 1600 1600
	start ./crowd 0
	for mode in "${ENGINES[@]}"; do
		visit "$mode"
	done
	finish
}

@test "children inherit nothing of the tracer's" {
	build forks
	survives_all_engines ./forks
}

@test "the red zone and the registers outlast injected calls" {
	build red_zone
	survives_all_engines ./red_zone
}

@test "the vdso stays where it is" {
	build vdso
	survives_all_engines ./vdso
}

@test "new threads take no descriptor from under the program" {
	build descriptors
	for _ in {1..3}; do
		runs_well translate 1 ./descriptors
		report_has .complete
	done
}

@test "a restartable sequence is still restarted" {
	build restartable
	run ./restartable 1 1
	((status != 77)) || skip "this C library registers no restartable sequences"
	runs_well translate 3 ./restartable 300000
	report_has '(.complete | not) and any(.warnings[]; test("restartable"))'
}

@test "step and watch let go of a restartable sequence that their traps would abort for ever" {
	build restartable "gcc -O2 -Wl,-z,now"
	run ./restartable 1 1
	((status != 77)) || skip "this C library registers no restartable sequences"
	for engine in step watch; do
		choose_engine "$engine" total
		trace 0 "${options[@]}" -- ./restartable 1 10
		report_has '(.complete | not) and any(.warnings[]; test("restartable"))'
	done
}

@test "string instructions that pass over a watchpoint" {
	build strings
	trace 0 -engine watch -var 'from[4000]' -var 'to[4000]' -- ./strings 4
	report_has '[.objects[] | [.reads, .writes]] == [[4, 4], [4, 4]]'
	runs_well translate 4 ./strings
	counts from 32768 32768
	counts to 32768 32768
}

@test "summed-up loops lose and repeat no iteration under signals, faults and detaching" {
	for how in "clang translate" "gcc translate" "gcc loops"; do
		build tight "${how% *} -O2"
		runs_well "${how#* }" 3 ./tight 500
		report_has .complete
		for array in strided scattered order links guarded; do
			read -r _ reads writes < <(grep -m 1 "^$array [0-9]* [0-9]*$" <<<"$stderr")
			counts "$array" "$reads" "$writes"
		done
	done
	start ./tight 0 500
	for mode in "${MODES[@]}"; do
		visit "$mode"
	done
	finish
}

@test "a crash is reported, and its signal is passed on" {
	build crash
	for mode in translate loops watch; do
		choose_mode "$mode"
		for how in overrun handled stack abort; do
			[[ $mode == translate || $how == overrun ]] || continue
			signal=$(kill -l "$([[ $how == abort ]] && echo ABRT || echo SEGV)")
			trace $((128 + signal)) "${options[@]}" -- ./crash "$how"
			report_has ".accesses > 0 and .end.how == \"signalled\" and .end.code == $signal"
			[[ $how != handled ]] || same "$output" caught
			[[ $how != overrun || $mode == watch ]] || counts pages 0 1024
		done
	done
}

@test "a program that asks for what the engine cannot live with is let go first" {
	build demands
	for demand in addresses shadow intercepts locks; do
		run --separate-stderr phtrace -json report.json -- ./demands 3 "$demand"
		((status != 77)) || skip "the program may not do this here: $demand"
		same "$status $output" "0 done"
		report_has "(.complete | not) and any(.warnings[]; test(\"no longer traced: .*$demand\"))"
		counts cells 8 8
	done
}
