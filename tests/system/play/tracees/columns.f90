! Arguments by reference, an internal procedure, and a runtime that sizes its buffers by the kind of file.
program columns
  implicit none
  real(8), allocatable :: a(:, :)
  real(8) :: sums(8), scale
  integer :: j
  read (*, *) scale
  print *, 'scale', scale
  allocate (a(200, 8))
  do j = 1, 8
    call column(j, sums(j))
  end do
  print *, sums, sum(a)
contains
  subroutine column(j, total)
    integer, intent(in) :: j
    real(8), intent(out) :: total
    integer :: i, k
    do i = 1, 200
      a(i, j) = i * j * scale
      do k = 1, 200
        a(i, j) = sqrt(a(i, j)**2 + 1)
      end do
    end do
    total = sum(a(:, j))
  end subroutine
end program
