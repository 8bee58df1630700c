#!/usr/bin/env bats
# -threshold, and the export command.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

save_columns() {
	cp "$BATS_TEST_DIRNAME/../../../examples/columns.c" .
	gcc -O2 -g -o columns columns.c
	trace 0 -o run.pht "$@" -- ./columns
}

@test "-threshold applies to tracing, report and export" {
	save_columns -threshold column-share=90%
	report_has '[.objects[].hints[]] == []'
	run -0 phtrace report -all run.pht
	contains "$output" $'\ncolumns.c:24: hint: image '
	run -0 phtrace report run.pht -threshold queue-count=1 -threshold column-bytes=1e9
	contains "$output" "No hints"
	phtrace export run.pht -format sarif -threshold column-share=0.9 >report.json
	report_has '.runs[0].results == []'
	run -125 phtrace -threshold colum=1 -- ./columns
	contains "$output" "column-share"
}

@test "export writes SARIF and CSV" {
	save_columns
	phtrace export run.pht -format sarif -force -o report.json
	report_has '.runs[0].results | map([.ruleId, .locations[0].physicalLocation.region.startLine]) ==
		[["column-walk", 24]]'
	# shellcheck disable=SC2016 # jq's own variable
	report_has '.runs[0] | .originalUriBaseIds as $bases | [.. | .artifactLocation? | values] |
		length > 0 and all(.uri == "columns.c" and $bases[.uriBaseId])'
	run -0 phtrace export run.pht -format csv
	contains "${lines[1]}" "hint,image,int[200][300],column-walk,columns.c,24,main,"
}

@test "a refused export leaves the files as they were" {
	save_columns
	echo precious >kept
	run -125 phtrace export run.pht -format pdf -o kept
	contains "$output" "html, svg, naraview, chrome, sarif, csv"
	run -125 phtrace export absent.pht -format csv -o kept
	same "$(cat kept)" precious
	run -125 phtrace export run.pht -format csv -o run.pht
	run -0 phtrace report run.pht
}
