# Takes the printed evidence, and then the source twice. Prints each comment of the source that is not borne out.
# `// shows PATTERN... lacks PATTERN...` is about the records of its line. In a pattern, @WORD stands for the
# number of the line that has `// named @WORD`.
FNR == 1 { pass++ }
pass == 1 { records[$1 + 0] = records[$1 + 0] "\n" $0; next }
pass == 2 && /\/\/ named @/ { named[$NF] = "@" FNR }
pass == 3 && match($0, /\/\/ (shows|lacks) /) {
	words = split(substr($0, RSTART + 3), word, " ")
	lines = split(records[FNR], record, "\n")
	for (at = 1; at <= words; at++) {
		if (word[at] ~ /^(shows|lacks)$/) {
			wanted = word[at]
			continue
		}
		pattern = word[at]
		for (name in named)
			gsub(name, named[name], pattern)
		found = 0
		for (each = 2; each <= lines; each++)
			found = found || record[each] ~ pattern
		if (found != (wanted == "shows"))
			print "line " FNR ": not so: " wanted " " pattern records[FNR]
	}
	checked++
}
END { if (!checked) print "nothing was checked" }
