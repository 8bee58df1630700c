#!/usr/bin/env bats
# WfFormat, vt's data and saved traces, and the plans that are made from them.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

setup_file() {
	gcc -D_GNU_SOURCE -I"$BATS_TEST_DIRNAME/../../.." -o "$BATS_FILE_TMPDIR/trace_tool" \
		"$BATS_TEST_DIRNAME/trace_tool.c" "$BATS_TEST_DIRNAME"/../../../{core,events,events/file}/*.c -lzstd
}

trace_tool() {
	"$BATS_FILE_TMPDIR/trace_tool" "$@"
}

workflow() {
	cat >graph.json <<-'END'
		{"schemaVersion": "1.5", "workflow": {
		 "specification": {
		  "tasks": [{"id": "split", "children": ["left", "right"], "inputFiles": ["in"], "outputFiles": ["x", "y", "z"]},
		            {"id": "left", "parents": ["split"], "inputFiles": ["x", "in"]},
		            {"id": "right", "parents": [], "inputFiles": ["y", "z", "in"]}],
		  "files": [{"id": "in", "sizeInBytes": 9000}, {"id": "x", "sizeInBytes": 100},
		            {"id": "y", "sizeInBytes": 200}, {"id": "z", "sizeInBytes": 300}]},
		 "execution": {
		  "machines": [{"nodeName": "m0"}, {"nodeName": "m1"}],
		  "tasks": [{"id": "right", "runtimeInSeconds": 5, "machines": ["m1"], "command": {"program": "sum"}},
		            {"id": "left", "runtimeInSeconds": 4, "machines": ["m0"]},
		            {"id": "split", "runtimeInSeconds": 1, "machines": ["m0"]}]}}}
	END
}

# Phase 1 has 6 s on rank 0 and 2 s on rank 1, and phase 2 repeats it.
vt_data() {
	mkdir vt
	jq -n 'def task($id; $time; $free): {entity: {id: $id, type: "object", migratable: $free}, time: $time};
		def message($type; $from; $to; $bytes): {$type, from: {id: $from}, to: {id: $to}, $bytes};
		def rank($tasks; $communications): {type: "LBDatafile",
			metadata: {phases: {identical_to_previous: {list: [], range: [[2, 2]]}}},
			phases: [{id: 0, tasks: $tasks[:1]}, {id: 1, $tasks, $communications}]};
		rank([task(1; 3; false), task(2; 2; true), task(3; 1; true), task(0; 0; false)]; [message("SendRecv"; 1; 4; 100)]),
		rank([task(4; 2; true), task(0; 0; false)];
			[message("SendRecv"; 4; 2; 30), message("Broadcast"; 1; 4; 999), message("SendRecv"; 77; 4; 999),
			 message("SendRecv"; 0; 4; 999)])
		' -c >ranks
	head -n 1 ranks >vt/data.0.json
	tail -n 1 ranks | brotli >vt/data.1.json.br
}

@test "a workflow's needs carry the files that a parent writes and its child reads" {
	workflow
	balance graph.json -bandwidth 100
	holds '.nodes == 2 and .before.traffic == 500 and .before.makespan == 11 and .after.makespan == 6'
	holds '.schedule[] | select(.id == "right") | [.name, .original_node] == ["sum", 1]'
}

@test "a task on an unlisted machine, or on none, is reported" {
	workflow
	edited '.workflow.execution.tasks |= (.[0].machines = ["M1"] | del(.[1].machines))'
	balance edited.json
	report_has '.warnings | length == 2 and (.[0] | contains("\"M1\"")) and (.[1] | contains("no machine"))'
}

@test "a bad workflow is refused by name" {
	workflow
	edited '.workflow.specification.tasks[0].parents = ["left"]'
	refused 'cycle: "split" needs "left", which needs "split"' edited.json
	edited '.workflow.specification.tasks[1].parents = ["gone"]'
	refused '"left" has "gone" among its parents' edited.json
	edited '.workflow.execution.tasks[0].runtimeInSeconds = -1'
	refused '"right" has a negative time' edited.json
	edited 'del(.workflow.execution.tasks[0])'
	refused 'task "right" is not in workflow.execution' edited.json
	edited '.schemaVersion = "1.3" | .workflow = .workflow.execution'
	refused "the schema version is 1.3" edited.json
}

@test "vt data is read by phase, plain or compressed, and pinned tasks stay" {
	vt_data
	balance vt -phase 0
	holds '.before.imbalance | near(0.2)'
	balance vt -phase 2
	holds '[.before.imbalance, .after.makespan, .before.traffic] == [0.5, 4, 130]'
	holds '.schedule[] | select(.id == "1") | .node == 0'
	contains "$output" "3 of 5 communications are left out"
	balance vt -phase 1 -comm-cost 0.01
	holds '.before | .makespan == 7 and (.imbalance | near(0.4))'
}

@test "bad vt data is refused with the file's name" {
	vt_data
	refused "the first is 0 and the last 1" vt
	refused "data.0.json: there is no phase 3" vt -phase 3
	refused "give the folder" vt/data.1.json.br -phase 1
	refused "would overwrite vt/data.0.json" vt -phase 1 -o vt/data.0.json
	touch vt/other.1.json
	refused "both data.1.json.br and other.1.json are for rank 1" vt -phase 1
	mv vt/other.1.json vt/data.3.json
	refused "no file for rank 2" vt -phase 1
	rm vt/data.3.json
	truncate -s -5 vt/data.1.json.br
	refused "data.1.json.br: " vt -phase 1
	refused "holds no vt data" .
}

# replanned ARG...: a plan, read again, starts from where the first run ended.
replanned() {
	balance "$@" -o plan
	local after
	after=$(jq -c '.balance.after | del(.loads)' report.json)
	holds '.moved > 0'
	balance plan
	same "$(jq -c '.balance.before | del(.loads)' report.json)" "$after"
	report_has '.warnings == []'
}

@test "the plan of each format reads back as it was made" {
	diamond
	replanned graph.json
	workflow
	replanned graph.json -bandwidth 100 -nodes 3
	vt_data
	replanned vt -phase 1 -comm-cost 0.001
	trace_tool write run.pht 8
	replanned run.pht -nodes 4 -latency 0.5
}

@test "a trace's plan carries its start, its end and all packets of the topic" {
	trace_tool write run.pht 8
	balance run.pht
	contains "$output" "give -nodes N"
	balance run.pht -nodes 4 -o plan
	holds '.before.makespan == 18 and (.after.makespan | near(6.000002)) and .schedule[1].name == "tile<int>"'
	balance plan -nodes 8 -o again
	same "$(trace_tool list again | grep -v '^topic 3: [34] ')" "$(trace_tool list run.pht | grep -v '^topic 99')"
	same "$(trace_tool list again | grep -c '^topic 3: [34] ')" 2
}

@test "a trace without fragments is refused, and a cut one gives no plan" {
	trace_tool write run.pht 0
	refused "phtrace -fragments FUNCTION" run.pht
	trace_tool write run.pht 8
	truncate -s -3 run.pht
	balance run.pht -nodes 2
	report_has '.complete == false'
	echo earlier >plan
	refused "run.pht is incomplete" run.pht -nodes 2 -force -o plan
	same "$(cat plan)" earlier
}
