#!/usr/bin/env bats
# Each refusal says what failed and what to do, and nothing has run or changed.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# refused STATUS TEXT ARG...
refused() {
	echo "phtrace ${*:3}"
	run --separate-stderr "-$1" phtrace "${@:3}"
	same "$output" ""
	contains "$stderr" "$2"
}

build_32_bit() {
	# shellcheck disable=SC2016 # the dollars are the assembler's
	echo '.globl _start; _start: mov $1, %eax; mov $9, %ebx; int $0x80' |
		gcc -m32 -g -nostdlib -static -x assembler -o narrow -
}

@test "bad command lines" {
	refused 125 "nothing to trace"
	refused 125 "unknown option -colour" -colour -- true
	refused 125 "phtrace -- ./prog" ./prog
	refused 125 "-var needs a value" -var -- true
	refused 125 "-f takes no value" -f=1 -- true
	refused 125 "choose translate, step or watch" -engine fast -- true
	refused 125 "not both" -p 999999999 -- true
	refused 125 "does not apply to report" report -var cells saved.pht
	refused 125 "needs a trace file" report
	refused 125 "one program or one process" vars
	for value in 0 -1 abc nan inf 2x; do
		refused 125 "-duration needs a number" -duration "$value" -- true
	done
	for value in 0 -5 abc "1 2" 99999999999; do
		refused 125 "-p needs one process id" -p "$value"
	done
}

@test "no debug information" {
	build simple "gcc -O2 -g0"
	refused 125 "no debug information" -- ./simple
	contains "$stderr" "-g"
	refused 125 "no debug information" vars ./simple
	build interactive "gcc -O2 -g0"
	start ./interactive
	refused 125 "no debug information" -p "$target"
	finish
}

@test "unknown, ambiguous and malformed names" {
	build simple
	refused 125 cells -var cels -- ./simple
	refused 125 first::twin -var '*twin@2' -- ./simple
	contains "$stderr" second::twin
	refused 125 "cells[" -var 'cells[' -- ./simple
	refused 125 "no element 10" -var 'cells[10]' -- ./simple
	refused 125 "no function named secnod" -function secnod -- ./simple
}

@test "what the watch engine cannot do" {
	build simple
	refused 125 "needs -var" -engine watch -- ./simple
	refused 125 "cannot do -function" -engine watch -var 'cells[0]' -function first -- ./simple
	refused 125 "4 watchpoints" -engine watch -var cells -- ./simple
	contains "$stderr" "default engine"
}

@test "a refused attach leaves the process as it was" {
	build workers
	start ./workers
	before=$(snapshot "$target")
	refused 125 cells -var cels -p "$target"
	refused 125 "4 watchpoints" -engine watch -var cells -p "$target"
	refused 125 "missing/saved.pht" -o missing/saved.pht -p "$target"
	same "$(snapshot "$target")" "$before"
	tell inspect
	hear clean
	finish
}

@test "no such process" {
	beyond=$(($(cat /proc/sys/kernel/pid_max) + 1))
	refused 125 "no process $beyond" -p "$beyond"
	refused 125 "no process $beyond" vars -p "$beyond"
}

@test "a process that has ended but is not reaped" {
	start bash -c '(read -r) <&0 & echo ready; exec sleep 600'
	zombie=$(child_of "$target")
	await grep -qx sleep "/proc/$target/comm"
	tell go
	await in_state "$zombie" Z
	refused 125 "has ended" -p "$zombie"
	kill "$target"
	reap "$target"
}

@test "a thread's id" {
	build workers
	start ./workers
	thread=$(find "/proc/$target/task" -mindepth 1 -maxdepth 1 ! -name "$target" -printf '%f\n' -quit)
	refused 125 "use -p $target" -p "$thread"
	finish
}

@test "a process that is already traced" {
	build interactive
	start ./interactive
	attach -var cells
	refused 125 "already traced by process $(child_of "$front")" -p "$target"
	detach INT
	finish
}

@test "another user's process" {
	((EUID == 0)) || skip "needs root, to become another user"
	build interactive
	start ./interactive
	# Run through a descriptor, since that user may not be able to reach the file.
	run -125 limited setpriv --reuid=65534 --regid=65534 --clear-groups /proc/self/fd/9 -p "$target" 9<"$PHTRACE"
	contains "$output" "belongs to another user"
	finish
}

@test "a 32-bit program" {
	build_32_bit
	refused 125 32-bit vars ./narrow
	run ./narrow
	((status == 9)) || skip "this kernel does not run 32-bit programs"
	refused 125 32-bit -- ./narrow
}

@test "a 32-bit program that is reached by exec runs untraced" {
	build_32_bit
	run ./narrow
	((status == 9)) || skip "this kernel does not run 32-bit programs"
	trace 9 -pending -- env ./narrow
	report_has '(.complete | not) and any(.warnings[]; test("32-bit"))'
}

@test "a program that is missing or cannot be run" {
	build simple
	refused 127 "cannot run ./missing" -- ./missing
	refused 127 "try ./simple" -- simple
	refused 126 "Is a directory" -- "$PWD"
	chmod -x simple
	refused 126 "Permission denied" -- ./simple
}

@test "a script" {
	printf '#!/bin/sh\necho ran\n' >script
	printf '#!/no/such/interpreter\n' >broken
	chmod +x script broken
	refused 125 "-f or -pending" -- ./script
	refused 127 "cannot run ./broken" -- ./broken
	refused 125 script vars ./script
}

@test "outputs that cannot be written" {
	build simple
	refused 125 missing/saved.pht -o missing/saved.pht -- ./simple
	refused 125 missing/ -o 'missing/%p.pht' -- ./simple
	refused 125 missing/report.json -json missing/report.json -- ./simple
	refused 125 "Is a directory" -o . -- ./simple
}

@test "outputs that would overwrite an input, or each other" {
	build simple
	cp simple original
	refused 125 "would overwrite" -o simple -- ./simple
	refused 125 "would overwrite" -json simple -- ./simple
	mkdir bin
	cp simple bin/tool
	PATH=$PWD/bin:$PATH refused 125 "would overwrite" -json bin/tool -- tool
	PATH=$PWD/bin:$PATH refused 125 "would overwrite" -o bin/tool -- tool
	refused 125 "would overwrite" -o both -json both -- ./simple
	cmp simple original
	cmp bin/tool original
}

@test "a full disk is an error, and the program still runs to its end" {
	build simple
	for option in -o -json; do
		run --separate-stderr -125 phtrace "$option" /dev/full -- ./simple
		same "$output" ran
		contains "$stderr" "No space left"
	done
	trace 0 -o saved.pht -- ./simple
	into_full_disk() { phtrace "$@" >/dev/full; }
	run -125 into_full_disk report saved.pht
	run -125 into_full_disk report saved.pht -json -
	run -125 into_full_disk vars ./simple
	run -125 into_full_disk -help
}

@test "a refused run leaves earlier outputs alone, and makes no new ones" {
	build simple
	trace 0 -o saved.pht -- ./simple
	cksum saved.pht report.json >sums
	refused 125 cels -var cels -o saved.pht -json report.json -- ./simple
	refused 127 missing -o saved.pht -json report.json -- ./missing
	cksum saved.pht report.json | diff - sums
	refused 125 cels -var cels -o new.pht -json new.json -- ./simple
	[[ ! -e new.pht && ! -e new.json ]]
}

@test "report of what is no trace" {
	echo "just some text, of a fair length" >text
	refused 125 text report text
	refused 125 "No such file" report missing.pht
}
