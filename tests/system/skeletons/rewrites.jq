# Prints each `//= RULE...` comment of $source that the report does not meet.
[.plan.pipelines[].rewrites[]] as $rewrites
| $source | split("\n") | to_entries[]
| (.key + 1) as $line
| (.value | capture("[;){] +//= (?<words>.*)").words) as $wanted
| [$rewrites[] | select(.right.line == $line).rule | tostring] | join(" ") | sub("^$"; "none")
| select(. != $wanted)
| "line \($line): \(.), not \($wanted)"
