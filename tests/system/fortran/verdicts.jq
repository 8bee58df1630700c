# Prints each loop of $source whose comment the report does not bear out.
# The order of the names in a clause means nothing.
def sorted: gsub("\\((?<names>[^:()]*)\\)"; "(\(.names | split(", ") | sort | join(", ")))");
.loops as $loops | $source | split("\n") | to_entries[] | (.key + 1) as $line
| .value | capture("^[^!]*[dD][oO][^!]*! (?<verdict>[a-z-]+) ?(?<clauses>.*)$")
| . as {$verdict, $clauses}
| [$loops[] | select(.line == $line and (.file | endswith($file)))]
| if length == 0 then
	select($verdict == "parallel" or $verdict == "reduction" or $verdict == "dependent") | "line \($line) has no loop"
else
	.[] | select(
		if $verdict == "no-pragma" then .pragma != null
		elif $verdict == "unsafe" then .verdict == "parallel" or .verdict == "reduction"
		elif $verdict == "dependent" then .verdict != $verdict
		else .verdict != $verdict or (.pragma // "none" | sub("^!\\$omp parallel do ?"; "") | sub(" ?schedule.*"; "") | sorted) != $clauses
		end)
	| "line \($line): \(.verdict), \(.pragma), \(.reason), \(.why_no_pragma); not \($verdict) \($clauses)"
end
