#!/usr/bin/env bats
# Where namespaces are denied, -check works in a copy, and still writes none of the user's files.
# shellcheck source=../skeletons/helpers.bash
source "$BATS_TEST_DIRNAME/../skeletons/helpers.bash"

export OMP_WAIT_POLICY=passive
BUILD='gcc -g -O2 -fopenmp roots.c -o roots -lm'
DENIED=-namespaces
AS_USER=()

trace_project() {
	use_known_machine
	build without_namespaces
	mkdir -p "top/a b" top/outside scratch
	top=$PWD/top
	export TMPDIR=$PWD/scratch
	cd "top/a b" || return
	cp "$TRACEES/roots.c" .
	cp "$PHTRACE"{,-source} "$top/.."
	echo 5 >in
	echo mine >../outside/kept
	gcc -g -O2 roots.c -o roots -lm
	phtrace -loops -o run.pht -- ./roots in out &>/dev/null
}

# check STATUS ARG...
check() {
	local before
	before=$(find "$top" "$TMPDIR" ! -path "$TMPDIR" -printf '%p %s %m %C@\n' | sort)
	run limited "${AS_USER[@]}" "$top/../without_namespaces" "$DENIED" "$top/../phtrace" patch -all "${@:2}"
	[[ $DENIED == -all || $output != *"needs user namespaces or Landlock"* ]] || skip "the kernel has no Landlock"
	((status == $1)) || fail "status $status: $output" || return
	same "$(find "$top" "$TMPDIR" ! -path "$TMPDIR" -printf '%p %s %m %C@\n' | sort)" "$before"
}

@test "links, .. and absolute paths in the commands lead to the copy" {
	trace_project
	ln -s ../outside results
	ln -s "$top/outside" absolute
	ln -s "$PWD" ../link
	cd ../link
	check 0 run.pht -check "cd $PWD && ${BUILD/-o /-o ../} && rm absolute/kept && echo >/dev/stdout" \
		-- sh -c "../roots $PWD/in results/new && ../roots in out && cat absolute/new"
	contains "$output" "That includes 2 files"
	check 125 run.pht -check "! grep -q omp roots.c || sed -i '/fprintf/s/5/6/' roots.c; $BUILD" -- "$PWD/roots" in "$top/outside/new"
	contains "$output" "output differs in $top/outside/new"
}

@test "what leads out of the copy can be read and not changed" {
	trace_project
	local way
	for way in 'echo >>' 'rm' 'touch' 'chmod 600' 'chown 1' 'truncate -s 0' 'mv in' 'ln -sf in'; do
		printf '%s\n' "$way '$top/outside/kept' && exit 1" "$way ../outside/kept && exit 1"
	done >try.sh
	echo "grep mine ../outside/kept && chmod 600 in && touch in" >>try.sh
	check 0 run.pht -check "sh try.sh && $BUILD" -- ./roots in out
}

@test "a build that must write elsewhere is refused, with the cause" {
	trace_project
	echo "${BUILD/-o roots/-o \'$PWD/roots\'}" >build.sh
	check 125 run.pht -check "sh build.sh" -- ./roots in out
	contains "$output" "building the original copy failed"
	contains "$output" "the commands ran in a copy"
}

@test "a user who may not mount can trace and check" {
	trace_project
	DENIED=-mount
	local compiler=gcc
	[[ -n $(ls -A -I "__KMP_*" /dev/shm) ]] || compiler=clang # its runtime may need that folder
	if ((EUID == 0)); then
		AS_USER=(setpriv --reuid 4711 --regid 4711 --clear-groups)
		chown -R 4711:4711 "$top" "$TMPDIR"
		chmod a+x "$BATS_RUN_TMPDIR"
	fi
	check 0 -check "${BUILD/gcc/$compiler} && mkdir -p a/b && chmod 500 a" -- ./roots in out
	contains "$output" "That includes 1 file"
	[[ $output != *"$TMPDIR"* ]] || fail "$output"
}

@test "without Landlock either, nothing is run" {
	trace_project
	DENIED=-all
	check 125 run.pht -check "$BUILD" -- ./roots in out
	contains "$output" "needs user namespaces or Landlock"
}
