# A small project with a build folder, as users have them.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# make_project FOLDER: copies the sources there.
make_project() {
	mkdir -p "$1/build"
	cp -r "$TRACEES/src" "$TRACEES/include" "$1"
}

# compile_in FOLDER COMPILER ARG...: runs it in the build folder, and makes ./program.
compile_in() {
	echo "${*:2}"
	env -C "$1/build" "$2" -g -I../include -o "$PWD/program" "${@:3}"
}

# The findings that rest on the source, without the files' folders.
loop_facts() {
	jq -c '.loops | map([(.file | sub(".*/"; "")), .line, .iterations, .verdict, .pragma, .why_no_pragma]) | sort[]' report.json
}

# note_loops [OPTION...]: of a plain build.
note_loops() {
	trace 0 -loops "$@" -- ./program
	report_has 'any(.loops[]; .pragma)'
	loop_facts >plain
}

has_plain_loops() {
	trace 0 -loops "$@" -- ./program
	loop_facts | diff plain -
}
