! Folds whose every bit is printed, the last values of counters, and large local arrays.
module kernels
  implicit none
  integer, parameter :: sp = kind(1.0), dp = kind(1d0)
  type tally
    integer(8) :: steps
    real(dp) :: mass
  end type
contains
  real(dp) function slow(i, rounds)
    integer, intent(in) :: i, rounds
    integer :: round
    slow = i
    do round = 1, rounds
      slow = sqrt(slow + round)
    end do
  end function

  subroutine sums(a, lo, hi, stride)
    integer, intent(in) :: lo, hi, stride
    real(dp), intent(in) :: a(*)
    real(dp) :: s, p, least, bins(4), x
    real(sp) :: narrow
    type(tally) :: t
    integer :: i, j
    s = 0.1d0
    p = 1
    narrow = 16777216
    least = a(1)
    bins = 0
    t = tally(5, 0)
    do i = lo, hi !/= terms
      s = s + slow(i, 3) * a(i) - 1.5d-3 * a(i)**2 ! each term rounds
    end do
    print *, s, i
    rows: do j = hi, lo, -stride !/= terms
      if (a(j) < -2) cycle rows
      if (a(j) > 0) narrow = a(j) * 3 + &
        a(j) + narrow
      NARROW = narrow - real(a(j), sp)
      p = p * (1 + a(j) / 1000)
    end do rows
    print *, narrow, p, j
    do i = lo, hi !/= blocks
      if (a(i) < least) least = a(i)
    end do
    do i = lo, hi !/= accumulator
      t%steps = t % steps + mod(i * i, 7)
    end do
    do i = lo, hi / 20 !/= ordered region
      x = slow(i, 400)
      bins(mod(i, 4) + 1) = bins(mod(i, 4) + 1) + x
    end do
    print *, least, t%steps, bins
  end subroutine

  subroutine bump(b, lo, hi)
    integer :: b(*), lo, hi, i
    do i = lo, hi !/= no iteration
      b(i) = b(i) + i
    end do
    print *, i
  end subroutine
end module

program folds
  use kernels
  implicit none
  real(dp) :: a(2000000)
  integer :: b(500), i, n
  logical :: odd
  n = 500 + command_argument_count()
  do i = 1, n !/= plain
    a(i) = sin(dble(i)) * 3
    b(i) = i
  end do
  odd = .false.
  do i = 1, n !/= plain
    odd = odd .eqv. a(i) > 1
  end do
  print *, odd
  call sums(a, 1, n, 3)
  call sums(a, 7, n - 500, 3)
  call bump(b, 1, n)
  call bump(b, 7, n - 500)
  call cards(n)
end
