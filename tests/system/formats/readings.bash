# What phtrace says of the saved files in the current folder.
# shellcheck disable=SC2034 # its users loop over it
READINGS=(objects loops samples launches fragments plan graph-plan)

# Wording, advice and what a model predicts may change from release to release. What was recorded may not.
recorded_part() {
	jq 'del(.. | objects | .reason, .advice, .why_no_pragma, .conditions, .candidates) |
		del(.loops[]? | .pragma, .outermost_safe, .seconds, .chunk, .limit, .pays, .speedup, .program_speedup) |
		if .loops then .loops |= map(.time_share = .instruction_share) else . end |
		if .plan then .plan |= {machine} else . end |
		if .balance then .balance |= del(.algorithm, .after, .moved, .corrections, .schedule[].node,
			.schedule[].start, .schedule[].end) else . end'
}

reading() {
	case $1 in
	samples) "$PHTRACE" whatif loops.pht -loop rows.c:23 -json - interchange ;;
	fragments | plan) "$PHTRACE" balance "$1.pht" -json - ;;
	graph-plan) "$PHTRACE" balance plan.json -json - ;;
	*) "$PHTRACE" report "$1.pht" -json - ;;
	esac | recorded_part
}
