#!/usr/bin/env bats
# A short outer loop is collapsed with its body, and brief neighbours share a parallel region.
# shellcheck source=helpers.bash
source "$BATS_TEST_DIRNAME/helpers.bash"

directives() {
	grep -oP '(#pragma |!\$)omp \K(end )?(parallel( for| do)?|for|do)' "$1" | paste -sd,
}

@test "only a rectangular nest whose loops are both safe is collapsed, and only neighbours share a region" {
	cp "$TRACEES/nests.c" .
	trace_built nests.c gcc -O1
	same "$(jq -c '[.loops[] | select(.pragma // "" | contains("collapse(2)")) | .line]' report.json)" \
		"[$(grep -n '// collapsed' nests.c | cut -d: -f1)]"
	phtrace patch run.pht 2>notes | patch -p1
	grep -F 'reduction(+:count) collapse(2)' nests.c
	# The loop of row_work runs in three others, and gets no region inside theirs.
	same "$(directives nests.c)" 'parallel for,parallel for,parallel for,parallel,for,for,parallel for'
	prints_the_same nests.c gcc -O1
	prints_the_same nests.c clang -O1
}

@test "Fortran gets the same" {
	cp "$TRACEES/nests.f90" .
	trace_built nests.f90 gfortran -O1
	phtrace patch run.pht 2>notes | patch -p1
	grep -F 'collapse(2)' nests.f90
	same "$(directives nests.f90)" 'parallel do,parallel,do,do,end parallel'
	prints_the_same nests.f90 gfortran -O1
}

@test "a loop that feeds a backward wavefront goes down too, unless it leaves a last value" {
	cp "$TRACEES"/sweep.{c,f90} .
	trace_built sweep.c gcc -O1
	phtrace patch run.pht 2>notes | patch -p1
	same "$(grep -oP 'for \(int j = n - 1; j >= 1; j--\) *\K.*' sweep.c)" '// feeds it'
	same "$(grep -c 'omp parallel' sweep.c)" 3
	prints_the_same sweep.c gcc -O1
	trace_built sweep.f90 gfortran -O1
	phtrace patch run.pht 2>notes | patch -p1
	same "$(grep -c 'do j = n, 1, -1' sweep.f90)" 2
	prints_the_same sweep.f90 gfortran -O1
}
