! Heat spreads over a plate. Uses the runtime's array intrinsics and formatted I/O.
program heat
  implicit none
  integer, parameter :: n = 120
  real(8), allocatable :: plate(:, :), next(:, :)
  character(40) :: text
  real(8) :: total
  integer :: i, j, step

  allocate(plate(n, n), source=0d0)
  plate(:, 1) = [(sin(i / 10d0), i = 1, n)]
  next = plate
  do step = 1, 200
    do j = 2, n - 1
      do i = 2, n - 1
        next(i, j) = (plate(i - 1, j) + plate(i + 1, j) + plate(i, j - 1) + plate(i, j + 1)) / 4
      end do
    end do
    plate = next
    if (mod(step, 20) == 0) print '(i4, es25.16, 2i4)', step, sum(plate), maxloc(plate(:, 2:))
  end do
  write(text, *) sum(matmul(plate, transpose(cshift(plate, 3))))
  read(text, *) total
  print *, total, count(plate > 0.1d0)
end program
