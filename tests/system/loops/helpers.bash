# Traces programs with -loops, and checks the `// expect` comments on their loops.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# compile SOURCE "COMPILER FLAG..." [FLAG...]: makes ./program.
compile() {
	local command
	read -ra command <<<"$2"
	[[ $1 != *.cpp ]] || command[0]=${command[0]/gcc/g}++
	echo "${command[*]} $1"
	"${command[@]}" -g "$1" "${@:3}" -o program -lm -pthread
}

# survey [OPTION...]: leaves report.json, and requires the program's native output.
# shellcheck disable=SC2120 # the tests that give options are in other files
survey() {
	./program >native.txt
	phtrace -loops -json report.json "$@" -- ./program >traced.txt 2>report.txt || fail "$(cat report.txt)" || return
	diff native.txt traced.txt
}

meets() {
	local faults
	grep -q '// expect ' "$1"
	faults=$(jq -r --rawfile source "$1" --arg name "$(basename "$1")" -f "$BATS_TEST_DIRNAME/../loops/expectations.jq" report.json)
	[[ -z $faults ]] || fail "$faults"
}

# check TRACEE: under every compiler and level.
check() {
	local build failed=0
	for build in "${BUILDS[@]}"; do
		compile "$TRACEES/$1" "$build"
		survey -reassociate
		meets "$TRACEES/$1" || failed=1
	done
	return "$failed"
}
