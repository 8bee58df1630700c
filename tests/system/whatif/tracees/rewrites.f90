! Marked as rewrites.c is.
program rewrites
  implicit none
  real(8) :: a(24, 24), b(24, 24), c(24, 24), s
  integer :: n, i, j, k
  character(8) :: word = '7'
  if (command_argument_count() > 0) call get_command_argument(1, word)
  read (word, *) n
  a = reshape([(mod(i, 7) / 3d0, i = 1, 576)], [24, 24])
  b = transpose(a) + 1
  c = 0
  do i = 1, n !/= order j k i
    do j = 1, n
      s = 0
      do k = 1, n
        s = s + a(i, k) * &
                b(k, j)
      end do
      c(i, j) = s
    end do
  end do



  Columns: DO J = N, 1, -2 !/= tile 3
    ! A remark stays with its statement.
    DO I = 1, J
      IF (I > 1) THEN
        B(I, J) = B(I, J) + C(J, I)
      END IF
    END DO
  END DO Columns



  do i = 1, n !/= interchange
    do j = 1, n
      s = a(i, j); a(i, j) = b(i, j) ! Statements of one line move together.
      if (i > j) then; s = s / 3; end if; b(i, j) = s
    end do
  end do
  do i = 1, n !/= interchange: beside a DO
    do j = 1, n; c(i, j) = c(i, j) + 1; end do
  end do
  print '(3z17)', ((a(i, j), b(i, j), c(i, j), i = 1, 24), j = 1, 24)
end program
