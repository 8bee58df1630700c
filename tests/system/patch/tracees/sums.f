! Valid in both source forms. Its names make a directive of several lines.
      program sums
      implicit none
      integer :: i, n, numbers(500)
      integer :: total_of_all_the_squares, largest_of_all_the_squares
      integer :: square_of_this_number, cube_of_this_number
      n = 500 + command_argument_count()
      do 10 i = 1, n
        numbers(i) = mod(i * 7, 31)
   10 continue
      total_of_all_the_squares = 0
      largest_of_all_the_squares = 0
      squares: do i = 1, n
        square_of_this_number = numbers(i)**2
        cube_of_this_number = square_of_this_number * numbers(i)
        total_of_all_the_squares = total_of_all_the_squares + i
        if (cube_of_this_number > largest_of_all_the_squares) then
          largest_of_all_the_squares = cube_of_this_number
        end if
      end do squares
      print *, total_of_all_the_squares, largest_of_all_the_squares
      end program
