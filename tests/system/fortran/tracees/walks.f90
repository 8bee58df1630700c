program walks
  implicit none
  real(8), allocatable, volatile :: by_row(:,:), by_column(:,:)
  integer :: i, j, n
  n = 300 + command_argument_count()
  allocate(by_row(n, n + 20), by_column(n, n + 20))
  do i = 1, n
    do j = 1, n + 20
      by_row(i, j) = i
    end do
  end do
  do j = 1, n + 20
    do i = 1, n
      by_column(i, j) = i
    end do
  end do
end program
