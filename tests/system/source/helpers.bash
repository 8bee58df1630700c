# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

read_source() {
	limited "${PHTRACE%/*}/phtrace-source" "$@"
}

# facts FILE LINE [OPTION...]: what is said of the outermost loop on that line.
facts() {
	read_source "${@:3}" "$1" "$1:$2:0" | sed -E 's/^[^ ]*:[0-9]+:0: ?//'
}

# The facts of a loop follow //= on its line, in any order. Of a reason, the start is enough.
check_case() {
	local file=$BATS_TEST_DIRNAME/cases/$1 places
	mapfile -t places < <(grep -n '//=' "$file" | sed "s|:.*|:0|; s|^|$file:|")
	read_source "$file" "${places[@]}" >said
	same "$(wc -l <said)" "${#places[@]}"
	sed -E 's/^.*:([0-9]+):0:/\1/' said | awk '
		function reason(text) { return match(text, /(obstacle|unread): .*/) ? substr(text, RSTART) : "" }
		function lacks(text, others,   words, at) {
			sub(/(obstacle|unread): .*/, "", text)
			for (at = split(text, words, " "); at; at--)
				if (!index(others " ", " " words[at] " "))
					return 1
			return 0
		}
		NR == FNR { sub(/.*\/\/=/, ""); wanted[NR] = $0; next }
		{ line = $1; $1 = ""; want = wanted[line] }
		lacks(want, $0) || lacks($0, want) || (reason(want) == "" ? reason($0) != "" : index(reason($0), reason(want)) != 1) {
			print "line " line ": wanted" want ", got" $0
			failed = 1
		}
		END { exit failed }' "$file" -
}
