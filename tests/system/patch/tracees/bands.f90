! Wavefronts whose loops over rows lie in other procedures. A mark names the edit of the one after it.
module planes
  implicit none
  integer, parameter :: most = 1003, columns = 8, depth = 6
  real(8) :: v(columns, 0:most, 0:depth), weight(columns, most)
  integer :: rows
contains
!/= band
subroutine weigh(k)
  integer :: k, i, j
  do j = 1, rows
    do i = 1, columns
      weight(i, j) = 1d0 / (k + i + j)
    end do
  end do
end subroutine

!/= waiting
subroutine substitute(k, last)
  integer :: k, last, i, j
  real(8) :: total
  do j = last, 1, -1
    total = 1
    do i = 1, columns
      total = total + v(i, j + 1, k) * weight(i, j)
      v(i, j, k) = total + v(i, j, k - 1) / 2
    end do
  end do
end subroutine

!/= bands
subroutine sweep()
  integer :: k
  do k = 1, depth
    call weigh(k)
    call substitute(k, rows)
  end do
end subroutine
end module

program bands
  use planes
  implicit none
  character(16) :: word
  call get_command_argument(1, word)
  read (word, *) rows
  v = 0
  call sweep()
  print *, v(columns, 1, :), v(columns, rows, :)
end program
