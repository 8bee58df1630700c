# Prints each `//= SKELETON [STAGE...]` comment of $source that the report does not meet.
. as $report
| $source | split("\n") | to_entries[]
| (.key + 1) as $line
| (.value | capture("[;){] +//= (?<words>.*)").words) as $wanted
| first(($report.loops[] | select(.line == $line)), { skeleton: "absent" }) as $loop
| [ $loop.skeleton // "none",
    ($report.plan.pipelines[] | select(.loops | map(.line) == [$line]) | .written.stages[] | .skeleton // "serial") ]
| join(" ")
| select(. != $wanted)
| "line \($line): \(.), not \($wanted): \($loop.verdict): \($loop.reason) \($loop.dependences // [] | map("\(.kind) \(.object) \(.through) \(.source_line)>\(.sink_line)"))"
