! A backward sweep, and a loop that feeds it.
program sweep
  implicit none
  integer, volatile :: given = 90
  integer :: n, step, i, j
  real(8) :: weight(90, 90), v(91, 91)
  n = given
  v = 0
  do step = 1, 6
    do j = 1, n
      do i = 1, n
        weight(i, j) = tan(dble(step + i * j))
      end do
    end do
    do j = n, 1, -1
      do i = n, 1, -1
        v(i, j) = tanh(v(i, j) + v(i + 1, j) + v(i, j + 1)) + atan(weight(i, j))
      end do
    end do
  end do
  print *, v(1, 1), sum(v)
end program
