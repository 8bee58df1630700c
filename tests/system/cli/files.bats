#!/usr/bin/env bats
# An output replaces only an empty file or one of its own kind. See also refusals.bats.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

SAVED=$BATS_TEST_DIRNAME/../formats/v1

# Each line is a kind, and a command that lacks the name of its output.
writers() {
	cat <<-END
		trace -batch -o
		report -batch -json
		report report loops.pht -json
		report vars simple -json
		report whatif loops.pht -loop $(phtrace report loops.pht -json - | jq '.loops[0].line') search -json
		report balance fragments.pht -json
		plan balance fragments.pht -o
		plan balance plan.json -o
		html balance fragments.pht -html
		chrome balance fragments.pht -chrome
	END
	for format in html svg naraview chrome sarif csv; do
		echo "$format export loops.pht -format $format -o"
	done
}

# write STATUS COMMAND FILE [OPTION]
write() {
	local words
	read -ra words <<<"$2"
	words+=("${@:3}")
	[[ $2 != -* ]] || words+=(-- ./simple)
	run "-$1" phtrace "${words[@]}" </dev/null
}

refuses() {
	cp "$2" before
	write 125 "$@"
	contains "$output" "would overwrite"
	[[ ${lines[0]} != ran ]]
	cmp "$2" before
}

@test "each output replaces its own kind, and no other unless it is forced" {
	build simple
	cp "$SAVED"/{loops.pht,fragments.pht,plan.json} .
	local kind command other
	mkdir made
	while read -r kind command; do
		write 0 "$command" "made/$kind"
		write 0 "$command" "made/$kind"
	done < <(writers)
	while read -r kind command; do
		for other in made/*; do
			[[ $other == "made/$kind" ]] || refuses "$command" "$other"
		done
		echo mine >mine
		refuses "$command" mine
		write 0 "$command" mine -force
		: >empty
		write 0 "$command" empty
		[[ -s empty && $(<mine) != mine ]] 2>/dev/null
	done < <(writers)
}

@test "a user's file in the same format is not of the same kind" {
	cp "$SAVED"/{loops.pht,fragments.pht} .
	jq -n '{schema: 1, variables: ["x"]}' --indent 1 >mine.json
	jq -n '{schema: 1, nodes: 2, fragments: []}' --indent 1 >graph.json
	jq -n '{traceEvents: [{ph: "M", name: "process_name", args: {name: "mine"}}]}' --indent 1 >chrome.json
	jq -n '{version: "2.1.0", "$schema": "", runs: [{tool: {driver: {name: "lint"}}}]}' --indent 1 >mine.sarif
	printf 'record,object\r\n1,2\r\n' >mine.csv
	printf '<!DOCTYPE html>\n<html lang="en">\n<head>\n<title>phtrace</title>\n' >mine.html
	echo '<svg xmlns="http://www.w3.org/2000/svg" width="960"></svg>' >mine.svg
	printf 'a:W:0:1\nmy notes\n' >mine.naraview
	for format in sarif csv html svg naraview; do
		refuses "export loops.pht -format $format -o" "mine.$format"
	done
	refuses "export loops.pht -format chrome -o" chrome.json
	refuses "report loops.pht -json" mine.json
	refuses "balance fragments.pht -o" graph.json
	ln -s mine.json link
	refuses "report loops.pht -json" link
}

@test "what the last release wrote is of its kind" {
	build simple
	cp "$SAVED"/*.pht "$SAVED/plan.json" .
	write 0 "-o" objects.pht
	write 0 "balance fragments.pht -o" plan.pht
	write 0 "balance fragments.pht -o" plan.json
}

@test "an input is never replaced, whatever its kind, and not by force" {
	build simple
	trace 0 -o one.pht -- ./simple
	cp one.pht kept
	ln one.pht hard
	run -125 phtrace -force -o hard -- ./simple one.pht
	run -125 phtrace -force -o one.pht -- ./simple --input=one.pht
	run -125 phtrace -force -o one.pht -- ./simple <hard
	run -125 phtrace report -force -json hard one.pht
	cmp one.pht kept
	run -125 phtrace -o result -- ./simple result
	[[ ! -e result ]]
	write 0 -o one.pht
	cmp hard kept
}

@test "a file that the program itself writes is not replaced" {
	gcc -g -x c -o writer - <<<'#include <stdio.h>
		int a[2]; int main(void) { return fputs("mine", fopen("result", "w")) < a[1]; }'
	run -125 phtrace -json result -- ./writer
	same "$(cat result)" mine
	rm result
	run -125 phtrace -o result -- ./writer
	same "$(cat result)" mine
}

@test "%p and %r are expanded before the check, and devices and pipes are written" {
	build simple
	echo mine >rank3
	PMI_RANK=3 write 125 -o 'rank%r'
	contains "$output" "-o rank3 would overwrite"
	run -0 phtrace -o /dev/null -json /dev/null -- ./simple
	mkfifo pipe
	limited cat pipe >report.json &
	phtrace report "$SAVED/loops.pht" -json pipe >/dev/null
	wait $!
	report_has .complete
	gcc -g -x c -o quiet - <<<'int a[2]; int main(void) { return a[1]; }'
	exec 9>nameless
	rm nameless
	phtrace -o /dev/stdout -- ./quiet >&9
	phtrace report /dev/fd/9 >/dev/null
	ln -s absent dangling
	run -125 phtrace report absent.pht -json dangling
	[[ ! -e absent ]]
}

@test "two runs with one -o leave whole traces" {
	gcc -g -x c -o waiter - <<<'#include <stdio.h>
		int a[2]; int main(void) { puts("ready"); fflush(stdout); a[1] = getchar(); return puts("done") < 0; }'
	build simple
	start "$PHTRACE" -batch -o one.pht -- ./waiter
	await test -s one.pht
	write 125 -o one.pht
	contains "$output" "another phtrace is saving"
	OMPI_COMM_WORLD_RANK=1 write 0 -o one.pht
	finish
	same "$(for file in one.pht one.pht.1; do phtrace report "$file" -json - | jq -r '"\(.command) \(.complete)"'; done)" \
		$'./waiter true\n./simple true'
	same "$(find . -name '.phtrace-*')" ""
}

@test "no export has the program's arguments" {
	build simple
	phtrace -loops -o run.pht -- ./simple --password=swordfish &>/dev/null
	for format in html svg naraview chrome sarif csv; do
		phtrace export run.pht -format "$format" -o "run.$format"
		run -1 grep -c swordfish "run.$format"
	done
	grep -q '"command":"./simple"' run.html
}
