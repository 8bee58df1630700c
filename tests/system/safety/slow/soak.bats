#!/usr/bin/env bats
# One process is attached to and detached from again and again. `make soak` runs this.
# shellcheck source=../helpers.bash
source "$BATS_TEST_DIRNAME/../helpers.bash"

export BATS_TEST_TIMEOUT=7200
VISITS=${SOAK_VISITS:-1000}

# visit_briefly MODE ENDING: ends by -duration, or by that signal to the front at a random moment.
visit_briefly() {
	choose_mode "$1"
	if [[ $2 == duration ]]; then
		phtrace "${options[@]}" -duration "0.00$((RANDOM % 9 + 1))" -p "$target" >/dev/null
	else
		attach "${options[@]}"
		sleep "0.00$((RANDOM % 10))"
		kill "-$2" "${front:?}"
		reap "$front"
		[[ $2 != INT ]] || same "$status" 0
		await is_untraced "$target"
	fi
	is_left_alone
}

@test "$VISITS visits leave a busy program as it was" {
	local endings=(duration duration INT KILL SEGV)
	TRACEES=$BATS_TEST_DIRNAME/../../cli/tracees build workers
	start ./workers
	before=$(snapshot "$target")
	for ((visit = 0; visit < VISITS; visit++)); do
		ELEMENT='cells[1][5]' visit_briefly "${MODES[visit % 4]}" "${endings[visit % 5]}"
		diff <(echo "$before") <(snapshot "$target")
		still_works
	done
	finish
}

@test "$VISITS visits are spread over the awkward programs" {
	local endings=(duration INT KILL) programs=(jumps exceptions cancel queued crowd forks red_zone descriptors tight vdso)
	for program in "${programs[@]}"; do
		build "$program" "$([[ $program == exceptions ]] && echo g++ || echo gcc) -O2"
		start "./$program" 0 5000
		for ((visit = 0; visit < VISITS / ${#programs[@]}; visit++)); do
			visit_briefly "${MODES[visit % 4]}" "${endings[visit % 3]}"
			still_works
		done
		finish
	done
}

@test "a guardian is killed $((VISITS / 10)) times, each time in mid-round" {
	local programs=(tight queued jumps spinner)
	for ((kills = 0; kills < VISITS / 10; kills += 5)); do
		program=${programs[kills / 5 % 4]}
		build "$program"
		start "./$program" 0 5000
		for mode in translate loops translate loops translate; do
			choose_mode "$mode"
			attach "${options[@]}"
			still_works
			still_works # after a whole round, nothing more is injected
			sleep "0.00$((RANDOM % 10))"
			kill_guardian
			still_works
		done
		finish
	done
}

@test "$((10 * VISITS)) visits to a program that forks, starts threads and loads libraries, ended in every way" {
	build churn
	TRACEES=$BATS_TEST_DIRNAME/programs build visitor
	./visitor "$PHTRACE" $((10 * VISITS)) ./churn 2>log || fail "$(tail log)"
}
