#!/usr/bin/env bats
# The view of a running program, attached and launched.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# watch [OPTION...]
watch() {
	build sweeper 'gcc -O1'
	start ./sweeper
	open_terminal
	enter "./phtrace $* -p $target"
	sees '● live' 'linear-read-backward'
}

launch() {
	build sweeper 'gcc -O1'
	open_terminal
	enter "./phtrace -tui -- ./sweeper"
	sees '● live' 'linear-read-backward'
}

differs_from() {
	[[ $(screen) != "$1" ]]
}

@test "attaching shows ranks, rates, the plot, phases and hints; q detaches and reports" {
	watch
	sees '^ cells +volatile long\[4000\] +4,000( +[0-9.,kM]+){3} +(>?99|100)%' '^ few ' '┤.*(⡞|⠞|⠋|⠏|⠃)' \
		"linear-write-forward +sweeper.c:$(line_of sweeper.c writes) +strict" 'A (write-)?forward' \
		'▶[AB] linear' 'frequent-long-read' 'q +quit'
	await differs_from "$(screen)"
	press j
	sees '─ few static array' '^ +49 ┤'
	press 2
	sees 'Advice +trace with -loops'
	press q
	ends_with 0
	shows 'pass  sweeper.c:[0-9]+  on cells' -S -
	is_untraced "$target"
	finish
}

@test "pausing freezes the picture but not the program, and the cursor picks the current phase" {
	watch
	press Space
	sees paused
	frozen=$(screen)
	tell wait
	hear 'got wait'
	same "$(screen)" "$frozen"
	press + + Left
	sees 'cursor at'
	for phase in write-forward read-backward; do
		await reaches_phase "$phase"
	done
	press '>' '>' J
	sees '^ +2,249 ┤' '^ +1,250 ┤'
	press 0 Space
	sees '● live' '^ +3,999 ┤'
	finish
}

reaches_phase() {
	press Left
	shows "▶. linear-$1" && (($(screen | grep -c ▶) == 1))
}

@test "a stopped terminal does not hold the program up" {
	watch
	press C-s
	for _ in 1 2 3; do
		tell wait
		hear 'got wait'
	done
	press C-q q
	ends_with 0
	finish
}

@test "Ctrl-Z is refused while attached, and Ctrl-C detaches" {
	watch
	press C-z
	sees 'not suspending'
	press C-c
	ends_with 0
	finish
}

@test "closing the terminal detaches" {
	watch
	front=$(front_pid)
	terminal kill-server
	await in_state "$front" 'Z?'
	is_untraced "$target"
	finish
}

@test "loops wait for the end of tracing, which D brings" {
	watch -loops
	press 3
	sees 'verdicts arrive'
	press D
	sees ' ended$' 'sweeper.c:[0-9]+ +pass'
	is_untraced "$target"
	press q
	ends_with 0
	finish
}

@test "the view closes with -duration, unless it was asked for" {
	watch -duration 1
	ends_with 0
	enter "./phtrace -tui -duration 0.1 -p $target"
	sees ' ended$'
	press q
	ends_with 0
	finish
}

@test "a launched program has a pane for its output and input, and both outlast the view" {
	launch
	sees '─ Output ─' '^ ready$'
	press 5 Enter
	enter first
	sees '^ got first'
	press q
	sees '^ready' '^got first' 'report follows'
	enter second
	sees '^got second'
	press C-d
	ends_with 0
	shows '^done' -S -
	shows 'pass  sweeper.c:[0-9]+  on cells' -S -
}

@test "the view stays when the program ends, and passes its status on" {
	build nests 'gcc -O0'
	open_terminal
	enter './phtrace -tui -loops -- ./nests'
	sees ' ended$' '^ sum [0-9]+'
	press 3 Enter
	sees 'Cut before'
	press Q
	ends_with 3
}

@test "redirected streams stay the program's own" {
	build sweeper 'gcc -O1'
	open_terminal
	enter 'echo piped | ./phtrace -tui -- ./sweeper >out.txt'
	sees ' ended$'
	press q
	ends_with 0
	same "$(cat out.txt)" $'ready\ngot piped\ndone'
}

@test "Ctrl-Z gives the terminal back, fg takes it again, and Ctrl-C reaches the program" {
	launch
	press C-z
	sees Stopped
	await is_at_prompt
	await is_restored
	enter fg
	sees '● live' 'linear-read-backward'
	press C-c
	sees ' ended$'
	press q
	ends_with 130
}

@test "a program can still print after phtrace is killed" {
	launch
	kill -KILL "$(front_pid)"
	await shows 'done' -J # it starts wherever the cursor was left, and may wrap
}

@test "a fault in phtrace restores the terminal" {
	watch
	kill -ABRT "$(front_pid)"
	ends_with 134
	finish
}

@test "refusals come as plain errors" {
	build sweeper 'gcc -O1'
	run -125 phtrace -tui -- ./sweeper </dev/null
	contains "$output" 'needs a terminal'
	open_terminal
	enter './phtrace -tui -var nothing -- ./sweeper'
	ends_with 125
	shows '^phtrace: .*nothing'
	enter 'clear; TERM=dumb ./phtrace -tui -- ./sweeper'
	sees 'cannot show the view'
	ends_with 125
	enter 'clear; ./phtrace tui sweeper'
	sees '^phtrace: .*sweeper'
	ends_with 125
}
