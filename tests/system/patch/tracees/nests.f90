! A short outer loop, and brief loops that follow each other.
module fields
  implicit none
  real(8) :: image(60, 41, 3) = 0, x(4000) = 0, y(4000) = 0
contains
  subroutine rectangle(planes, rows)
    integer, intent(in) :: planes, rows
    integer :: plane, row, column
    do plane = 1, planes
      do row = 1, rows
        do column = 2, 60
          image(column, row, plane) = sqrt(image(column - 1, row, plane) + row + plane) / column
        end do
      end do
    end do
  end subroutine

  subroutine step(n)
    integer, intent(in) :: n
    integer :: i
    do i = 2, n
      y(i) = sqrt(x(i) + x(i - 1) + i) / 3
    end do
    ! The next one needs all of y.
    do i = 2, n
      x(i) = sqrt(y(n + 2 - i) + y(i)) / 5
    end do
  end subroutine
end module

program nests
  use fields
  implicit none
  integer :: time
  call rectangle(3 + command_argument_count(), 41 + command_argument_count())
  do time = 1, 40
    call step(4000 + command_argument_count())
  end do
  print '(2z17)', image(60, 7, 2), x(5)
end program
