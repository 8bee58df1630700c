#!/usr/bin/env bats
# phtrace tui FILE: the loops, their dependences and source, what-ifs, launches, and odd terminals.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

# open_loop WORD
open_loop() {
	browse nests 'gcc -O0' -loops
	press 3 g
	find_row "nests.c:$(line_of nests.c "$1") "
	press Enter
}

@test "the loop tree has program order, depth, time, verdict and degree" {
	browse nests 'gcc -O0' -loops
	press Tab Tab
	sees "▾ nests.c:$(line_of nests.c skew) +skew +1 +5 +<1% +dependent +1$" \
		'└── nests.c:[0-9]+ +skew +2 +25 +<1% +parallel +5$' \
		'leap +1 +21 +<1% +dependent +3$' \
		'fill +1 +200 +9[0-9]% ━+╸? +parallel +200$' '#pragma omp parallel for'
	same "$(screen | grep -oE 'skew|descend|leap|fill' | uniq | head -n 4 | xargs)" 'skew descend leap fill'
	press Left
	sees '▸ nests.c'
	press g
	sees 'Carries +flow on skewed'
	press s
	sees 'for \(int i = 1; i < N; i\+\+\) // skew' '└ dependent' '└ carried' '└ skewed: read 25, write 25'
	find_row 'no such text'
	sees 'Not found'
	press Escape
	sees VERDICT
	press '?'
	sees 'hide and show the inner loops'
	press q q
	ends_with 0
}

@test "the dependence view has colours, poles, a grid, a map and a cut" {
	open_loop descend
	sees 'map ?▕walk' '╷i=2 j=0' '●━+●' '┊' 'Cut before i=3 j=0: 24 bytes cross'
	shows $'38;5;196m●' -e
	shows $'38;5;33m●' -e
	press '[' '[' Right Right
	sees 'Cut before i=1 j=2: 8 bytes cross'
}

@test "a large nest is binned, down to single elements" {
	open_loop fill
	sees 'cell: [0-9]{3} steps, [0-9,]{5} elements'
	press -N 14 '>'
	press -N 14 +
	sees 'cell: 1 step, 1 element' 'large\[100\]\[1\]'
}

@test "what-if keys try steps in sequence, and undo them" {
	open_loop descend
	press x
	sees 'What if: interchange i j' '^ legal ' 'between 4 processors 72 → 0' 'after loops j i'
	press c
	sees 'before loops i j'
	press :
	enter 'reverse i'
	sees 'What if: interchange i j, reverse i' '^ illegal .*walk'
	press z P
	enter 2
	sees 'between 2 processors 24 → 0'
	press z t
	enter nonsense
	sees 'operands of tile are wrong'
	press b
	sees 'What if: order j i'
	press q k k Enter x
	sees '^ illegal +the flow dependence on skewed'
}

@test "zooming into a sampled stretch reads the file again" {
	browse scatter 'gcc -O1'
	sees 'time: 401k accesses, sampled'
	press -N 12 Left
	press -N 8 +
	sees 'time: 1,566 accesses, cursor at [0-9,]+ '
	press Enter
	sees 'table\[state >> 22\]' '└ table: write 400k'
}

@test "it works without colour, in ASCII, and at any size" {
	browse nests 'gcc -O0' -loops
	press q
	await is_at_prompt
	enter 'NO_COLOR=1 LC_ALL=C ./phtrace tui saved.pht'
	sees ' saved$' 'WWW' '^>A linear-write-forward' '^- Phases -'
	await lacks $'\033\\[[0-9;]*[34][0-8][m;]' -e
	press 3 g Enter
	sees 'W=+' 'Cut before'
	run -1 env LC_ALL=C grep -P '[^ -~]' <(screen)
	terminal resize-window -x 30 -y 8
	sees 'too small'
	terminal resize-window -x 132 -y 50
	sees '^.{125,}saved$' '^ skewed\[0\]\[2\]'
	kill -TERM "$(front_pid)"
	ends_with 143
}

@test "random keys at random sizes leave it standing" {
	browse nests 'gcc -O0' -loops
	local keys=(j k h l H L J K + - '>' '<' 0 a o '[' ']' x r f d b z c i s n O '?' Enter Enter Enter Escape Escape 1 2 3 3 4 Tab PgDn PgUp G g)
	RANDOM=1
	for _ in {1..25}; do
		terminal resize-window -x $((38 + RANDOM % 130)) -y $((9 + RANDOM % 30))
		for _ in {1..8}; do
			press "${keys[RANDOM % ${#keys[@]}]}"
		done
	done
	terminal resize-window -x 80 -y 24
	press Enter 5
	sees 'exited with status 3'
	press Q
	ends_with 0
}

@test "escapes in names, source text and output stay text" {
	local name=$'odd\033]2;taken\a.c'
	printf 'int puts(const char *);\nvolatile int v[9];\nint main(void) { /* \033]2;taken\a */\nfor (int i = 0; i < 9; i++) v[i] = i;\nputs("\\033[31mred\\033]2;taken\\a!");\n}\n' >"$name"
	gcc -g "$name" -o odd
	open_terminal
	enter './phtrace -tui -- ./odd'
	sees ' ended$' 'odd\?\]2;taken\?\.c:4' '^ red!$'
	press Enter
	sees '/\* \?\]2;taken\? \*/'
	[[ $(terminal display-message -p '#{pane_title}') != taken ]]
}

@test "a cut file is shown as incomplete, with the reason" {
	build scatter 'gcc -O1'
	run -0 phtrace -o whole.pht -- ./scatter
	head -c -5 whole.pht >cut.pht
	open_terminal
	enter './phtrace tui cut.pht'
	sees ' incomplete$'
	press 5
	sees '^ ! '
}

@test "OpenCL launches have a tab" {
	gcc -g -DCL_TARGET_OPENCL_VERSION=300 "$BATS_TEST_DIRNAME/../opencl/tracees/scenes.c" -o scenes -lOpenCL -pthread
	POCL_CACHE_DIR=$PWD/pocl run -0 phtrace -opencl -o saved.pht -- ./scenes plain
	open_terminal
	enter './phtrace tui saved.pht'
	sees '^ +1 copy +1 independent +16 +4' 'copy: global 16, local 4'
	press Enter
	sees 'q +back' 'out'
}

@test "the plan has a tab, with its process network" {
	gcc -g -O2 "$BATS_TEST_DIRNAME/../skeletons/tracees/triangles.c" -o triangles -lm
	run -0 phtrace -loops -o saved.pht -- ./triangles
	open_terminal
	enter './phtrace tui saved.pht -cores 8'
	sees ' saved$' '6 Plan'
	press 3
	sees '^ Skeleton +map'
	press 6 a G
	sees 'Plan for 8 cores' '│ lines 33, [0-9, ]+│─[a-z]+─>│' '●● . cores'
	find_row 'a pipeline'
	press Enter
	sees 'sides\[i\] = lengths\(i\)'
}
