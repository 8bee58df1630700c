! Each procedure's comment gives its evidence.
module recursions
  implicit none
  integer :: calls = 0
contains
  recursive function fib(n) result(f) ! proved
    integer, intent(in) :: n
    integer(8) :: f
    if (n < 0) stop 'fib takes no negative number'
    if (n < 2) then
      f = n
    else
      f = FIB(n - 1) + & ! the larger first
          fib(n - 2)
    end if
  end function fib

  recursive subroutine area(low, high, depth, total) ! proved
    real(8), intent(in) :: low, high
    integer :: depth
    real(8), intent(out) :: total
    real(8) :: left, right, middle
    total = (high - low) / (1 + low * high)
    if (depth == 0) return
    middle = (low + high) / 2
    call area(low, middle, depth - 1, left)
    call area(middle, high, depth=depth - 1, total=right)
    total = left + right
  end subroutine

  recursive subroutine quick_sort(a, low, high) ! observed
    integer :: a(*), low, high, i, j, pivot, moved
    pivot = a((low + high) / 2)
    i = low
    j = high
    do while (i <= j)
      do while (a(i) < pivot)
        i = i + 1
      end do
      do while (a(j) > pivot)
        j = j - 1
      end do
      if (i > j) exit
      moved = a(i); a(i) = a(j); a(j) = moved
      i = i + 1
      j = j - 1
    end do
    if (low < j) call quick_sort(a, low, j)
    if (i < high) call quick_sort(a, i, high)
  end subroutine quick_sort

  recursive subroutine halves(a) ! observed
    real(8), intent(inout) :: a(:)
    integer :: middle
    if (size(a) < 2) return
    middle = size(a) / 2
    call halves(a(:middle))
    call halves(a(middle + 1:))
    a(1) = a(1) / 3 + a(size(a))
  end subroutine

  recursive function paths(n) result(ways) ! proved
    integer, intent(in) :: n
    integer :: ways, step
    ways = 1
    if (n < 3) return
    do step = 1, 3
      ways = ways + paths(n - step)
    end do
  end function

  recursive subroutine overlapping(a, low, high) ! none
    real(8) :: a(*)
    integer :: low, high
    a(high) = a(high) / 2 + a(low)
    if (high - low < 2) return
    call overlapping(a, low, (low + high) / 2)
    call overlapping(a, (low + high) / 2, high)
  end subroutine

  recursive subroutine counted(n) ! none
    integer :: n
    calls = mod(3 * calls + n, 1000)
    if (n < 2) return
    call counted(n - 1)
    call counted(n - 2)
  end subroutine

  recursive subroutine handed_on(n, state) ! none
    integer :: n, state, own
    state = mod(3 * state + n, 1000)
    own = state
    if (n < 2) return
    call handed_on(n - 1, own)
    call handed_on(n - 2, own)
    state = own
  end subroutine
end module

program main
  use recursions
  implicit none
  character(8) :: word
  integer :: depth, n, i, state
  integer, allocatable :: keys(:)
  real(8), allocatable :: values(:)
  real(8) :: total
  call get_command_argument(1, word)
  read (word, *) depth
  n = 2**depth
  allocate (keys(n), values(n))
  do i = 1, n
    keys(i) = mod(i * 7919, 1009)
    values(i) = i
  end do
  state = 1
  call area(0d0, 1d0, depth, total)
  call quick_sort(keys, 1, n)
  call halves(values)
  call overlapping(values, 1, n)
  call counted(depth)
  call handed_on(depth, state)
  print *, fib(depth), paths(depth), total, all(keys(:n - 1) <= keys(2:)), sum(values), calls, state
end program
