! Each kind of array is written once and read once, by procedures that the optimiser cannot see into.
module field
  implicit none
  type :: cell
    real(8) :: w(4)
    real(8), allocatable :: v(:)
    integer, pointer :: p(:,:) => null()
  end type
  real(8), allocatable :: grid(:,:)
  real(8) :: table(0:9, 3)
  type(cell) :: shared
  real(8) :: total = 0
contains
  subroutine fill(x)
    real(8), intent(out) :: x(:,:)
    integer :: i, j
    do j = 1, size(x, 2)
      do i = 1, size(x, 1)
        x(i, j) = i + j
      end do
    end do
  end subroutine

  subroutine make(y, n)
    real(8), allocatable, intent(out) :: y(:)
    integer :: n
    allocate(y(-2:n - 3))
  end subroutine
end module

subroutine pass(w, n)
  use field
  implicit none
  integer :: n, i
  real(8) :: w(*)
  do i = 1, n
    w(i) = i
  end do
  do i = 1, n
    total = total + w(i)
  end do
end subroutine

subroutine automatic(n)
  implicit none
  integer :: n, count
  real(8) :: work(n, 3), first(10), second(5, 6)
  common /block/ count, first, second
  call pass(work, 3 * n)
  call pass(first, 10)
  call pass(second, 30)
end subroutine

subroutine explicit(e, n)
  implicit none
  integer :: n, count
  real(8) :: e(0:n - 1, 2)
  real(8) :: first(10), other(30)
  common /block/ count, first, other
  e(3, 2) = count
end subroutine

subroutine scratch(n)
  implicit none
  integer :: n
  real(8), allocatable :: buffer(:)
  allocate(buffer(n))
  call pass(buffer, n)
end subroutine

program arrays
  use field
  implicit none
  real(8), allocatable :: a(:,:), made(:), plain(:), turned(:,:)
  real(8), pointer, contiguous :: p(:)
  type(cell) :: x
  type(cell), allocatable :: cells(:)
  class(cell), allocatable :: poly
  real(8) :: fixed(0:99, 50)
  integer :: i, n
  n = 100 + command_argument_count()
  allocate(a(0:n - 1, 50), p(n), grid(n, 7))
  allocate(plain(0:n - 1))
  allocate(x%v(n), shared%p(3, n), cells(3), poly)
  allocate(poly%v(n))
  do i = 1, 3
    allocate(cells(i)%v(n))
    call pass(cells(i)%v, n)
  end do
  call fill(a)
  call fill(grid)
  call fill(fixed)
  call explicit(a, n)
  call make(made, n)
  call pass(made, n)
  call pass(p, n)
  call pass(plain, n)
  call pass(x%v, n)
  call pass(poly%v, n)
  call pass(table, 30)
  shared%p(2, 5) = 1
  call automatic(n)
  do i = 1, 2
    call scratch(i * n)
  end do
  allocate(turned(10, 20))
  deallocate(turned)
  allocate(turned(20, 10))
  call fill(turned)
  print *, total, a(1, 1) + grid(1, 1) + fixed(1, 1) + turned(1, 1)
end program
