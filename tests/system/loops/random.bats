#!/usr/bin/env bats
# Random nests whose dependences are known by construction. Set SEEDS for more.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# never_wrongly_safe "COMPILER FLAG...": and most of the safe loops are found.
never_wrongly_safe() {
	local seed
	gcc -O1 "$BATS_TEST_DIRNAME/generate.c" -o generate
	for seed in ${SEEDS:-7 10}; do
		./generate "$seed" 40 >nests.c
		compile nests.c "$1"
		survey
		meets nests.c
		jq -e --argjson lines "[$(grep -n 'expect safe' nests.c | cut -d: -f1 | paste -sd,)]" '
			[.loops[] | select(.line | IN($lines[])) | select(.verdict | IN("parallel", "reduction"))]
			| length >= 0.7 * ($lines | length)' report.json
	done
}

@test "gcc -O0" { never_wrongly_safe "gcc -O0"; }
@test "gcc -O2" { never_wrongly_safe "gcc -O2"; }
@test "gcc -O3 -march=native" { never_wrongly_safe "gcc -O3 -march=native"; }
@test "clang -O0" { never_wrongly_safe "clang -O0"; }
@test "clang -O2" { never_wrongly_safe "clang -O2"; }
@test "clang -O3 -march=native" { never_wrongly_safe "clang -O3 -march=native"; }
