#!/usr/bin/env bats
# Verdicts and pragmas for DO loops. A comment after each DO says what is expected.
load helpers

# meets SOURCE
meets() {
	local faults
	faults=$(jq -r --rawfile source "$1" --arg file "${1##*/}" -f "$BATS_TEST_DIRNAME/verdicts.jq" report.json)
	[[ -z $faults ]] || fail "$faults"
}

# with_pragmas SOURCE: prints it with the pragma of each safe loop.
with_pragmas() {
	jq -r --rawfile source "$1" --arg file "${1##*/}" '
		[.loops[] | select(.pragma and (.file | endswith($file)))] as $loops | $source | split("\n") | to_entries[] |
		(.key + 1) as $line | ([$loops[] | select(.line == $line).pragma][0] // empty), .value' report.json
}

# check SOURCE FLAG...: the expectations hold, and the program prints the same under all its pragmas.
check() {
	compile "$@"
	trace 0 -loops -reassociate -- ./program
	meets "$TRACEES/$1"
	with_pragmas "$TRACEES/$1" >"parallel_$1"
	gfortran -w -fopenmp -ffree-line-length-none -I"$TRACEES" -o parallel "parallel_$1"
	same "$(OMP_NUM_THREADS=3 OMP_WAIT_POLICY=passive limited ./parallel)" "$(./program)"
}

@test "safe loops at -O0" {
	check safe.f90 -O0
}

@test "safe loops at -O2" {
	check safe.f90 -O2
}

@test "loops that must not be called safe" {
	for level in "${LEVELS[@]}" -O3; do
		check unsafe.f90 "$level"
	done
}

@test "an array expression has no order, unless it calls a function of the program" {
	cat >whole.f90 <<-'EOF'
		real(8) :: a(999), b(999), top
		call random_number(a)
		b(:) = 2
		b(2:) = b(:998) + sqrt(a(2:))
		top = maxval(sqrt(a + b))
		a = [(next(), i = 1, 999)]
		print *, top, a(9)
		contains
		real(8) function next()
		top = top / 2 + 1; next = top
		end function
		end
	EOF
	gfortran -g -O1 whole.f90 -o program
	trace 0 -loops -- ./program
	same "$(jq -r '[.loops[] | "\(.line):\(.verdict):\(.pragma)"] | unique | join(" ")' report.json)" \
		"3:parallel:null 4:parallel:null 5:reduction:null 6:unknown:null"
}

@test "fixed form" {
	for level in "${LEVELS[@]}"; do
		check cards.f "$level"
	done
}

@test "a module is found in the files beside its user, and one that is missing hides what it declares" {
	cat >shared.f90 <<-'END'
		module shared
		  real(8) :: values(5000), spare
		end module
	END
	cat >user.f90 <<-'END'
		program user
		  use shared
		  do i = 1, 5000
		    spare = i
		    values(i) = spare * spare
		  end do
		  print *, sum(values)
		end program
	END
	gfortran -g -o program shared.f90 user.f90
	trace 0 -loops -- ./program
	report_has '.loops[] | select(.line == 3).pragma | contains("lastprivate(") and contains("spare")'
	rm shared.f90
	trace 0 -loops -- ./program
	report_has '.loops[] | select(.line == 3) | .pragma == null'
}
