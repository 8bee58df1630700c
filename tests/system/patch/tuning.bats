#!/usr/bin/env bats
# -check drops the edits that fail or lose, and keeps the rest.
# shellcheck source=../skeletons/helpers.bash
source "$BATS_TEST_DIRNAME/../skeletons/helpers.bash"

export OMP_WAIT_POLICY=passive
LIMIT_SECONDS=$((3 * LIMIT_SECONDS)) # a search has a dozen builds
BUILD='gcc -g -O1 -fopenmp six.c -o six -lm'

trace_project() {
	use_known_machine
	cp "$TRACEES/six.c" .
	gcc -g -O1 six.c -o six -lm
	phtrace -loops -o run.pht -- ./six 200 &>/dev/null
}

# spoil ARRAY CODE: a command that adds the code after that array's loop, if the loop has its edit.
spoil() {
	printf '%s' "sed -zi 's/omp [^\\n]*\\n[^\\n]*\\n\\s*$1\\[i] = [^;]*;/& $2/' six.c;"
}

# The program sleeps, so that no noise makes a right edit look slow.
STEADY=(sh -c './six 200 && sleep 0.03')

@test "edits that do not build, differ or crash are dropped, and the rest is saved" {
	trace_project
	run -125 --separate-stderr phtrace patch run.pht -all -o good.diff -json report.json \
		-check "$(spoil a 'oops;') $(spoil c 'c[100]++;') $(spoil f 'exit(3);') $BUILD" -- "${STEADY[@]}"
	contains "$output" "The whole diff, of 6 edits, fails."
	[[ $output =~ six.c:11:\ building\ the\ patched\ copy\ failed:\ six.c:[0-9:]+\ error:\ [^\ ]*oops ]] || fail "$output"
	contains "$output" "six.c:15: the patched program's output differs on line 1"
	contains "$output" "six.c:21: the patched program ends with exit status 3"
	jq -e '[.dropped[] | select(.failure).line] | sort == [11, 15, 21]' report.json
	jq -e '.whole.failure and .kept_loops > 0 and .kept_loops + (.dropped | length) == 6' report.json
	patch -p1 <good.diff
	same "$(grep -c 'pragma omp' six.c)" "$(jq .kept_loops report.json)"
	same "$(grep -A2 'pragma omp' six.c | grep -c '[acf]\[i]')" 0
}

@test "a slow edit is dropped with few builds, and the printed result is a patch" {
	trace_project
	run -0 --separate-stderr phtrace patch run.pht -all -json report.json \
		-check "$(spoil d 'system("sleep 0.15");') $BUILD" -- "${STEADY[@]}"
	contains "$output" "is slower than the original: 0."
	[[ $output =~ six.c:17:\ it\ is\ slower,\ 0\...x\ measured\ with\ it.*predicted ]] || fail "$output"
	jq -e '.trials <= 3 + 4 * (.dropped | length) and .whole.measured_speedup < 1' report.json
	patch -p1 <<<"$output"
	same "$(grep -c 'pragma omp' six.c)" "$(jq .kept_loops report.json)"
	same "$(grep -A2 'pragma omp' six.c | grep -c 'd\[i]')" 0
}

@test "slow edits of small loops are dropped together" {
	use_known_machine
	sed 's/^\tn \/= 2;/\tfor (int i = 0; i < 99999; i++)\n\t\ta[n] = sin(a[n]);\n&/' "$TRACEES/six.c" >six.c
	gcc -g -O1 six.c -o six -lm
	phtrace -loops -o run.pht -- ./six 9 &>/dev/null
	run -0 --separate-stderr phtrace patch run.pht -all -json report.json \
		-check "$(spoil d 'system("sleep 0.15");') $BUILD" -- "${STEADY[@]}"
	contains "$output" "six.c:17: it is one of 6 on small loops that are slower together"
	jq -e '.trials == 1' report.json
}

@test "a failure that does not repeat blames no edit, and saves nothing" {
	trace_project
	# The scratch folder is all that one build can leave for the next.
	local first_time="grep -q omp six.c && (cd '$PWD'/phtrace-check-* && mkdir once) &&"
	TMPDIR=$PWD run -125 phtrace patch run.pht -all -o good.diff -check "$first_time $(spoil a 'abort();') $BUILD" -- ./six 200
	contains "$output" "the failure did not repeat"
	[[ ! -e good.diff ]]
}

@test "with nothing left it fails, and saves nothing" {
	trace_project
	run -125 phtrace patch run.pht -loop six.c:11 -o good.diff -check "$(spoil a 'abort();') $BUILD" -- ./six 200
	contains "$output" "No edit is left after 1 trial."
	contains "$output" "phtrace: the patched program ends with signal 6"
	[[ ! -e good.diff ]]
}

@test "an input that is too small for the size tests is named as the cause" {
	trace_project
	run -125 phtrace patch run.pht -check "$BUILD" -- ./six 2
	contains "$output" "the input is too small to start a thread: each patched loop tests its size, as if(n > "
	contains "$output" "give a larger input"
	run -125 phtrace patch run.pht -check "${BUILD/-fopenmp/}" -- ./six 2
	contains "$output" "BUILD needs -fopenmp"
}

@test "-o replaces only a diff that phtrace saved" {
	trace_project
	phtrace patch run.pht -o saved.diff
	phtrace patch run.pht -all -o saved.diff
	phtrace patch run.pht -all >own.diff
	same "$(tail -n +2 saved.diff)" "$(cat own.diff)"
	run -125 phtrace patch run.pht -o own.diff
	contains "$output" "would overwrite a file of yours with a diff"
	run -125 phtrace patch run.pht -o six.c -check "$BUILD" -- ./six 200
	cmp six.c "$TRACEES/six.c"
}

@test "progress is shown on a terminal, and erased" {
	trace_project
	TERM=xterm run -0 limited script -qec "$PHTRACE patch run.pht -loop six.c:11 -check '$BUILD' -- ./six 200" /dev/null </dev/null
	contains "$output" $'\r\033[Kphtrace: trial 1, 1 of 1 edits: building the patched copy\r'
	contains "$output" $'\r\033[K1 loop patched'
}
