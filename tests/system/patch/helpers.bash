# For the tests of edits.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# trace_built SOURCE COMPILER OPTION...: leaves run.pht, report.json, and the program's output in `expected`.
trace_built() {
	"${@:2}" -g -o program "$1" -lm
	./program >expected
	phtrace -loops -o run.pht -json report.json -- ./program >/dev/null 2>&1
}

# A loop that is marked "= plain" has a pragma. Any other mark is a part of why it has none, or its verdict.
marks_hold() {
	local file
	for file in "$@"; do
		grep -noP '(//|/\*|!/)= \K[^*]*[^* ]' "$file" | jq -Rr --arg file "$file" --slurpfile report report.json '
			capture("(?<line>[0-9]+):(?<mark>.*)") as $wanted
			| [$report[0].loops[] | select(.file == $file and .line == ($wanted.line | tonumber))][0]
			| select(if $wanted.mark == "plain" then .pragma | not else .why_no_pragma // .verdict | contains($wanted.mark) | not end)
			| "\($file):\($wanted.line): not \($wanted.mark) but \(.pragma // .why_no_pragma // .reason)"'
	done >faults
	same "$(cat faults)" ""
}

# prints_the_same SOURCE COMPILER OPTION...: also without OpenMP, and with no warning.
prints_the_same() {
	"${@:2}" -Wall -Wextra -Werror -fopenmp -o parallel "$1" -lm
	OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive limited ./parallel | diff - expected
	"${@:2}" -O0 -o serial "$1" -lm
	./serial | diff - expected
}
