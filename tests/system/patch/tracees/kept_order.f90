! Loops whose edits keep an order: extremes, scatters, pipelines and searches. The marks are as in scratch.f90.
module parts
  implicit none
  integer, parameter :: corners = 4, nodes = 37
contains
  real(8) function work(seed)
    integer, intent(in) :: seed
    integer :: round
    work = mod(seed, 50)
    do round = 1, 100
      work = sqrt(work + round) * 1.7d0 + mod(seed, 50) * 1d-3
    end do
  end function

  subroutine extremes(n)
    integer, intent(in) :: n
    integer :: i, place, last
    real(8) :: cost, least, most
    logical :: odd
    least = huge(least); most = 0; place = 0; last = 0; odd = .false.
    do i = 1, n !/= rewrites it
      cost = work(i)
      if (cost < least) then
        place = i
        least = cost
      end if
      if (cost >= most) then
        most = cost
        last = i
        odd = mod(i, 2) == 1
      end if
    end do
    print *, least, place, most, last, odd
  end subroutine

  subroutine scatter(n, node_of, force)
    integer, intent(in) :: n, node_of(corners, n)
    real(8) :: force(2, *), load
    integer :: cell, corner
    do cell = 1, n !/= terms that are folded in order into force
      load = work(cell) * merge(1d5, 1d-3, mod(cell, 7) == 0)
      do corner = 1, corners
        force(1, node_of(corner, cell)) = force(1, node_of(corner, cell)) + load / (corner + 3)
      end do
      if (mod(cell, 3) /= 0) force(2, mod(cell, nodes) + 1) = force(2, mod(cell, nodes) + 1) - (load + 1) / 7
    end do
  end subroutine

  subroutine histogram(n, counts)
    integer, intent(in) :: n
    integer :: counts(*), i, bin
    do i = 1, n !/= atomic
      bin = mod(int(work(i) * 1d6), nodes) + 1
      counts(bin) = counts(bin) + 1
    end do
  end subroutine

  subroutine prints(n)
    integer, intent(in) :: n
    integer :: i
    real(8) :: cost
    do 10 i = 1, n
      cost = work(i)
      if (mod(i, 100) == 0) then
        print 20, i, cost
      end if
20    format (i5, f20.15)
10  continue
  end subroutine

  subroutine filters(n)
    integer, intent(in) :: n
    integer :: i, kept(n), count
    real(8) :: cost
    count = 0
    do i = 1, n
      cost = work(i + 1)
      if (mod(int(cost * 1d6), 9) == 0) then
        count = count + 1
        kept(count) = i
      end if
    end do
    print *, kept(:count)
  end subroutine

  subroutine draws(n, values)
    integer, intent(in) :: n
    real(8) :: values(n), drawn
    integer :: i, length
    call random_seed(size=length)
    call random_seed(put=[(i, i = 1, length)])
    do i = 1, n
      call random_number(drawn)
      values(i) = work(int(drawn * 1000))
    end do
  end subroutine

  subroutine streams(n)
    integer, intent(in) :: n
    integer :: state, done
    real(8) :: cost, digest
    state = 1; done = 0; digest = 0
    do while (done < n)
      done = done + 1
      state = mod(state * 75 + 74, 65537)
      cost = work(state)
      digest = digest / 2 + cost
    end do
    print *, digest
  end subroutine

  integer function first_at(n, wanted)
    integer, intent(in) :: n, wanted
    integer :: i
    real(8) :: cost
    first_at = 0
    do i = 1, n
      cost = work(i) + i
      if (cost < 0) exit
      if (cost > wanted) then
        first_at = i
        return
      end if
    end do
    first_at = -i
  end function
end module

program kept_order
  use parts
  implicit none
  integer, parameter :: cells = 600
  integer :: node_of(corners, cells), counts(nodes) = 0, at, n
  real(8) :: force(2, nodes) = 0.1d0, values(cells)
  node_of = reshape([(mod(at * 11, nodes) + 1, at = 1, corners * cells)], shape(node_of))
  n = cells + command_argument_count()
  call extremes(n)
  call scatter(n, node_of, force)
  call histogram(n, counts)
  call prints(n)
  call filters(n)
  call draws(n, values)
  call streams(n)
  print *, force, counts, values(1::50), first_at(n, 450), first_at(n, 9999), first_at(n - cells, 1)
end program
