#!/usr/bin/env bats
# Each answer is compared with a trace of the nest really rewritten, and with what that computes.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

NESTS=$BATS_TEST_DIRNAME/tracees/nests.c

# save NAME "COMPILER FLAG..." OPTION...
save() {
	local command
	read -ra command <<<"$2"
	"${command[@]}" -g -o "$1" "$NESTS"
	phtrace -loops -o "$1.pht" "${@:3}" -- "./$1" >"$1.out" 2>"$1.err"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	save plain "gcc -O0"
	save tidy "gcc -O1"
	save fast "gcc -O2"
	save other "clang -O0"
	save short "gcc -O1" -sample 200
}

line_of() {
	grep -n "// $1\$" "$NESTS" | cut -d: -f1
}

# ask BUILD LABEL STEP...: leaves report.json.
ask() {
	echo "$*"
	phtrace whatif "$BATS_FILE_TMPDIR/$1.pht" -loop "nests.c:$(line_of "$2")" "${@:3}" -json report.json >answer
}

result_of() {
	grep "^$1 " "$BATS_FILE_TMPDIR/plain.out" | cut -d' ' -f2
}

# Its loops with their verdicts, its cuts and the number of its planes.
shape() {
	jq -c ".whatif.$1 | .loops |= map([.depth, .verdict])" report.json
}

# is_like LABEL REWRITTEN STEP...: the steps are legal, and give what a trace of the rewritten nest shows.
is_like() {
	local build predicted
	same "$(result_of "$1")" "$(result_of "$2")"
	for build in plain tidy other; do
		ask "$build" "$1" "${@:3}"
		report_has '.whatif | .legality == "legal" and .recorded.whole'
		predicted=$(shape after)
		ask "$build" "$2"
		same "$predicted" "$(shape before)"
	done
	ask fast "$1" "${@:3}"
	report_has '.whatif.legality == "legal"'
}

# breaks LABEL REWRITTEN KIND OBJECT STEP...: the steps are illegal, and the rewritten nest computes otherwise.
breaks() {
	local build
	[[ $(result_of "$1") != "$(result_of "$2")" ]]
	for build in plain tidy fast other; do
		ask "$build" "$1" "${@:5}"
		report_has ".whatif | .legality == \"illegal\" and .dependence.kind == \"$3\" and .dependence.object == \"$4\""
	done
}

verdicts_are() {
	same "$(jq -r '[.whatif.after.loops[].verdict] | join(" ")' report.json)" "$1"
}

# The verdicts that the report gives the loops of a function.
reported_for() {
	phtrace report "$BATS_FILE_TMPDIR/$1.pht" -json - |
		jq -r --arg name "$2" '[.loops[] | select(.function == $name) | .verdict] | join(" ")'
}

@test "an interchange moves the parallel loop out" {
	is_like columns columns_rewritten interchange
	verdicts_are "parallel dependent"
	report_has '.whatif | .before.bytes_between_processors == 3 * 24 * 4 and .after.bytes_between_processors == 0'
}

@test "an illegal interchange names its dependence, and a reversal mends it" {
	breaks diagonal diagonal_rewritten flow a interchange
	contains "$(tr -s ' \n' ' ' <answer)" "(i=2 j=0) would read a[1][1] before line $(($(line_of diagonal) + 2)) (i=1 j=1) writes it"
	is_like diagonal diagonal_reversed interchange, reverse j
	report_has '[.whatif.steps[].legality] == ["illegal", "legal"]'
}

@test "a triangular nest is interchanged by its counters" {
	is_like triangle triangle_rewritten interchange
}

@test "an imperfect nest is distributed first" {
	same "$(result_of imperfect)" "$(result_of imperfect_rewritten)"
	ask tidy imperfect interchange
	report_has '.whatif | .legality == "legal" and (.conditions[0] | startswith("first give"))'
	verdicts_are "$(reported_for tidy imperfect_rewritten)"
}

@test "reversal" {
	is_like copy copy_rewritten reverse
	breaks shift shift_rewritten anti x reverse
}

@test "tiling" {
	is_like transpose transpose_rewritten tile 8
	report_has '.whatif | .after.jumps * 4 < .before.jumps'
	breaks diagonal diagonal_tiled flow a tile 8x8
}

@test "unrolling and rerolling" {
	is_like pairs pairs_rewritten unroll 2
	verdicts_are parallel
	is_like pairs_rewritten pairs reroll 2
	verdicts_are dependent
	run -125 ask tidy pairs reroll 3
	contains "$output" "the body is not 3 copies of one"
	run -125 ask tidy pairs_rewritten reroll 2 -patch
	contains "$output" "a rerolled body has to be written by hand"
}

@test "fusion" {
	same "$(result_of stages)" "$(result_of stages_rewritten)"
	ask plain stages fuse
	report_has '.whatif | .legality == "legal" and .before.peak_live_bytes == 576 * 4'
	predicted=$(shape after)
	ask plain stages_rewritten
	same "$predicted" "$(shape before)"
}

@test "an illegal fusion, through memory, by the counters' values, or through a register" {
	breaks ahead ahead_rewritten flow x fuse
	breaks normalise normalise_rewritten flow sum fuse
	ask tidy offset fuse
	report_has '.whatif.legality == "illegal"'
}

@test "distribution" {
	same "$(result_of mixed)" "$(result_of mixed_rewritten)"
	ask plain mixed distribute
	report_has '.whatif.legality == "legal"'
	verdicts_are "parallel dependent"
	predicted=$(shape after)
	ask plain mixed_rewritten fuse
	same "$predicted" "$(shape before)"
	breaks cycle cycle_rewritten flow z distribute
	breaks cycle cycle_rewritten flow z distribute at $(($(line_of cycle) + 2))
}

@test "a search finds the order that walks the rows, also where the sum is in a register" {
	for build in plain fast; do
		ask "$build" product -size n=1000 search
		report_has '.whatif | .steps[0].step == "order i k j" and (.candidates | length) == 6'
		verdicts_are "$(reported_for plain product_rewritten)"
	done
	same "$(result_of product)" "$(result_of product_rewritten)"
	ask tidy diagonal search
	report_has '[.whatif.candidates[] | [.step, .legality]] == [["order i j", "legal"], ["order j i", "illegal"]]'
}

@test "registers, output and early exits forbid reordering" {
	breaks hash hash_rewritten flow state interchange
	breaks window window_rewritten anti a interchange
	breaks last last_rewritten output value reverse
	ask tidy print reverse
	report_has '.whatif | .legality == "illegal" and (.reason | contains("input or output"))'
	ask tidy find reverse
	report_has '.whatif | .legality == "illegal" and (.reason | contains("a test of data"))'
}

@test "an array of the loop's body is each iteration's own" {
	ask tidy local reverse
	report_has '.whatif.legality == "legal"'
	ask tidy local fuse j
	report_has '.whatif.dependence.object == "row"'
}

@test "a cut sample says what it has, and only the whole run makes it legal" {
	ask tidy late interchange
	report_has '.whatif.legality == "illegal"'
	save_cut() {
		phtrace -loops -sample 200 -function "$1" -o "$BATS_FILE_TMPDIR/$1.pht" -- "$BATS_FILE_TMPDIR/tidy" >/dev/null 2>&1
	}
	save_cut late
	ask late late interchange
	report_has '.whatif | .legality == "legal-as-recorded" and .recorded.iterations < .recorded.run_iterations'
	contains "$(cat answer)" "of 23 iterations"
	save_cut transpose
	ask transpose transpose interchange
	report_has '.whatif | .legality == "legal" and (.recorded.whole | not)'
	run -125 ask short late interchange
	contains "$output" "a larger -sample"
}

@test "a thread that only waits does not keep the workers' loops out of the samples" {
	gcc -O1 -g -pthread -o workers "$BATS_TEST_DIRNAME/tracees/workers.c"
	trace 0 -loops -o run.pht -- ./workers
	phtrace whatif run.pht -loop workers.c:14 interchange -json - >report.json
	report_has '.whatif | .legality == "legal" and .recorded.entries == 1 and .recorded.run_entries == 3'
}

@test "mistakes are refused with advice" {
	trace=$BATS_FILE_TMPDIR/tidy.pht
	run -125 phtrace whatif "$trace" -loop nests.c:1 reverse
	contains "$output" "the costliest loops are: "
	run -125 ask tidy columns twist
	contains "$output" "interchange, order, reverse"
	run -125 ask tidy columns tile 0
	contains "$output" "tile [LOOP] SIZE"
	run -125 ask tidy columns interchange i q
	contains "$output" "the recorded loops are: i (line"
	run -125 ask tidy copy interchange
	contains "$output" "no recorded loop inside it"
	run -125 ask tidy copy fuse
	contains "$output" "no recorded loop follows"
	phtrace -o bare.pht -- "$BATS_FILE_TMPDIR/tidy" >/dev/null 2>&1
	run -125 phtrace whatif bare.pht -loop nests.c:1 reverse
	contains "$output" "phtrace -loops -o FILE"
}

@test "elements that a stencil passes on in registers are recorded where the source reads them" {
	cat >stencil.c <<-'END'
		double a[12][12];
		int main(int argc, char **argv)
		{
			a[3][3] = argc;
			for (int i = 1; i < 10 + argc; i++)
				for (int j = 1; j < 11; j++)
					a[i][j] = (a[i - 1][j] + a[i][j - 1] + a[i][j] + a[i][j + 1] + a[i + 1][j]) / 5;
			return a[4][4] > 1;
		}
	END
	local level sample
	for level in 0 1 2; do
		gcc -g "-O$level" stencil.c -o stencil
		for sample in 1000 150; do # the second cuts each build at the same iteration
			phtrace -loops -sample "$sample" -o run.pht -- ./stencil 2>report.txt
			phtrace whatif run.pht -loop stencil.c:5 interchange -json - | jq '.whatif | del(.notes)' >"$level-$sample.json"
			diff "0-$sample.json" "$level-$sample.json"
		done
	done
	same "$(jq .recorded.whole 2-1000.json 2-150.json | xargs)" "true false"
}
