! Lets heat spread from one edge of a plate.
program heat
  implicit none
  integer, parameter :: n = 400
  real(8), allocatable :: grid(:, :), next(:, :)
  integer :: i, j, step

  allocate (grid(0:n + 1, 0:n + 1), next(n, n))
  grid = 0
  grid(:, 0) = 100
  do step = 1, 200
    do j = 1, n
      do i = 1, n
        next(i, j) = (grid(i - 1, j) + grid(i + 1, j) + grid(i, j - 1) + grid(i, j + 1))/4
      end do
    end do
    grid(1:n, 1:n) = next
  end do
  print *, grid(n/2, 10)
end program
