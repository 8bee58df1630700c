c     Scratch in COMMON that a callee sees in another shape.
      subroutine smooth(x, rows, columns)
      integer rows, columns
      double precision x(rows, columns)
      logical verbose
      common /switches/ verbose
      if (verbose) print *, rows
      do j = 2, columns
         do i = 1, rows
            x(i, j) = x(i, j) + x(i, j - 1) / 2
         end do
      end do
      end

      program reshaped
      double precision plane(64), grid(64, 40)
      logical verbose
      common /work/ plane
      common /switches/ verbose
      verbose = command_argument_count() .gt. 0
      do k = 1, 40 !/= own plane
         do i = 1, 64
            plane(i) = i * k
         end do
         call smooth(plane, 8, 8)
         grid(:, k) = plane
      end do
      do k = 1, 40 !/= dependent
         plane(1:32) = k
         call smooth(plane, 4, 8 - k / 40)
         do i = 1, 28 - k / 2
            plane(i + 32) = plane(i)
         end do
         grid(1, k) = grid(1, k) + plane(30)
      end do
      print *, sum(grid), sum(plane)
      end
