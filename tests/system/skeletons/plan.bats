#!/usr/bin/env bats
# The rewrites, the farm model and the plan, on a machine with known costs.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PROGRAMS=$BATS_TEST_DIRNAME/programs

# plan SOURCE "COMPILER FLAG..." [OPTION...]: sets `text` to the report, on one line.
plan() {
	use_known_machine
	compile "$1" "$2"
	survey "${@:3}"
	text=$(tr -s ' \n' ' ' <report.txt)
}

# loop_has SOURCE TEXT CONDITION: of the loop on the first line with that text.
loop_has() {
	local loop
	loop=$(jq -c ".loops[] | select(.line == $(line_of "$1" "$2"))" report.json)
	jq -e "$3" <<<"${loop:-null}" >/dev/null || fail "not true: $3; loop: $loop"
}

# rewritten TRACEE BUILD
rewritten() {
	plan "$TRACEES/$1" "$2" -cores 4 -all
	same "$(jq -r --rawfile source "$TRACEES/$1" -f "$BATS_TEST_DIRNAME/rewrites.jq" report.json)" ""
}

@test "each rewrite has its gain, and its near misses have none" {
	rewritten rewrites.c "clang -O0"
	rewritten rewrites.c "gcc -O2"
	report_has '[.plan.pipelines[].rewrites[]] | all(.gain > 1 and (.rule == 6) == (.warning != null))'
	# The second test keeps a fifth, so the costly one would run that much less.
	report_has '[.plan.pipelines[].rewrites[] | select(.rule == 6).gain] | length == 1 and .[0] > 3.5 and .[0] < 5.5'
	contains "$text" "on those two This can change the meaning"
}

@test "rewrites join containers, algorithms and functions" {
	rewritten rewrites.cpp "gcc -O2"
}

@test "SkelML's four stages go to two farms by rules 5 and 3" {
	local build
	for build in "${BUILDS[@]}"; do
		plan "$TRACEES/triangles.c" "$build" -o run.pht
		report_has '.plan.pipelines | length == 1 and (.[0] | (.rewrites | map(.rule)) == [5, 3] and
			(.written.stages | map(.skeleton)) == ["map", "filter", "filter", "map"] and
			(.rewritten.stages | map([.skeleton, .workers])) == [["filtermap", 1], ["map", 7]] and
			(.rewritten.speedup / .written.speedup - .rewrites[0].gain * .rewrites[1].gain | fabs) < 1e-9)'
	done
	run -0 env LC_ALL=C "$PHTRACE" report run.pht -cores 5
	contains "$output" "| lines 33, 35, 38 |-scalene->| line 41"
	contains "$output" "| oooo 4 cores"
}

@test "a ray tracer's rays and Mandelbrot's pixels come first" {
	local build
	for build in "gcc -O2" "clang -O2"; do
		plan "$PROGRAMS/rays.c" "$build -DSIZE=130"
		report_has ".plan.steps[0] | .line == $(line_of "$PROGRAMS/rays.c" 'int ray = 0') and .skeleton == \"map\""
		plan "$PROGRAMS/mandelbrot.c" "$build -DSIZE=150"
		report_has ".plan.steps | length == 1 and .[0].line == $(line_of "$PROGRAMS/mandelbrot.c" 'int row = 0')"
		loop_has "$PROGRAMS/mandelbrot.c" 'int row = 0' '.pragma | contains("dynamic")'
	done
	report_has '.plan | (.speedup | keys | map(tonumber) | sort) == [2, 4, 8, 16, 32, 64] and .modelled_cores == [4, 8, 16, 32, 64]'
	contains "$text" "cores 2 4* 8* 16* 32* 64*"
	contains "$text" "* A model's figures: only 2 cores were measured"
}

@test "it says what holds a loop back" {
	local file=$TRACEES/limits.c
	plan "$file" "gcc -O2" -all
	loop_has "$file" '// short' '.limit == "size" and .speedup["2"] < 1 and (.pays | not)'
	loop_has "$file" '// streams' '.limit == "memory" and .speedup["64"] < 1.2 and (.pays | not)'
	loop_has "$file" '// on new pages' '.limit == "new-pages" and (.pays | not)'
	report_has '.plan.pipelines[] | select(.written.stages[0].output == "thirds").rewritten.speedup < 1'
	loop_has "$file" '// in the cache' '.limit == null and .memory_bytes == 0 and .pays'
	loop_has "$file" '// few' '.limit == "iterations" and .speedup["2"] > 1.3 and .speedup["2"] <= 1.5'
	contains "$text" "too small for threads"
	contains "$text" "bound by memory"
}

@test "a loop that OpenMP runs already is no step" {
	local build
	export OMP_NUM_THREADS=2 OMP_WAIT_POLICY=passive
	for build in gcc clang; do
		plan "$TRACEES/threaded.c" "$build -O2 -fopenmp"
		report_has '.plan.steps == []'
		contains "$text" "on OpenMP's threads already"
		contains "$text" "The program has threads of its own"
	done
	plan "$TRACEES/threaded.c" "gcc -O2"
	report_has '.plan.steps | length == 1 and (.[0].action | startswith("compile with -fopenmp"))'
}

@test "the machine is calibrated once, and again if its file is damaged" {
	export XDG_CACHE_HOME=$PWD/cache
	trace_nothing
	mv report.json first.json
	trace_nothing
	same "$(jq -c .plan.machine report.json)" "$(jq -c .plan.machine first.json)"
	sed -i 's/^fork_seconds .*/fork_seconds nan/' cache/phtrace/machine-*
	trace_nothing
	report_has '.plan.machine | .calibration != "none" and .fork_seconds > 0'
	run -1 grep nan cache/phtrace/machine-*
}

@test "a calibration changes the predictions, and never the patch" {
	cp "$PROGRAMS/mandelbrot.c" .
	plan mandelbrot.c "gcc -O2 -DSIZE=150" -o quiet.pht
	mv report.json quiet.json
	sed -i -E 's/^(deal|fork|thread_start)_seconds .*/\1_seconds 5e-4/' "$BATS_FILE_TMPDIR"/cache/phtrace/machine-*
	survey -o disturbed.pht
	report_has ".plan.speedup[\"2\"] < $(jq '.plan.speedup["2"]' quiet.json)"
	phtrace patch quiet.pht >quiet.diff
	grep -q 'omp parallel' quiet.diff
	phtrace patch disturbed.pht | diff - quiet.diff
}
