#!/usr/bin/env bats
# Fragment graphs, the options, and what is refused.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "the figures of a graph that was worked by hand" {
	diamond
	balance graph.json
	holds '[.nodes, .work, .lower_bound, .critical_path, .critical_fragments] == [2, 10, 7, 7, ["a", "b", "d"]]'
	holds '.before | [.makespan, .imbalance, .traffic] == [10, 1, 0]'
	holds '.after | [.makespan, .traffic] == [7.5, 2000] and (.imbalance | near(0.4))'
	holds '.corrections == [{from: 0, to: 1, fragments: 1, seconds: 3}]'
	holds '.schedule[] | select(.id == "c") | [.node, .start, .end] == [1, 1.5, 4.5]'
	contains "$output" "Makespan          10.0 s      7.50 s"
	contains "$output" "node 0 to node 1: 1 fragment, 3.00 s"
}

@test "auto keeps the original when links are slow, and a named algorithm is applied anyway" {
	diamond
	balance graph.json -bandwidth 10
	holds '.algorithm == "original" and .after == .before and .moved == 0'
	balance graph.json -latency 100 -algo lpt
	holds '.algorithm == "lpt" and .after.makespan > 100'
	contains "$output" "does not beat the original"
}

@test "-comm-cost adds the larger of the bytes sent and received to a node's work" {
	diamond
	edited '.fragments[2].node = 1'
	balance edited.json -comm-cost 0.004
	holds '.before | (.loads | map(.work)) == [14, 10] and (.imbalance | near(1 / 6))'
}

@test "the order of the list, marks, line ends and compression change nothing" {
	diamond
	balance graph.json
	mv report.json expected.json
	sed 's/$/\r/' graph.json >crlf
	{ printf '\xef\xbb\xbf' && cat crlf; } >marked
	iconv -t UTF-16 crlf >wide
	brotli -o packed marked
	for file in crlf marked wide packed; do
		balance "$file"
		cmp report.json expected.json
	done
	phtrace balance - -json - <marked | cmp - expected.json
	edited '.fragments |= reverse'
	balance edited.json
	holds '[.before.makespan, .after.makespan] == [10, 7.5]'
}

@test "a cycle, an unknown id and a negative time are refused by name" {
	diamond
	while IFS='#' read -r filter message; do
		edited "$filter"
		refused "$message" edited.json
	done <<-'END'
		.fragments[1].needs += [{id: "d"}]#cycle: "b" needs "d", which needs "b"
		.fragments[2].needs += ["c"]#cycle: "c" needs "c"
		.fragments[3].needs[1].id = "zz"#"d" needs "zz", and no fragment has that id
		.fragments[2].seconds = -3#"c" has a negative time
		.fragments[2].seconds = "3,5"#"seconds" of "c" must be a number
		del(.fragments[2].seconds)#"c" has no "seconds"
		.fragments[2].id = "b"#the id "b" is used twice
		del(.fragments[2].id)#fragments[2] needs an "id"
		.fragments[2].node = 2#"node" of "c" must be a whole number from 0 to 1, not 2
		.fragments[2].pinned = "no"#"pinned" of "c" must be true or false
		.fragments[2].needs = "a"#"needs" of "c" must be a list
		.fragments[2].needs[0].bytes = -1#"bytes" of "c" must be a number
		.fragments[2].needs[0].id = "\u001b[2J"#needs "?[2J"
		.fragments = []#no fragments
		.nodes = 0#"nodes" must be at least 1
		.bandwidth = 0#"bandwidth" must be at least
		.schema = 2#the graph is of version 2
		.plan.version = 2#the plan is of version 2
		[.]#neither "fragments" nor "workflow"
	END
}

@test "files that are no graph are refused" {
	diamond
	refused "cannot read missing" missing
	touch empty
	refused "empty: it is empty" empty
	head -n 2 graph.json >cut.json
	refused "cut.json: invalid JSON at line 3" cut.json
	gzip graph.json
	refused "not a trace, JSON or a whole Brotli stream" graph.json.gz
}

@test "bad options are refused" {
	diamond
	refused "takes one file"
	refused "-nodes needs a whole number" graph.json -nodes 0
	refused "choose auto, quantum" graph.json -algo best
	refused "-quantum needs seconds" graph.json -quantum 0
	refused "-bandwidth needs bytes a second" graph.json -bandwidth 1G
	refused "-threshold needs an imbalance" graph.json -threshold nan
	refused "do not apply to -algo heft" graph.json -algo heft -iterate 2
	refused "only to a folder" graph.json -phase 1
}

@test "a misspelt key is reported" {
	diamond
	edited '.fragments[3] |= {id, seconds, need: .needs}'
	balance edited.json
	contains "$output" 'the unknown key "need" is ignored'
	contains "$(phtrace balance edited.json -o - 2>&1 >/dev/null)" 'the unknown key "need"'
}

@test "fewer nodes fold the original, but never move a pinned fragment" {
	diamond
	edited '.fragments[2].node = 1'
	balance edited.json -nodes 1
	holds '.nodes == 1 and .before.makespan == 10'
	contains "$output" "on node n mod 1"
	edited '.fragments[0].node = 1'
	refused 'fragment "a" is pinned to node 1' edited.json -nodes 1
}

@test "fragments that take no time give finite figures" {
	echo '{"fragments": [{"id": 1, "seconds": 0}, {"id": 2, "seconds": 0, "needs": [1]}]}' >graph.json
	balance graph.json -nodes 3 -html page.html
	holds '[.after.makespan, .after.imbalance, .lower_bound] == [0, 0, 0]'
	run -1 grep -iwE 'nan|inf' page.html - <<<"$output"
}

@test "a node's cores run fragments at once, and pass data for nothing" {
	diamond
	balance graph.json -nodes 1 -cores 2
	holds '.cores == [2] and .before.makespan == 7 and .after.traffic == 0 and .moved == 0'
	holds '[.schedule[] | select(.id == "b" or .id == "c") | .core] | sort == [0, 1]'
	edited '.cores = [1, 2] | .latency = 0 | .bandwidth = 1e12 | .fragments += [{id: "e", seconds: 7}]'
	balance edited.json -o plan.json
	holds '(.after.makespan < 8.01) and (.after.loads | length == 2) and .lower_bound == 7'
	planned=$(jq .balance.after.makespan report.json)
	balance plan.json
	holds ".cores == [1, 2] and (.before.makespan | near($planned))"
	edited '.cores = [1]'
	refused '"cores" lists 1 nodes, and there are 2' edited.json
	edited '.cores = 0.5'
	refused "whole number from 1" edited.json
	refused "more than 65536 cores" graph.json -nodes 100 -cores 1000
}

@test "a workflow's machines have their cores, unless -nodes describes others" {
	jq -n '[range(8) | {id: "t\(.)"}] as $tasks | {workflow: {specification: {tasks: $tasks}, execution: {
		machines: [{nodeName: "big", cpu: {coreCount: 4}}, {nodeName: "small"}],
		tasks: $tasks | map(.runtimeInSeconds = 1 | .machines = ["big"])}}}' >flow.json
	balance flow.json
	holds '.cores == [4, 1] and .before.makespan == 2'
	balance flow.json -nodes 2
	holds '.cores == null and .before.makespan == 8 and .after.makespan == 4'
}
