# Prints what a report lacks. $source has comments of the form `// expect NAME KEY=VALUE...`:
# a field of the object, phase=KIND[@LINE] for a strict phase, op=NAME:COUNT, hint=KIND, no-hint=KIND,
# or `absent`.
# In a value, ~ is a space.
def fault($object; $line):
	. as [$key, $value]
	| if $key == "phase" then
		($value | split("@")) as [$kind, $at]
		| select(all($object.phases[]; (.kind | ltrimstr("linear-")) != $kind or (.strict | not)
			or ($at != null and .line != (if $at == "here" then $line else $at | tonumber end))))
		| "no phase \($value)"
	elif $key == "op" then
		($value | split(":")) as [$name, $count]
		| select(($object.operations[$name] | tostring) != $count) | "\($object.operations[$name]) of \($name), not \($count)"
	elif $key == "no-hint" then
		select(any($object.hints[]; .kind == $value)) | "false hint \($value)"
	elif $key == "hint" then
		select(all($object.hints[]; .kind != $value)) | "no hint \($value)"
	else
		select(($object[$key] | tostring) != ($value | gsub("~"; " "))) | "\($key) is \($object[$key]), not \($value)"
	end;

. as $report
| (select(.complete | not) | "incomplete: \(.warnings)"),
	($source | split("\n") | to_entries[] | (.key + 1) as $line
	| .value | capture("// expect (?<words>.*)").words | split(" ") as [$name] | split(" ")[1:] as $wants
	| [$report.objects[] | select(.name == $name)] as $found
	| if $wants == ["absent"] then
		select($found != []) | "\($name) is reported"
	elif ($found | length) != 1 then
		"\($found | length) objects are named \($name), among \([$report.objects[].name])"
	else
		$wants[] | split("=") | fault($found[0]; $line) | "\($name): \(.)"
	end)
