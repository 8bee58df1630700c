program sums
  implicit none
  include 'count.inc'
  real(8) :: squares(count), &
             total
  integer :: i
  do i = 1, &
      count
    squares(i) = dble(i)**2
  end do
  total = 0
  do i = 1, count
    total = total + squares(i)
  end do
  print *, total
end program
