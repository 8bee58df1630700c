#!/usr/bin/env bats
# The help, the manual and the docs agree with each other and with the tree.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

ROOT=$BATS_TEST_DIRNAME/../../..

# Tracing, which has no name, is the empty line.
commands() {
	echo
	phtrace -help | grep -oP '^ +phtrace \K[a-z]+' | uniq
}

options_of() {
	phtrace ${1:+"$1"} -help | grep -oP '^  -\K\S+' | grep -vxE 'help|version'
}

page_of() {
	phtrace ${1:+"$1"} -help | sed -n 's/^See \(.*\)(1)\.$/\1.1/p'
}

@test "each command has help of its own, with an example that it can parse" {
	(($(commands | wc -l) >= 10))
	while read -r command; do
		run -0 phtrace ${command:+"$command"} --help
		contains "${lines[0]}" "Usage: phtrace $command"
		read -ra example < <(sed -n 's/^Example: phtrace \([^|]*\).*/\1/p' <<<"$output")
		run ! phtrace "${example[@]}"
		[[ $output == *"No such file"* || $output == *"needs a terminal"* ]]
	done < <(commands)
}

@test "a command's page has each option of its help" {
	while read -r command; do
		page=$(page_of "$command")
		for name in $(options_of "$command"); do
			grep -qE "^\.(.* )?Fl $name( |$)" "$ROOT/man/$page" || fail "$page lacks $command -$name"
		done
	done < <(commands)
}

@test "a page describes no option that its commands lack" {
	while read -r command; do
		options_of "$command" >>"$(page_of "$command")"
	done < <(commands)
	printf '%s\n' help h version >>phtrace.1
	for page in "$ROOT"/man/*.1; do
		same "$page: $(grep '^\.It Fl' "$page" | grep -oP 'Fl \K\S+' | grep -vxFf "${page##*/}")" "$page: "
	done
}

@test "the links of the docs lead to files and headings, and the manual's to pages" {
	cd "$ROOT"
	while IFS=: read -r page link; do
		file=${link%%#*}
		file=$(dirname "$page")/${file:-${page##*/}}
		[[ -e $file ]] || fail "$page links to $link"
		[[ $link != *'#'* ]] ||
			sed -n 's/^#\+ //p' "$file" | tr -cd '[:alnum:] \n-' | tr '[:upper:] ' '[:lower:]-' |
			grep -x -- "${link#*#}" || fail "$page links to $link"
	done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' README.md docs/*.md docs/*/*.md)
	grep -ohP '^\.Xr \Kphtrace\S*' man/*.1 | sed 's|.*|man/&.1|' | xargs ls
	grep -ohP 'docs/\S+\.md' man/*.1 Makefile | xargs ls
}
