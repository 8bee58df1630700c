#!/usr/bin/env bats
# The progress line and job control, under a shell in tmux.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

terminal() {
	tmux -S "$BATS_TEST_TMPDIR/tmux" -f /dev/null "$@" 3>&- 7>&- 8<&-
}

open_terminal() {
	build interactive
	ln -s "$PHTRACE" phtrace
	terminal new-session -d -x 100 -y 60 env --default-signal PS1='prompt> ' HISTFILE= bash --norc --noprofile
	await shows 'prompt>'
}

teardown() {
	terminal capture-pane -p | grep . || true
	terminal kill-server || true
	end_started
}

shows() {
	terminal capture-pane -p | grep -E "$1" >/dev/null
}

enter() {
	terminal send-keys "$1" Enter
}

# launch WORDS: runs phtrace on the terminal.
launch() {
	open_terminal
	enter "./phtrace $1"
	await shows '^ready'
}

is_at_prompt() {
	[[ $(terminal capture-pane -p | grep . | tail -n 1) == 'prompt>' ]]
}

ends_with() {
	await is_at_prompt
	enter 'echo "status $?"'
	await shows "^status $1\$"
}

resumes_and_ends() {
	enter fg
	enter again
	await shows '^got again'
	terminal send-keys C-d
	ends_with 0
	shows "$1 reads, $1 writes"
}

@test "a progress line appears, and makes way for the program's output" {
	build storm
	open_terminal
	enter "./phtrace -var plain -- ./storm 2000 1000"
	await shows 'phtrace: [0-9]+ s, [0-9.]+ million accesses'
	ends_with 0
	shows '^plain [0-9]+ [0-9]+$'
	run ! shows 'million accesses'
}

@test "progress counts the accesses of fragments" {
	open_terminal
	gcc -O1 -g -o rows "$BATS_TEST_DIRNAME/../play/tracees/rows.c"
	enter "./phtrace -fragments draw -- ./rows 400000 2000 >/dev/null"
	await shows 'phtrace: [0-9]+ s, [0-9.]*[1-9][0-9.]* million accesses'
	terminal send-keys C-c
	await is_at_prompt
}

@test "an attached phtrace whose report is redirected shows progress while the process is idle" {
	open_terminal
	start ./interactive
	enter "./phtrace -p $target >report.txt"
	await shows 'phtrace: [0-9]+ s, 0.0 million accesses'
	finish
	ends_with 0
	run ! shows 'million accesses'
}

@test "-batch and a redirected stderr show no progress" {
	open_terminal
	start ./interactive
	enter "briefly() { ./phtrace \"\$@\" -duration 1.3 -p $target; }"
	terminal pipe-pane "cat >'$PWD/raw'"
	enter 'briefly -batch; briefly 2>errors; echo "status $?"'
	await grep -q 'status 0' raw
	run -1 grep 'million' raw errors
	finish
}

@test "Ctrl-C ends the program, and the report follows" {
	launch "-- ./interactive"
	terminal send-keys C-c
	ends_with 130
	shows '1,000 reads, 1,000 writes'
}

@test "a program that handles Ctrl-C is traced on" {
	launch "-- ./interactive polite"
	terminal send-keys C-c
	await shows interrupted
	enter again
	await shows '^got again'
	terminal send-keys C-d
	ends_with 0
	shows '2,000 reads, 2,000 writes'
}

@test "Ctrl-Z stops the job, and fg resumes it" {
	launch "-- ./interactive"
	terminal send-keys C-z
	await shows Stopped
	resumes_and_ends 2,000
}

@test "the program's handler for Ctrl-Z runs before the shell takes over" {
	launch "-- ./interactive polite"
	terminal send-keys C-z
	await shows Stopped
	shows 'tidied up'
	resumes_and_ends 2,000
}

@test "a stopped job ends when its program is killed" {
	launch "-o saved.pht -- ./interactive"
	terminal send-keys C-z
	await shows Stopped
	front=$(child_of "$(terminal display-message -p '#{pane_pid}')")
	kill -KILL "$(child_of "$(child_of "$front")")"
	await shows '1,000 reads, 1,000 writes'
}

@test "a program that stops itself stops the job" {
	launch "-- ./interactive"
	enter z
	await shows Stopped
	resumes_and_ends 3,000
}

@test "a background job stops when its program reads the terminal" {
	open_terminal
	enter 'set -b; ./phtrace -- ./interactive &'
	await shows Stopped
	resumes_and_ends 2,000
}

@test "when attached, Ctrl-Z does not stall the process, and Ctrl-C detaches" {
	open_terminal
	start ./interactive
	enter "./phtrace -batch -o attached.pht -p $target"
	await test -s attached.pht
	terminal send-keys C-z
	await shows 'not suspending'
	tell again
	hear "got again"
	terminal send-keys C-c
	ends_with 0
	shows '1,000 reads, 1,000 writes'
	finish
}
