# Prints each `// expect VERDICT key=value...` comment of $source that the report does not meet.
# VERDICT is one, or several with |, or: safe (which may be missed), unsafe, any, !parallel, absent.
def allowed:
	{ safe: "any", unsafe: "dependent|unknown|absent", "!parallel": "reduction|dependent|unknown|absent" }[.] // .;

def holds($key; $value):
	if $key == "iterations" or $key == "entries" or $key == "depth" then (.[$key] | tostring) == $value
	elif $key == "evidence" then .evidence == $value
	elif $key == "row" then ($value | split(":")) as [$name, $role] | any(.storage[]?; .name == $name and .role == $role)
	elif $key == "pragma" and $value == "none" then .pragma == null
	elif $key == "pragma" or $key == "reason" or $key == "why_no_pragma" or $key == "assumption" then
		(.[$key] // "") | gsub(" "; "_") | contains($value)
	else
		($value | split("@")) as [$object, $distance]
		| any(.dependences[]; .kind == $key and ($object == "" or .object == $object)
			and ($distance == null or (.distance | tostring) == $distance))
	end;

.loops as $loops
| $source | split("\n") | to_entries[]
| (.key + 1) as $line
| .value | capture("// expect (?<words>.*)").words | split(" ") as [$verdict] | split(" ")[1:] as $wants
| first(($loops[] | select(.line == $line and (.file | endswith($name)))), { verdict: "absent", dependences: [] })
| . as $loop
| [ (select(($verdict | allowed) != "any" and (($verdict | allowed | split("|") | index($loop.verdict)) == null)) | $verdict),
    ($wants[] | . as $want | capture("(?<key>[a-z_]+)=(?<value>.*)") as $pair | select($loop | holds($pair.key; $pair.value) | not) | $want) ]
| select(length > 0)
| "line \($line): not \(join(", ")): \($loop | {verdict, iterations, entries, reason, pragma, why_no_pragma, storage: [.storage[]? | "\(.name):\(.role)"], dependences: [.dependences[] | "\(.kind) \(.object)@\(.distance)"]} | tojson)"
