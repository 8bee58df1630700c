c     The external procedures of scratch.f90.
      subroutine fill(to, from)
      double precision to(40), from(40)
      do i = 1, 40
         to(i) = from(i) + i
      end do
      end

      subroutine fill_work(from)
      double precision work(40), from(40)
      common /named/ work
      call fill(work, from)
      end

      subroutine fill_table(from)
      double precision table(40), beside(40), from(40)
      common /mixed/ table, beside
      call fill(table, from)
      end
