#!/usr/bin/env bats
# Hints and loops are weighed by estimated time.
load helpers

setup_file() {
	compile gains.cpp "$BATS_FILE_TMPDIR/gains" gcc -O1
}

# weigh ARGUMENT OPTION...
weigh() {
	timeout 120 "$PHTRACE" "${@:2}" -json report.json -- "$BATS_FILE_TMPDIR/gains" "$1" >/dev/null 2>report.txt
	cat report.txt
}

@test "only a hint that pays is shown, with its gain and its change" {
	weigh columns
	grep "gains.cpp:$(grep -n '// costliest' "$TRACEES/gains.cpp" | cut -d: -f1): hint" report.txt
	[ "$(grep -o '\[[a-z-]*\]$' report.txt)" = '[column-walk]' ]
	grep -E 'could save [1-9][0-9]?% of the run: swap the loops' report.txt
	jq -e '.objects[] | select(.name == "grown").hints[] | select(.kind == "reserve") | .gain < 0.02' report.json
}

@test "a column of separate rows is a column too" {
	weigh rows
	grep 'is walked across its layout, from row to row' report.txt
}

@test "so is a column of a narrow matrix" {
	weigh narrow
	grep 'weights is walked across its layout, 68 bytes a step' report.txt
}

@test "a walk to the end for each append gets a tail pointer, unless it looks for the key" {
	weigh appends
	grep -A1 'is walked to its end for' report.txt | grep 'of the run: keep a pointer'
	weigh au
	jq -e '[.objects[].hints[].kind] | index("keep-tail") == null' report.json
}

@test "a gain in a run that is partly traced is a share of that part" {
	weigh columns -duration 100
	grep 'of the traced part: swap the loops' report.txt
}

@test "many small sorts get a hint, which asks whether their loop is safe" {
	weigh sorts
	grep -A1 'keys gets 2048 small sorts' report.txt | grep 'cores: trace with -loops'
	jq -e '.objects[] | select(.name == "keys").operations.insert == 0' report.json
}

@test "a loop's share of the time has its cache misses" {
	local near far
	near=$(grep -n '// near' "$TRACEES/gains.cpp" | cut -d: -f1)
	far=$(grep -n '// far' "$TRACEES/gains.cpp" | cut -d: -f1)
	weigh misses -loops
	jq -e "def share(\$line): .loops[] | select(.line == \$line).time_share; share($far) > 4 * share($near)" report.json
}

@test "a product is no transposition" {
	weigh xproduct
	grep -A1 'matrix is walked across' report.txt | grep 'swap the loops'
}

@test "the loop that writes new pages has their faults, and a column walk counts by its time" {
	local fresh used
	fresh=$(grep -n '// fresh' "$TRACEES/gains.cpp" | cut -d: -f1)
	used=$(grep -n '// used' "$TRACEES/gains.cpp" | cut -d: -f1)
	weigh passes -loops -threshold column-share=0.22
	jq -e "def share(\$line): .loops[] | select(.line == \$line).time_share; share($fresh) > 2 * share($used)" report.json
	jq -e '.objects[] | select(.name == "large").hints | any(.kind == "column-walk" and (.reason | test("in 20% of")))' report.json
}

@test "a swap that would chain additions gains nothing, nor does a table for searches that mostly end at once" {
	weigh waits
	jq -e 'any(.objects[].hints[]; .kind == "column-walk")' report.json
	grep 'No hint would pay' report.txt
	weigh brief -threshold search-count=100
	jq -e 'any(.objects[].hints[]; .kind == "frequent-search")' report.json
	grep 'No hint would pay' report.txt
}

@test "a hint names the line that uses an operator" {
	weigh operators
	[ "$(grep ': hint: ' report.txt | cut -d: -f2)" = "$(grep -n '// operator' "$TRACEES/gains.cpp" | cut -d: -f1)" ]
}

@test "threads gain nothing for a stencil in place, nor for one of two loops that pass an array to and fro" {
	for mode in together turns; do
		weigh "$mode"
		jq -e 'any(.objects[].hints[]; .kind == "frequent-long-read")' report.json
		grep 'No hint would pay' report.txt
	done
}
