#!/usr/bin/env bats
# The pictures, and the care that output files get.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

many() {
	jq -n '{nodes: 200, fragments: [range(5000) | {id: ., seconds: (1 + . % 7), node: (. % 50)}]}' >graph.json
}

@test "the terminal's picture is Unicode or ASCII, as the locale needs" {
	diamond
	LC_ALL=C balance graph.json
	contains "$output" "0 |#####################################|######################: ###*         |"
	contains "$output" "1 |                                     |     =##########+                    |"
	LC_ALL=C run -1 grep '[^ -~]' <<<"$output"
	LC_ALL=C.UTF-8 balance graph.json
	contains "$output" "│     ▄██████████▅ "
}

@test "many nodes share rows, unless -all is given" {
	many
	LC_ALL=C balance graph.json
	contains "$output" "195-199 |"
	same "$(grep -c '|$' <<<"$output")" 16
	(($(wc -L <<<"$output") <= 80))
	LC_ALL=C balance graph.json -all
	same "$(grep -c '|$' <<<"$output")" 200
}

@test "a much shorter run is zoomed, and says so" {
	jq -n '{fragments: [range(8) | {id: ., seconds: 1}]}' >graph.json
	LC_ALL=C balance graph.json -nodes 8 -html page.html
	contains "$output" "After, zoomed 8x"
	contains "$output" "7 |                                     |#####################################|"
	contains "$(cat page.html)" "After, zoomed 8x: 1.00 s"
}

@test "the page is well-formed, escapes names and loads nothing" {
	diamond
	edited '.fragments[3] += {id: "</title><script>&\"\u0001\uffff", name: "<img src=x>", "<b>": 1}'
	balance edited.json -html page.html
	same "$(xmllint --xpath 'count(//*[local-name() = "rect"]/*[local-name() = "title"])' page.html)" 8
	contains "$(xmllint --xpath 'string(/)' page.html)" '</title><script>&"?'
	same "$(xmllint --xpath 'count(//script | //img | //b | //@src | //@href)' page.html)" 0
	many
	balance graph.json -html page.html
	xmllint --noout page.html
	contains "$(cat page.html)" "The darker, the busier."
}

@test "the Chrome trace has both schedules, in microseconds" {
	diamond
	phtrace balance graph.json -chrome - >report.json
	report_has '[.traceEvents[] | select(.name == "c") | [.ph, .pid, .tid, .ts, .dur, .cat]] ==
		[["X", 1, 0, 6e6, 3e6, "stayed"], ["X", 2, 1, 1.5e6, 3e6, "moved"]]'
	report_has '[.traceEvents[] | select(.name == "thread_name" and .pid == 2) | .args.name] == ["node 0", "node 1"]'
}

@test "no output overwrites the input or another output" {
	diamond
	cp graph.json copy
	ln -s graph.json link
	for option in -o -json -html -chrome; do
		refused "would overwrite graph.json" graph.json "$option" link
	done
	# shellcheck disable=SC2094 # that is what must be refused
	refused "would overwrite" - -o graph.json <graph.json
	cmp graph.json copy
	refused "would overwrite new" graph.json -o new -html ./new
	[[ ! -e new ]]
	refused "cannot share standard output" graph.json -json - -o -
}

with_small_files() {
	ulimit -f 1
	phtrace "$@"
}

@test "a run that fails leaves earlier outputs as they were" {
	diamond
	mkdir out
	echo earlier | tee out/plan >out/page.html
	refused "cannot write none/x" graph.json -force -o out/plan -html none/x
	refused "cannot write /dev/full" graph.json -force -o out/plan -json out/new -chrome /dev/full
	run -125 with_small_files balance graph.json -force -html out/page.html
	contains "$output" "cannot write out/page.html"
	same "$(ls -A out && cat out/*)" $'page.html\nplan\nearlier\nearlier'
}

@test "an output keeps its link and its mode" {
	diamond
	install -m 640 /dev/null plan
	ln -s plan link
	balance graph.json -o link
	same "$(stat -c %a plan) $(readlink link) $(jq .plan.makespan plan)" "640 plan 7.5"
}
