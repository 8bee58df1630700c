# What the OpenCL tests share.
# shellcheck disable=SC2034 # the test files use these variables
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

SHIM=$(dirname "$PHTRACE")/libphtrace-opencl.so
export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache POCL_CACHE_DIR=$BATS_FILE_TMPDIR/pocl

# build_host NAME [FLAG...]: makes ./NAME from tracees/NAME.c.
build_host() {
	local cached=$BATS_FILE_TMPDIR/$1
	[[ -e $cached ]] || gcc -g -O1 -pthread -o "$cached" "$TRACEES/$1.c" -Wl,--as-needed -lOpenCL
	cp "$cached" "$1"
}

# launch_has INDEX FILTER: `arg("x")` is that argument of the launch.
launch_has() {
	local definition="def arg(\$name): .arguments[] | select(.name == \$name);"
	jq -e "$definition .launches[$1] | $2" report.json >/dev/null ||
		fail "not true: $2; launch: $(jq -c ".launches[$1] | del(.arguments[]? | .group, .item)" report.json)"
}

# kernel STATUS ARG...: leaves report.json, and the text in $output with its lines joined.
kernel() {
	echo "phtrace kernel ${*:2}"
	rm -f report.json
	run --separate-stderr "-$1" phtrace kernel -json report.json "${@:2}"
	output=$(tr -s ' \n' '  ' <<<"$output")
}
