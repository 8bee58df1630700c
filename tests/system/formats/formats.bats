#!/usr/bin/env bats
# The files of each format version go on opening, and say all that they said when they were saved.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"
# shellcheck source=readings.bash
source "$BATS_TEST_DIRNAME/readings.bash"

@test "every recorded value comes back" {
	local version name
	for version in "$BATS_TEST_DIRNAME"/v*; do
		for name in "${READINGS[@]}"; do
			(cd "$version" && reading "$name") >reading.json
			[[ -s reading.json ]] || fail "nothing from $name"
			same "$name $(jq -r --slurpfile expected "$version/expected/$name.json" \
				-f "$BATS_TEST_DIRNAME/differences.jq" reading.json)" "$name "
		done
	done
}

@test "the loops' source facts still give their patch" {
	for version in "$BATS_TEST_DIRNAME"/v*; do
		cp "$version"/{rows.c,loops.pht} .
		phtrace patch loops.pht -all | patch -p1
		contains "$(grep -A1 'omp parallel for' rows.c)" $'\n\tfor (int row = 0; row < SIDE; row++)'
	done
}

# play compares the program only once it has decoded and checked the whole recording.
@test "a plan still holds a playable recording" {
	gcc -g -O1 -o other "$BATS_TEST_DIRNAME/programs/rows.c"
	for version in "$BATS_TEST_DIRNAME"/v*; do
		run -125 phtrace play "$version/plan.pht" -- ./other
		contains "$output" "./other is not the binary that was recorded"
	done
}

@test "there are files of the version that is written now" {
	gcc -g -o rows "$BATS_TEST_DIRNAME/programs/rows.c"
	phtrace -o now.pht -- ./rows
	phtrace balance "$BATS_TEST_DIRNAME/programs/graph.json" -o now.json
	local latest
	latest=$(printf '%s\n' "$BATS_TEST_DIRNAME"/v* | sort -V | tail -n 1)
	cmp -n 12 now.pht "$latest/objects.pht"
	same "$(jq -c '[.schema, .plan.version]' now.json)" "$(jq -c '[.schema, .plan.version]' "$latest/plan.json")"
}

@test "each command refuses a newer version" {
	cp "$BATS_TEST_DIRNAME/v1/plan.pht" newer
	printf '\x63' | dd of=newer bs=1 seek=8 conv=notrunc status=none
	for command in "report newer" "export newer -format csv" "whatif newer -loop 1" "patch newer" "balance newer" \
		"play newer -- true"; do
		read -ra words <<<"$command"
		run -125 phtrace "${words[@]}"
		contains "$output" "newer is a trace of version 99"
		contains "$output" "with a newer phtrace"
	done
}
