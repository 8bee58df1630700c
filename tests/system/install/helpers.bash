# What the tests of an installed phtrace share. They work in a folder that any user can reach.
# shellcheck disable=SC2154 # `run` sets output and stderr
# shellcheck source=../cli/helpers.bash
source "$(dirname "${BASH_SOURCE[0]}")/../cli/helpers.bash"

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../../..")
unset MAKEFLAGS MAKELEVEL MFLAGS PREFIX DESTDIR BUILD

setup() {
	place=$(mktemp -d /tmp/phtrace-install.XXXXXX)
	chmod 755 "$place"
	mkdir -m 777 "$place/home"
	cd "$place/home" || return
}

teardown() {
	rm -rf "$place"
}

as_user() {
	local unprivileged=()
	((EUID != 0)) || unprivileged=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	limited "${unprivileged[@]}" env -i HOME="$PWD" PATH="$prefix/bin:/usr/bin:/bin" \
		OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_odls_base_sigkill_timeout=0 "$@"
}

# installed STATUS ARG...: runs the phtrace under $prefix, as a user who is not root.
installed() {
	echo "phtrace ${*:2}"
	run --separate-stderr "-$1" as_user phtrace "${@:2}"
}

traces_and_patches() {
	install -m 644 "$ROOT/examples/columns.c" .
	as_user gcc -O1 -g -o columns columns.c
	installed 0 -loops -o run.pht -json report.json -- ./columns
	counts image 60000 60000
	installed 0 patch -all run.pht
	contains "$output" "+	#pragma omp parallel for"
}

checks_the_demo() {
	as_user mkdir demo
	cd demo || return
	as_user tee charges.c <"$ROOT/examples/charges.c" >/dev/null
	as_user cc -O2 -g -o charges charges.c
	installed 0 -loops -o charges.pht -- ./charges
	installed 0 patch charges.pht -check 'cc -O2 -g -fopenmp charges.c -o charges' -- ./charges
	contains "$output$stderr" "1 loop patched; the output is the same"
	cmp charges.c "$ROOT/examples/charges.c"
	cd ..
}

analyses_a_launch() {
	gcc -O1 -pthread -o scenes "$ROOT/tests/system/opencl/tracees/scenes.c" -lOpenCL
	chmod 755 scenes
	installed 0 -opencl -json report.json -- ./scenes plain
	report_has '.launches[0].arguments[] | select(.name == "out") | .written == [[12, 76]]'
}

makes_a_plan() {
	gcc -O2 -g -o rows "$ROOT/tests/system/play/tracees/rows.c"
	chmod 755 rows
	as_user phtrace -fragments draw -o rows.pht -- ./rows 8 20 >expected
	installed 0 balance rows.pht -nodes 2 -algo lpt -o plan
}

plays_a_plan() {
	makes_a_plan
	as_user phtrace play plan -json report.json -- ./rows 8 20 >played
	cmp played expected
	report_has '.play.ranks == 2 and .play.moved_calls > 0'
}

does_everything() {
	traces_and_patches
	analyses_a_launch
	plays_a_plan
}
