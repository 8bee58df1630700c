! Each marked loop is safe. The comment gives its verdict, and the clauses of its pragma but for the schedule.
module shapes
  implicit none
  integer, parameter :: dp = kind(1d0), n = 1000
  type :: particle
    real(dp) :: x(3), mass
  end type
  interface halve
    module procedure scale_many
  end interface
contains
  pure function square(x)
    real(dp), intent(in) :: x
    real(dp) :: square
    square = x * x
  end function

  subroutine split(x, whole, rest)
    real(dp), intent(in) :: x
    real(dp), intent(out) :: whole, rest
    whole = aint(x)
    rest = x - whole
  end subroutine

  subroutine smooth(from, to)
    real(dp), intent(in) :: from(:,:)
    real(dp), intent(inout) :: to(:,:)
    integer :: i, j
    do j = 2, size(from, 2) - 1 ! parallel private(i)
      do i = 2, size(from, 1) - 1 ! parallel
        to(i, j) = from(i - 1, j) + from(i + 1, j) + &
                   ! a comment between the lines
                 & from(i, j - 1) + from(i, j + 1)
      end do
    end do
  end subroutine

  subroutine add_up(a, m, total)
    integer, intent(in) :: m
    real(dp), intent(in) :: a(m)
    real(dp), intent(out) :: total
    integer :: i
    real(dp) :: partial
    partial = 0
    do i = 1, m ! reduction reduction(+:partial)
      partial = partial + a(i)
    end do
    total = partial
  end subroutine

  subroutine scale_column(column, m)
    integer :: m, i
    real(dp) :: column(m)
    do i = 1, m ! parallel
      column(i) = 2 * column(i)
    end do
  end subroutine

  subroutine scale_many(column)
    real(dp) :: column(:)
    column = column / 2
  end subroutine

  subroutine reverse_columns(g, m, work)
    integer :: m, i, j
    real(dp) :: g(40, m), work(40), automatic(m / 25)
    do j = 1, m ! parallel private(i) firstprivate(work) lastprivate(work)
      do i = 1, 40
        work(i) = g(i, j)
      end do
      g(:, j) = work(40:1:-1)
    end do
    do j = 1, m ! parallel none
      automatic = g(1:m / 25, j)
      g(1:m / 25, j) = automatic + automatic(m / 25:1:-1)
    end do
  end subroutine
end module

program safe
  use shapes
  implicit none
  real(dp), allocatable :: a(:), b(:), grid(:,:), next(:,:), flat(:), heap(:)
  type(particle), allocatable :: cloud(:)
  real(dp) :: s, t, u, whole, rest, high, low, prod, d(3), row(40), spare(40), lent(40)
  integer :: i, j, k, m, bits, any_bits, parity, hits, bins(0:15), order(n)
  logical :: all_small, any_large
  m = n + command_argument_count()
  allocate(a(m), b(2 * m), grid(40, m), next(40, m), flat(40 * m), cloud(m))
  b = 0
  next = 0

  do i = 1, m ! parallel
    a(i) = mod(i * 37, 101) + 0.5_dp
  end do

  DO I = 1, M ! parallel private(t)
    T = A(I) + 1
    B(I) = SQUARE(T) - t
  ENDDO

  s = 0
  do i = 1, m ! reduction reduction(+:s)
    s = s + a(i) * 2 - b(i)
  end do
  print *, (s)

  high = -1
  low = 1d9
  do i = 1, m ! reduction reduction(min:low) reduction(max:high)
    high = max(high, a(i))
    if (abs(b(i)) .lt. low) low = abs(b(i))
  end do
  print *, (high), (low)

  prod = 1
  do i = 1, m ! reduction reduction(*:prod)
    prod = prod * merge(2d0, 1d0, a(i) > 99)
  end do
  print *, (prod)

  bits = -1; any_bits = 0; parity = 0
  do i = 1, m ! reduction private(k) reduction(iand:bits) reduction(ior:any_bits) reduction(ieor:parity)
    k = int(a(i))
    bits = iand(bits, k + 256)
    any_bits = ior(k, any_bits)
    parity = ieor(parity, k)
  end do
  print *, (bits), (any_bits), (parity)

  all_small = .true.; any_large = .false.
  do i = 1, m ! reduction reduction(.and.:all_small) reduction(.or.:any_large)
    all_small = all_small .and. a(i) < 200
    any_large = any_large .or. a(i) > 100
  end do
  print *, (all_small), (any_large)

  hits = 0
  counting: do i = 1, m ! reduction reduction(+:hits)
    if (a(i) < 50) cycle counting
    hits = hits + 1
  end do counting
  print *, (hits)

  bins = 0
  do i = 1, m ! reduction private(k) reduction(+:bins)
    k = mod(int(a(i)), 16)
    bins(k) = bins(k) + 1
  end do
  print *, bins

  do j = 1, m ! parallel private(i)
    do i = 1, 40
      grid(i, j) = a(j) + i
      flat((j - 1) * 40 + i) = i - j
    end do
  end do
  call smooth(grid, next)

  do j = 1, m ! parallel private(i) firstprivate(row)
    do i = 1, 40
      row(i) = grid(i, j) * 2
    end do
    b(j) = sum(row) + row(1 + mod(j, 40))
  end do

  do i = 1, m ! parallel
    cloud(i)%x = a(i)
    cloud(i)%mass = i
  end do

  do i = 1, m ! parallel firstprivate(d)
    d(1) = cloud(i)%x(1) - 1
    d(2) = cloud(i)%x(2) - 2
    d(3) = cloud(i)%x(3) - 3
    cloud(i)%mass = cloud(i)%mass + sum(d**2)
  end do

  do i = 1, m ! parallel private(rest, whole)
    call split(a(i), whole, rest)
    b(m + i) = whole - rest
  end do

  do i = 1, m ! parallel firstprivate(u) lastprivate(u)
    if (a(i) > 50) then
      u = 1
    else if (a(i) > 20) then
      u = 2
    else
      u = a(i)
    end if
    b(i) = b(i) + u
  end do
  print *, u

  k = 0
  do i = 1, m ! parallel linear(k:2)
    k = k + 2
    b(k) = b(k) + a(i)
  end do

  do i = 1, m ! parallel
    order(i) = m + 1 - i
  end do
  do i = m, 1, -1 ! parallel private(k)
    k = order(i)
    b(k) = b(k) * 2 - i
  end do

  do j = 1, m ! parallel
    call scale_column(next(:, j), 40)
  end do

  do i = 1, & ! parallel
      m
    block
      real(dp) :: own
      select case (int(a(i)))
      case (:10)
        own = 1
      case default
        own = 2
      end select
      a(i) = a(i) * own
    end block
  end do

  do j = 1, m ! parallel private(i, k) firstprivate(spare)
    do i = 1, 40
      spare(i) = grid(i, j) * 2
    end do
    do k = 1, 40
      next(k, j) = next(k, j) + spare(41 - k)
    end do
  end do

  call reverse_columns(next, m, lent)
  allocate(heap(m / 25))
  do j = 1, m ! parallel firstprivate(heap)
    heap(:) = next(1:m / 25, j) + 1
    a(j) = dot_product(heap, heap)
  end do

  do j = 1, m ! parallel
    forall (i = 1:40) grid(i, j) = grid(41 - i, j) + j
    where (grid(:, j) > 90) next(:, j) = 0
  end do

  do j = 1, m ! parallel
    call halve(next(:, j))
  end do

  call add_up(a, m, u)
  print *, u, sum(b), sum(next), sum(flat), sum(cloud%mass)
end program
