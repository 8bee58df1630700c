! As wavefronts.c.
!/= wavefront
subroutine relax(u, n)
  implicit none
  integer :: n, i, j
  real(8) :: u(64, 64), mean
  do j = 2, n - 1
    do i = 2, n - 1
      mean = (u(i - 1, j) + u(i + 1, j - 1) + u(i, j + 1)) / 3
      u(i, j) = sin(mean) + cos(mean) + exp(-mean) + atan(mean)
    end do
  end do
end subroutine

!/= wavefront
subroutine backwards(u, n)
  implicit none
  integer :: n, i, j
  real(8) :: u(64, 64)
  rows: do j = n - 1, 1, -1
    columns: do i = n - 1, 2, -1
      u(i, j) = sin(u(i + 1, j)) + cos(u(i - 1, j + 1)) + atan(u(i, j))
    end do columns
  end do rows
end subroutine

!/= strips
subroutine smooth(u, n)
  implicit none
  integer :: n, i, j
  real(8) :: u(64, 64), mean
  do j = 2, n
    do i = n - 1, 1, -1
      mean = (u(i + 1, j) + u(i, j - 1)) / 2
      u(i, j) = sin(mean) + cos(mean) + exp(-mean) + atan(mean)
    end do
  end do
end subroutine

!/= none
subroutine mirrors(u, n)
  implicit none
  integer :: n, i, j
  real(8) :: u(64, 64)
  do j = 2, n
    do i = 2, n
      u(i, j) = sin(u(i - 1, j)) + cos(u(n + 1 - i, j - 1))
    end do
  end do
end subroutine

program wavefronts
  implicit none
  real(8), save :: u(64, 64) = 1
  character(16) :: argument
  integer :: n
  call get_command_argument(1, argument)
  read (argument, *) n
  call relax(u, mod(n, 64))
  call backwards(u, mod(n, 64))
  call smooth(u, mod(n, 64))
  call mirrors(u, mod(n, 64))
  print *, sum(u)
end program
