# Builds tracees, traces them, and checks the `// expect` comments in their sources.
ROOT=$(cd "$BATS_TEST_DIRNAME/../../.." && pwd)
PHTRACE=$(realpath "${PHTRACE:-$ROOT/build/phtrace}")
TRACEES=$BATS_TEST_DIRNAME/tracees
BUILDS=("gcc -O0" "gcc -O2" "clang -O0" "clang -O2")

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# compile SOURCE OUTPUT COMPILER FLAG...
compile() {
	local source=$1 output=$2 compiler=$3
	shift 3
	if [[ $source == *.cpp ]]; then
		compiler=${compiler/gcc/g}++
	fi
	echo "$compiler $* $source"
	"$compiler" -g -I"$TRACEES" "$TRACEES/$source" "$@" -o "$output" -pthread
}

# trace NAME OPTION...: traces ./program into NAME.json and NAME.pht, and requires its native output.
trace() {
	local name=$1
	shift
	./program >native.txt
	timeout 120 "$PHTRACE" "$@" -json "$name.json" -o "$name.pht" -- ./program >traced.txt 2>"$name.txt" || {
		cat "$name.txt"
		return 1
	}
	diff native.txt traced.txt
}

# meets SOURCE NAME
meets() {
	local faults
	grep -q '// expect ' "$TRACEES/$1"
	faults=$(jq -r --rawfile source "$TRACEES/$1" -f "$BATS_TEST_DIRNAME/expectations.jq" "$2.json")
	echo "$faults"
	[[ -z $faults ]]
}

# accesses NAME: each thread's accesses in order, and then those that have none.
# $RACY matches the objects whose accesses differ from run to run.
accesses() {
	local dump=$BATS_FILE_TMPDIR/dump_accesses
	[[ -x $dump ]] || gcc -std=gnu11 -D_GNU_SOURCE -I"$ROOT" "$BATS_TEST_DIRNAME/dump_accesses.c" "$ROOT"/{core,events,events/file}/*.c -lzstd -o "$dump"
	"$dump" "$1.pht" | grep -vE " (${RACY:-^}) " >"$1.dump"
	sed '/^counted/d' "$1.dump" | sort -s -n -k1,1
	sed '/^counted/!d' "$1.dump" | sort
}

# engines_agree [OPTION...]: after `trace translate` with the same options.
# shellcheck disable=SC2120 # the tests that give options are in other files
engines_agree() {
	(
		# Its three processes take turns, which is several times quicker on one core of a busy machine.
		taskset -cp $(($(ps -o psr= -p $$))) $BASHPID >/dev/null
		LD_BIND_NOW=1 trace step -engine step "$@" # or most steps are the loader's
	)
	accesses translate >translate.list
	accesses step >step.list
	[[ -s step.list ]]
	diff translate.list step.list | head -20
	cmp -s translate.list step.list
}

# check_build SOURCE COMPILER FLAG...
check_build() {
	compile "$1" program "${@:2}"
	trace translate
	meets "$1" translate
	engines_agree
}

# check SOURCE FLAG...: under every compiler and level.
check() {
	local build words
	for build in "${BUILDS[@]}"; do
		read -ra words <<<"$build"
		check_build "$1" "${words[@]}" "${@:2}"
	done
}

# counts NAME: prints "name reads writes" for each object, sorted, on one line.
counts() {
	jq -r '[.objects[] | "\(.name) \(.reads) \(.writes)"] | sort | join(", ")' "$1.json"
}
