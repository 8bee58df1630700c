# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# shellcheck disable=SC2034 # the test files use it
LEVELS=(-O0 -O2)

# compile SOURCE FLAG...: makes ./program.
compile() {
	local cached
	cached=$BATS_FILE_TMPDIR/$(tr -c '[:alnum:]' _ <<<"$*")
	echo "gfortran $*"
	[[ -e $cached ]] || gfortran -g -w "${@:2}" -o "$cached" "$TRACEES/$1"
	cp --remove-destination "$cached" program
}

# object NAME "TYPE ELEMENT_SIZE LENGTH ROW_LENGTH"
object() {
	same "$1 $(jq -r --arg name "$1" '.objects[] | select(.name == $name) |
		"\(.type) \(.element_size) \(.length) \(.row_length)"' report.json)" "$1 $2"
}

names() {
	same "$(jq -r '[.objects[].name] | sort | join(" ")' report.json)" "$1"
}
