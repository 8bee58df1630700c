#!/usr/bin/env bats
# phtrace -opencl, and the shim by hand, with real hosts on PoCL.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

PLAIN='.kernel == "copy" and arg("out").written == [[12, 76]] and arg("out").size == 4096'

scene() {
	build_host scenes
	trace 0 -opencl "${@:2}" -- ./scenes "$1"
}

@test "a launch is reported with its build options and arguments, and saved" {
	scene plain -o run-%p.pht -devices 2
	same "$output" "0 7"
	contains "$stderr" "#1 copy: global 16, local 4"
	launch_has 0 "$PLAIN and .split.sent == 64"
	report_has '.complete and .engine == "" and .end.code == 0'
	phtrace report "run-$(jq .pid report.json).pht" -devices 2 -json - | cmp - report.json
}

@test "the host keeps its error codes, input, descriptors and exit status" {
	build_host scenes
	run -3 ./scenes errors
	local native=$output
	trace 3 -opencl -- ./scenes errors
	same "$output" "$native"
	contains "$stderr" "No OpenCL launch was seen."
	local script='cat; ls /proc/$$/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status'
	same "$(phtrace -opencl -- sh -c "$script" <<<input 2>/dev/null)" "$(limited sh -c "$script" <<<input)"
}

@test "a killed host's launches are reported, and the log is removed" {
	build_host scenes
	mkdir scratch
	TMPDIR=$PWD/scratch trace 137 -opencl -- ./scenes killed
	launch_has 0 "$PLAIN"
	same "$(ls scratch)" ""
}

@test "told to stop, phtrace reports what it has, and the host goes on" {
	build_host scenes
	mkfifo gate
	"$PHTRACE" -opencl -json report.json -- sh -c './scenes plain; touch launched; cat gate; touch survived' >out 2>err 3>&- &
	local front=$!
	started+=("$front")
	await test -e launched
	kill -TERM "$front"
	reap "$front"
	same "$status" 143
	launch_has 0 "$PLAIN"
	limited sh -c ': >gate'
	await test -e survived
}

@test "what cannot be done is refused" {
	trace 127 -opencl -- ./none
	trace 125 -opencl -p $$
	contains "$stderr" "cannot attach"
	trace 125 -opencl -o none/%p.pht -- touch ran
	[[ ! -e ran ]]
}

@test "tasks, clones, kernels made together, and command buffers" {
	scene tasks
	launch_has 0 '.kernel == "one" and .global == [1] and arg("out").written == [[12, 16]]'
	scene recorded
	launch_has 0 'arg("out").written == [[12, 16]]'
}

@test "one buffer twice, sub-buffers, the host's memory and shared memory" {
	scene aliases
	report_has '[.launches[].groups_independent] == [false, true, false, false, false]'
	launch_has 2 '.conflicts[0] | .first.argument == "out" and .second.argument == "in"'
	launch_has 4 'arg("out").size == 4092'
}

@test "equal launches are one, and disjoint ones could run at once" {
	scene sequence
	report_has '[.launches[].times] == [50, 50, 50] and .concurrent_launches == [{launches: [0, 1], times: 50}]'
}

@test "launches with a copy between them could not run at once" {
	scene copied
	report_has '.concurrent_launches == [{launches: [0, 1], times: 1}]'
}

@test "threads lose no launch" {
	scene threads
	report_has '[.launches[] | [.times, .arguments[1].written]] == [range(4) | [50, [[0, 64]]]]'
}

@test "compiled and linked programs, with headers" {
	scene linked
	launch_has 0 'arg("out").written == [[24, 88]]'
}

@test "a cached binary is traced to its source, or else said to be unknown" {
	scene cached
	scene cached
	launch_has 0 "$PLAIN"
	XDG_CACHE_HOME=$PWD/empty scene cached
	launch_has 0 '.groups_independent == null and (.problem | test("clear that cache")) and
		(.arguments[1] | .written == [[0, 4096]] and (.exact | not))'
}

@test "the analyser takes the #if branches that the device does" {
	scene macros
	contains "$stderr" "W: $output"
}

@test "by hand, as a layer or preloaded or both, it reports when the host exits" {
	build_host scenes
	local variables
	for variables in "OPENCL_LAYERS=$SHIM" "LD_PRELOAD=$SHIM" "OPENCL_LAYERS=$SHIM"$'\n'"LD_PRELOAD=$SHIM"; do
		readarray -t variables <<<"$variables"
		run --separate-stderr -0 limited env "${variables[@]}" ./scenes plain
		same "$output" "0 7"
		contains "$stderr" $'#1 copy: global 16, local 4\n'
		contains "$stderr" "W: elements 3-18"
	done
}

@test "by hand with a log, which may be cut" {
	build_host scenes
	PHTRACE_OPENCL_LOG=launches LD_PRELOAD=$SHIM ./scenes sequence
	kernel 0 -log launches
	report_has '.complete and ([.launches[].times] | add == 150)'
	truncate -s -1 launches
	kernel 0 -log launches
	report_has '(.complete | not) and ([.launches[].times] | add == 149)'
}

@test "a host that uses dlopen, started by a script" {
	build_host late
	trace 0 -opencl -- sh -c './late && ./late'
	report_has '[.launches[] | [.local, .groups_independent, .arguments[0].written]] == [range(2) | [null, true, [[0, 32]]]]'
}

@test "PyOpenCL, from source and then from its cache" {
	local origin
	for origin in source binary; do
		trace 0 -opencl -- /usr/bin/python3 "$TRACEES/double.py"
		same "$output" "38 $origin"
		launch_has 0 'arg("v") | .exact and .written == [[0, 80]]'
	done
}

@test "with -var the host is traced too" {
	scene plain -var results
	launch_has 0 "$PLAIN"
	report_has '.objects[0] | .name == "results" and .reads == 2'
}
