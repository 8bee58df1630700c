! No marked loop may get a pragma. "unsafe" also rules out the verdicts parallel and reduction.
module state
  implicit none
  real(8) :: scratch, last_seen
contains
  subroutine remember(x)
    real(8), intent(in) :: x
    last_seen = x
  end subroutine

  real(8) function through_module()
    through_module = scratch * 2
  end function

  subroutine stir(k)
    integer :: k
    k = mod(k * 5 + 1, 1009)
  end subroutine

  integer function ticket()
    integer :: next = 0
    next = next + 1
    ticket = next
  end function

  subroutine shift(to, from, m)
    integer :: m, i
    real(8) :: to(m), from(m)
    do i = 1, m ! unsafe
      to(i) = from(i) + 1
    end do
  end subroutine

  subroutine scatter(to, m)
    integer :: m, i
    real(8) :: to(*)
    do i = 1, m ! unsafe
      to(1 + mod(i, 7)) = i
    end do
  end subroutine

  subroutine find(a, m, at)
    integer :: m, at, i
    real(8) :: a(m)
    do i = 1, m ! unsafe
      if (a(i) < 0) return
      a(i) = a(i) + 1
    end do
    at = 0
  end subroutine
end module

program unsafe
  use state
  implicit none
  type :: box
    real(8) :: w(8)
  end type
  real(8), allocatable, target :: a(:)
  real(8), allocatable :: b(:), grid(:,:), work(:)
  real(8), pointer :: p(:)
  real(8) :: s, t, d(3), few(8), hosted, twin, other
  equivalence (twin, other)
  integer :: i, j, k, m, last
  character(len=20) :: text
  m = 1000 + command_argument_count()
  allocate(a(m + 8), b(m + 8), grid(30, m))
  a = [(mod(i * 37, 101) + 0.5d0, i = 1, m + 8)]
  b = 1
  grid = 1

  do i = 4, m ! dependent
    b(i) = b(i - 3) * 0.5d0 + a(i)
  end do

  do i = 1, m ! unsafe
    b(i) = b(i + 1) + 1
  end do

  do j = 2, m ! dependent
    do i = 1, 30
      grid(i, j) = grid(i, j - 1) * 0.5d0 + i
    end do
  end do

  s = 0
  do i = 1, m ! dependent
    s = s + a(i)
    b(i) = s
  end do

  do i = 1, m ! dependent
    s = s * 0.5d0 + a(i)
  end do
  print *, s

  do i = 1, m ! dependent
    s = a(i) - s
  end do
  print *, s

  k = 0
  do i = 1, m ! unsafe
    k = k + a(i) * (-1)**i
  end do
  print *, k

  t = 0
  do i = 1, m ! unsafe
    if (a(i) > 50) t = a(i)
    b(i) = b(i) + t
  end do

  last = 0
  do i = 1, m ! unsafe
    if (a(i) > 99) last = i
  end do
  print *, last

  t = 0
  do i = 1, m ! unsafe
    if (a(i) > t) then
      t = a(i)
      last = last + i
    end if
  end do
  print *, t, last

  k = 0
  do i = 1, m ! unsafe
    if (a(i) > 50) then
      k = k + 1
      b(k) = a(i)
    end if
  end do

  do i = 1, m ! unsafe
    if (a(i) > 100) exit
    b(i) = b(i) + 1
  end do

  do i = 1, m ! unsafe
    if (a(i) < 0) go to 10
    b(i) = b(i) + 1
  end do
10 continue

  rows: do j = 1, m
    do i = 1, 30 ! unsafe
      if (grid(i, j) > 40) cycle rows
      grid(i, j) = 0
    end do
  end do rows

  do i = 1, 5 ! unsafe
    print *, b(i)
  end do

  do i = 1, 50 ! unsafe
    write(text, '(i5)') i
    read(text, *) b(i)
  end do

  do i = 1, 50 ! unsafe
    call random_number(t)
    if (t > 2) b(i) = t
  end do

  do i = 1, m ! unsafe
    call remember(a(i))
  end do
  print *, last_seen

  do i = 1, m ! no-pragma
    scratch = a(i)
    b(i) = b(i) + through_module()
  end do

  do i = 1, m ! no-pragma
    call through_host(i)
  end do

  do j = 1, m ! no-pragma
    call by_hosts_counter()
  end do

  k = 1
  do i = 1, m ! unsafe
    call stir(k)
    b(i) = b(i) + k
  end do

  do i = 1, m ! unsafe
    b(i) = b(i) + ticket()
  end do

  p => a(2:)
  do i = 1, m ! unsafe
    p(i) = a(i) * 0.5d0 + 1
  end do

  d = 0
  do i = 1, m ! unsafe
    do k = 1, 3
      d(k) = d(k) * 0.5d0 + a(i)
    end do
    b(i) = b(i) + d(2)
  end do

  do i = 1, m ! no-pragma
    twin = a(i)
    b(i) = b(i) + other
  end do

  do i = 1, 50 ! no-pragma
    allocate(work(i))
    work = a(i)
    b(i) = b(i) + sum(work)
    deallocate(work)
  end do

  i = 0
  do while (i < m) ! no-pragma
    i = i + 1
    b(i) = b(i) * 2 + a(i)
  end do

  do i = 1, m ! unsafe
    associate (alias => s)
      alias = alias * 0.5d0 + a(i)
    end associate
  end do

  call scatter(few, m)
  call find(b, m, k)
  print *, s, sum(a), sum(b), sum(grid), sum(few(1:7)), k
  call shift(b(2), b(1), m)
contains
  subroutine through_host(at)
    integer, intent(in) :: at
    hosted = a(at) * 2
    b(at) = b(at) + hosted
  end subroutine

  subroutine by_hosts_counter()
    b(j) = b(j) + a(j)
  end subroutine
end program
