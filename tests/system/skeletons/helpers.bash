# shellcheck source=../loops/helpers.bash
source "$BATS_TEST_DIRNAME/../loops/helpers.bash"

export XDG_CACHE_HOME=$BATS_FILE_TMPDIR/cache

# Leaves report.json, of a program with no loops.
trace_nothing() {
	[[ -e nothing ]] || gcc -g -x c -o nothing - <<<'int a[2]; int main(void) { return a[1]; }'
	phtrace -loops -json report.json -- ./nothing 2>/dev/null
}

# Puts a known machine into the cache, so that no prediction depends on this one.
use_known_machine() {
	local file
	[[ -d $XDG_CACHE_HOME ]] || trace_nothing
	for file in "$XDG_CACHE_HOME"/phtrace/machine-*; do
		printf '%s\n' "cores 2" "busy 0" "cycle_seconds 3e-10" "thread_start_seconds 5e-5" "fork_seconds 1e-6" \
			"deal_seconds 5e-8" "first_touch_seconds_per_byte 1e-11" "cache_bytes 1e6" \
			"core_bytes_per_second 4e9" "bytes_per_second 4.4e9" \
			"shared_update_seconds_per_byte 2e-9" >"$file"
	done
}

# line_of FILE TEXT
line_of() {
	grep -nF -m1 -- "$2" "$1" | cut -d: -f1
}
