#!/usr/bin/env bats
# The Tab key, in a real bash and a real zsh.
# shellcheck source=../tui/helpers.bash
source "$BATS_TEST_DIRNAME/../tui/helpers.bash"

COMPLETION=$BATS_TEST_DIRNAME/../../../cli/completion

# completes TYPED PATTERN: a bar marks where the cursor ends.
completes() {
	press -l "./phtrace $1"
	press Tab '|'
	sees "> \./phtrace $2\|$"
	press C-u
}

completes_each_kind() {
	mkdir headers
	touch 'my run.pht' header.h
	printf '#!/bin/sh\n' >program
	chmod +x program
	completes 'bal' 'balance ?'
	completes '-loo' '-loops ?'
	completes '--dur' '--duration ?'
	completes '-engine tr' '-engine translate ?'
	completes '--engine=st' '--engine=step ?'
	completes '-threshold search-c' '-threshold search-count='
	completes 'report my' 'report my\\ run.pht ?'
	completes 'export x -format sa' 'export x -format sarif ?'
	completes 'export x -form' 'export x -format ?'
	completes 'kernel -I hea' 'kernel -I headers/?'
	completes '-source-dir hea' '-source-dir headers/?'
	completes 'whatif x -loop a.c:3 inter' 'whatif x -loop a.c:3 interchange ?'
	completes '-var a::b -- ./pro' '-var a::b -- ./program ?'
	completes '-loops -- cat my' '-loops -- cat my\\ run.pht ?'
}

@test "bash completes commands, options, values, files and the program" {
	open_terminal
	enter "source /usr/share/bash-completion/bash_completion; source '$COMPLETION/phtrace.bash'; PS1='bash> '"
	sees '^bash>$'
	completes_each_kind
}

@test "zsh completes commands, options, values, files and the program" {
	install -D "$COMPLETION/phtrace.zsh" functions/_phtrace
	cat >.zshrc <<-'END'
		fpath=(./functions $fpath)
		autoload compinit && compinit -u -D
		bindkey -e
		PS1='zsh> '
	END
	open_terminal
	enter 'ZDOTDIR=. exec zsh --no-globalrcs'
	sees '^zsh>$'
	completes_each_kind
}
