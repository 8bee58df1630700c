# Drives the view in tmux, under a shell, and reads the screen.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

terminal() {
	tmux -u -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&- 7>&- 8<&-
}

teardown() {
	screen || true
	terminal kill-server || true
	end_started
}

open_terminal() {
	ln -s "$PHTRACE" phtrace
	terminal new-session -d -x 80 -y 24 env --default-signal -u NO_COLOR TERM=tmux-256color \
		LC_ALL=C.UTF-8 PS1='prompt> ' HISTFILE= bash --norc --noprofile
	sees 'prompt>'
	modes=$(terminal_modes)
}

screen() {
	terminal capture-pane -p "$@"
}

shows() {
	screen "${@:2}" | LC_ALL=C.UTF-8 grep -E -- "$1" >/dev/null
}

lacks() {
	! shows "$@"
}

# sees PATTERN...: waits for each.
sees() {
	local pattern
	for pattern; do
		await shows "$pattern"
	done
}

press() {
	terminal send-keys "$@"
}

enter() {
	press -l "$1"
	press Enter
}

terminal_modes() {
	stty -g -F "$(terminal display-message -p '#{pane_tty}')"
}

is_at_prompt() {
	[[ $(screen | grep . | tail -n 1) == 'prompt>' ]]
}

is_restored() {
	[[ $(terminal display-message -p '#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}') == '0 1 0' &&
		$(terminal_modes) == "$modes" ]]
}

# ends_with STATUS: and the terminal is as it was.
ends_with() {
	await is_at_prompt
	await is_restored
	enter 'echo "status $?"'
	sees "^status $1\$"
}

front_pid() {
	child_of "$(terminal display-message -p '#{pane_pid}')"
}

# line_of FILE WORD: the line that ends with that comment.
line_of() {
	grep -n "// $2\$" "$TRACEES/$1" | cut -d: -f1
}

# browse NAME "COMPILER FLAG..." OPTION...: saves a trace, and opens it.
browse() {
	build "$1" "$2"
	run phtrace -o saved.pht "${@:3}" -- "./$1"
	open_terminal
	enter './phtrace tui saved.pht'
	sees ' saved$'
}

# find_row TEXT
find_row() {
	press /
	enter "$1"
}
