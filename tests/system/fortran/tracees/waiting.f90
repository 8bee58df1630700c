! Allocates, waits for a line, and then uses its arrays.
module state
  implicit none
  real(8), allocatable :: grid(:,:)
contains
  subroutine serve(column, n)
    real(8) :: column(:)
    integer :: n, i, status
    real(4), volatile :: work(n)
    print '(a)', 'ready'
    flush(6)
    read(*, *, iostat=status)
    do i = 1, n
      work(i) = i
    end do
    column(2) = 1
    grid(3, 4) = 2
  end subroutine
end module

program waiting
  use state
  implicit none
  real(8), allocatable :: a(:,:)
  integer :: n
  n = 101 + command_argument_count()
  allocate(a(0:n - 1, 3), grid(-1:9, 5))
  call serve(a(:, 1), n)
  call use_whole(a)
  print '(a)', 'done'
contains
  subroutine use_whole(whole)
    real(8), allocatable :: whole(:,:)
    if (size(whole) < 0) print *, whole
  end subroutine
end program
