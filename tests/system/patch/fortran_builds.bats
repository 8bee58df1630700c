#!/usr/bin/env bats
# What -fopenmp changes in a Fortran program besides the patched loops.
# shellcheck source=../cli/helpers.bash
source "$BATS_TEST_DIRNAME/../cli/helpers.bash"

# patched_like_original LEVEL FILE...: also with an argument, which the trace does not have.
patched_like_original() {
	gfortran -g "$@" -o original
	trace 0 -loops -o run.pht -- ./original
	phtrace patch run.pht -all 2>notes | patch -p1
	gfortran -fopenmp "$@" -o patched
	same "$(OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive ./patched)" "$(./original)"
	same "$(OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive ./patched rare)" "$(./original rare)"
}

@test "large local arrays stay static, also in a file that never ran" {
	cat >main.f90 <<-'EOF'
		real(8) :: a(2000), kept
		call table(1, kept)
		do i = 1, 2000
		  a(i) = i / 3d0
		end do
		call table(0, kept)
		if (command_argument_count() > 0) call rare(7)
		print *, a(7), kept
		end
		subroutine table(fills, kept)
		  real(8) :: t(20000), kept
		  integer :: fills
		  if (fills == 1) t = 5
		  kept = t(19999)
		end
	EOF
	printf 'subroutine rare(n)\nreal(8) :: w(2000000)\nw = n\nprint *, w(n)\nend\n' >rare.f90
	patched_like_original -O0 main.f90 rare.f90
	grep -qi 'omp parallel' main.f90
	same "$(grep -ci '^ *save' main.f90 rare.f90 | xargs)" "main.f90:1 rare.f90:1"
}

@test "vector versions of sin and exp keep their elements" {
	cat >main.f90 <<-'EOF'
		real(8) :: a(2000), b(2000)
		do i = 1, 2000
		  b(i) = i * .37d0 + command_argument_count()
		end do
		do i = 1, 2000
		  a(i) = exp(-b(i) / 99) + sin(b(i))
		end do
		print *, a
		end
	EOF
	patched_like_original -O3 main.f90
	contains "$(cat notes)" "vector versions of mathematical functions"
}

@test "a rewrite names neither an absent argument nor a hidden intrinsic" {
	cat >main.f90 <<-'EOF'
		module m
		contains
		  subroutine work(n, a, calls)
		    real(8) :: a(n)
		    integer, optional :: calls
		    do i = 1, n
		      if (present(calls)) calls = calls + 1
		      a(i) = a(i) / 3
		    end do
		  end subroutine
		end module
		use m
		real(8) :: a(2000) = 1, s = 0
		integer :: calls = 0, min = 3
		call work(2000, a, calls)
		if (command_argument_count() > 0) call work(2000, a)
		do i = 1, 2000
		  s = s + a(i) / i
		end do
		print *, calls, s, min
		end
	EOF
	patched_like_original -O0 main.f90
}
