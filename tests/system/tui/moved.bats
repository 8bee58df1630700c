#!/usr/bin/env bats
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "-source-dir shows a source that has moved, also one that Windows saved" {
	mkdir old
	printf '\xef\xbb\xbfvolatile int v[9];\r\nint main(void) {\r\nfor (int i = 0; i < 9; i++) v[i] = i; // été\r\n}\r\n' >old/fill.c
	gcc -g "$PWD/old/fill.c" -o fill
	run -0 phtrace -o saved.pht -- ./fill
	mv old new
	open_terminal
	enter './phtrace tui saved.pht'
	sees ' saved$'
	press Enter
	sees 'Cannot read'
	press q
	ends_with 0
	enter './phtrace tui saved.pht -source-dir new'
	sees ' saved$'
	press Enter
	sees '^ +1 volatile int v\[9\];$' '// été$'
}
