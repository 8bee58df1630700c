# What the tests of `phtrace balance` share.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# balance ARG...: must succeed, and leaves report.json.
balance() {
	rm -f report.json
	run -0 phtrace balance -json report.json "$@"
}

# holds FILTER: true of the report's "balance".
holds() {
	jq -e "def near(\$x): (. - \$x | fabs) < 1e-9; .balance | $1" report.json >/dev/null ||
		fail "not true: $1; report: $(jq -c . report.json)"
}

# refused TEXT ARG...
refused() {
	run -125 phtrace balance "${@:2}"
	# shellcheck disable=SC2154 # `run` sets it
	contains "$output" "$1"
}

# a feeds b and c, which feed d; all ran on node 0.
diamond() {
	cat >graph.json <<-'END'
		{"schema": 1, "nodes": 2, "latency": 0.25, "bandwidth": 1000, "fragments": [
		 {"id": "a", "seconds": 1, "node": 0, "pinned": true},
		 {"id": "b", "seconds": 5, "node": 0, "needs": [{"id": "a", "bytes": 250}]},
		 {"id": "c", "seconds": 3, "node": 0, "needs": [{"id": "a", "bytes": 250}]},
		 {"id": "d", "seconds": 1, "node": 0, "needs": [{"id": "b", "bytes": 1500}, {"id": "c", "bytes": 1750}]}]}
	END
}

# edited FILTER: graph.json after a jq filter, as edited.json.
edited() {
	jq "$1" graph.json >edited.json
}
