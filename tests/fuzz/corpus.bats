#!/usr/bin/env bats
# The fuzzers' seeds, and each input that once failed, in the ordinary build.
# shellcheck disable=SC2154 # `run` sets stderr
# shellcheck source=../system/cli/helpers.bash
source "$BATS_TEST_DIRNAME/../system/cli/helpers.bash"
# shellcheck source=seeds.bash
source "$BATS_TEST_DIRNAME/seeds.bash"

@test "every target gets through its corpus, and accepts some of it" {
	local replay=${PHTRACE%/*}/tests/fuzz/replay target files
	mapfile -t targets < <("$replay")
	contains "${targets[*]}" trace
	for target in "${targets[@]}"; do
		mapfile -t files < <(seeds "$target" "$PWD")
		limited "$replay" "$target" "${files[@]}" >/dev/null 2>log || fail "$target: $(tail log)"
		same "$target $(grep -acE '^(accepted|refused) ' log)" "$target ${#files[@]}"
		grep -aq '^accepted ' log || fail "$target accepted nothing"
	done
}
