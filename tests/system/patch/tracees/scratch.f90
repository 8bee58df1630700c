! Scratch that no plain clause can copy. externals.f holds the procedures that it calls.
module solver
  implicit none
  real(8), allocatable :: pivots(:)
  real(8) :: scale, running
  real(8), private :: hidden(40)
contains
  subroutine solve(column)
    real(8), intent(inout) :: column(40)
    integer :: i
    scale = column(1) + 2
    do i = 1, 40
      pivots(i) = column(i) / scale
    end do
    do i = 1, 40
      column(i) = pivots(41 - i) + scale
    end do
  end subroutine

  subroutine mirror(column)
    real(8), intent(inout) :: column(40)
    hidden = column
    column = hidden(40:1:-1)
  end subroutine

  subroutine carry(column)
    real(8), intent(inout) :: column(40)
    running = running / 2 + column(1)
    column(2) = running
  end subroutine
end module

subroutine smooth(grid, n, given)
  implicit none
  integer :: n, i, j
  real(8) :: grid(n, n), row(0:n + 1), given(n)
  row = 1
  do j = 1, n !/= copies on the heap of row
    do i = 1, n
      row(i) = grid(i, j) + 1
    end do
    do i = 1, n
      grid(i, j) = (row(i - 1) + row(i + 1)) / 3
    end do
  end do
  do j = 1, n !/= copies on the heap of given
    do i = 1, n
      given(i) = grid(i, j) * j
    end do
    do i = 1, n
      grid(i, j) = given(n + 1 - i) / 7
    end do
  end do
end subroutine

subroutine columns(grid)
  use solver, only: solve, mirror, carry
  implicit none
  real(8) :: grid(40, 40)
  integer :: j
  do j = 1, 40 !/= give each thread its own scale and pivots
    call solve(grid(:, j))
  end do
  do j = 1, 40 !/= dependent
    call mirror(grid(:, j))
  end do
  do j = 1, 40 !/= dependent
    call carry(grid(:, j))
  end do
end subroutine

program scratch
  use solver, only: pivots, scale, running
  implicit none
  real(8) :: grid(40, 40), given(40), work(40), lent(40), table(40), beside(40)
  common /named/ work
  common /passed/ lent
  common /mixed/ table, beside
  integer :: i, j
  allocate(pivots(40))
  running = 0
  beside = 3
  grid = reshape([(dble(i), i = 1, 1600)], [40, 40])
  call smooth(grid, 40, given)
  call columns(grid)
  do j = 1, 40 !/= give each thread its own work
    call fill_work(grid(1, j))
    do i = 1, 40
      grid(i, j) = work(41 - i)
    end do
  end do
  do j = 1, 40 !/= plain
    call fill(lent, grid(1, j))
    do i = 1, 40
      grid(i, j) = lent(41 - i)
    end do
  end do
  do j = 1, 40 !/= dependent
    call fill_table(grid(1, j))
    do i = 1, 40
      grid(i, j) = table(41 - i) + beside(i)
    end do
  end do
  print *, sum(grid), given(3), pivots(5), scale, work(7), lent(9), table(2)
end program
