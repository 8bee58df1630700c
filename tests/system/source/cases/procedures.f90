! What phtrace-source says of each loop is in the comment on its line.
module tools
  implicit none
  type :: cell
    real :: x(3), mass
    real, allocatable :: own(:)
    real, pointer :: shared(:)
  end type
  real :: total, table(0:9)
  interface
    subroutine unseen(from, to)
      real, intent(in) :: from
      real, intent(out) :: to
    end subroutine
  end interface
contains
  subroutine fill(v, m, x)
    integer :: m, k
    real :: v(0:m - 1), x
    do k = 0, m - 1
      v(k) = x
    end do
  end subroutine

  subroutine double(v)
    real :: v(:)
    v = 2 * v
  end subroutine

  subroutine clear(v)
    real, intent(out) :: v(:)
    v = 0
  end subroutine

  subroutine clear_column(g, j)
    real :: g(4, 9)
    integer :: j
    g(:, j) = 0
  end subroutine

  subroutine add(s, x)
    real :: s, x
    s = s + x
  end subroutine

  real function norm(v, m)
    integer :: m
    real :: v(m)
    real, allocatable :: squares(:)
    allocate(squares(m))
    squares = v**2
    norm = sqrt(sum(squares))
  end function

  recursive integer function depth(k) result(d)
    integer :: k
    d = 0
    if (k > 1) d = depth(k / 2) + 1
  end function
end module

subroutine calls(a, g, n, cells, s)
  use tools, sum_of_all => total
  implicit none
  integer :: n, i
  real :: a(n), g(4, 9), wide(6, 6), w(4), t, u, s
  real, allocatable :: heap(:), plane(:, :)
  type(cell) :: cells(n), one
  do i = 1, n !//= g[]=disjoint i=counter
    call fill(g(:, i), 4, a(i))
  end do
  do i = 1, n !//= w[]=private,later a[]=disjoint i=counter
    call fill(w, 4, a(i))
    a(i) = norm(w, 4)
  end do
  do i = 1, n !//= a[]=disjoint i=counter
    call fill(a(2 * i), 2, 0.0)
  end do
  do i = 1, n !//= a[]=shifted(output,1) i=counter
    call fill(a(2 * i), 3, 0.0)
  end do
  do i = 1, 8 !//= g[]=obscure i=counter
    call fill(g(1, i), 8, 0.0)
  end do
  do i = 1, 4 !//= g[]=disjoint i=counter
    call double(g(i, :))
  end do
  do i = 1, n !//= plane[]=disjoint i=counter
    call double(plane(:, i))
  end do
  do i = 1, n !//= a[]=disjoint i=counter
    call double(a(2 * i:2 * i + 1))
  end do
  do i = 1, n !//= w[]=private a[]=disjoint i=counter
    call clear(w)
    w(2) = a(i)
    a(i) = sum(w)
  end do
  do i = 1, 9 !//= g[]=disjoint i=counter
    call clear_column(g, i)
  end do
  do i = 1, 6 !//= wide[]=obscure i=counter
    call clear_column(wide, i)
    wide(1, i) = 1
  end do
  do i = 1, n !//= s=reduction(+) i=counter
    call add(s, a(i))
  end do
  do i = 1, n !//= u=private a[]=disjoint i=counter hides
    call unseen(a(i), u)
    a(i) = u
  end do
  do i = 1, n !//= a[]=disjoint i=counter
    a(i) = depth(i)
  end do
  do i = 1, n !//= sum_of_all=reduction(+) i=counter
    sum_of_all = sum_of_all + a(i)
  end do
  do i = 1, size(heap) !//= heap[]=disjoint i=counter
    heap(i) = heap(i) / size(heap)
  end do
  do i = 1, 9 !//= heap[]=private,later a[]=disjoint i=counter
    heap = g(:, i)
    a(i) = sum(heap)
  end do
  do i = 1, 9 !//= a[]=disjoint heap[]=carried i=counter
    a(i) = size(heap)
    heap = g(1:i, 1)
  end do
  do i = 1, size(one%own) !//= one%own*=disjoint i=counter
    one%own(i) = i
  end do
  do i = 1, n !//= cells*=disjoint i=counter
    cells(i)%own = cells(i)%mass
  end do
  do i = 1, n !//= cells*=obscure i=counter
    cells(i)%shared(1) = i
  end do
  do i = 1, n !//= one%mass*=reduction(+) i=counter
    one%mass = one%mass + cells(i)%x(2)
  end do
  do i = 1, n !//= a[]=disjoint i=counter
    block
      real, allocatable :: mine(:)
      allocate(mine(i))
      mine = a(i)
      a(i) = sum(mine)
    end block
  end do
  associate (alias => t, whole => heap)
    do i = 1, n !//= t=private,later,bypassed a[]=disjoint i=counter aliases
      t = a(i)
      a(i) = alias
    end do
    do i = 1, n !//= whole*=disjoint i=counter
      whole(i) = i
    end do
  end associate
  do i = 1, n !//= n=private,later i=counter obstacle: it changes n, which its bounds use
    n = 3
  end do
end

subroutine storage(a, n)
  real :: a(n), twin(4)
  integer :: bits(4)
  common /block/ x, y(9)
  equivalence (twin, bits)
  namelist /settings/ m, t
  shifted(v) = v + t
  do i = 1, 9 !//= y[]=disjoint a[]=disjoint i=counter
    call set_same(i)
    a(i) = y(i) + x
  end do
  do i = 1, 9 !//= y[]=disjoint i=counter aliases
    y(i) = other()
  end do
  do i = 1, n !//= twin[]=private,later,bypassed a[]=disjoint i=counter aliases obstacle: twin shares its storage
    twin = a(i)
    a(i) = twin(1) + bits(2)
  end do
  do i = 1, m !//= t=private,later a[]=disjoint i=counter
    t = a(i)
    a(i) = t * t
  end do
  do i = 1, n !//= t=private,later,bypassed a[]=disjoint i=counter
    t = i
    a(i) = shifted(a(i))
  end do
  do i = 1, n !//= a[]=disjoint i=counter
    call inside(i)
  end do
  do 10 i = 1, n !//= j=private y[]=sometimes a[]=disjoint i=counter
    if (a(i) < 0) go to 10
    do 20 j = 1, 9
20  y(j) = a(i)
    a(i) = sum(y)
10 continue
  do i = n, 1, m !//= a[]=disjoint i=counter
    a(i) = 0
  end do
contains
  subroutine inside(k)
    a(k + n) = k
  end subroutine
end

subroutine set_same(k)
  common /block/ x, y(9)
  y(k) = x
end

function other()
  common /block/ z(10)
  other = z(2)
end

subroutine counters(a, n)
  real :: a(n)
  do i = 1, n !//= a[]=disjoint i=counter hides
    call relay(a, i)
  end do
  do i = 1, n !//= j=private a[]=disjoint i=counter
    do j = 1, 9
      if (a(i) > j) go to 30
    end do
    a(i) = j
30  continue
  end do
40 do i = 1, n !//= a[]=disjoint i=counter obstacle: line 233 jumps to a label of it
    a(i) = a(i) - 1
  end do
  if (a(1) > 0) go to 40
end

subroutine relay(a, k)
  real :: a(*)
  a(k) = elsewhere(k)
end

subroutine hidden(a, n, z)
  real :: a(n)
  real, target :: t
  complex :: z(n)
  do i = 1, n !//= calls*=carried a[]=disjoint i=counter
    block
      integer, save :: calls = 0
      calls = calls + 1
      a(i) = calls
    end block
  end do
  do i = 1, n !//= total=reduction(+) i=counter obstacle: it holds a BLOCK with a USE statement, whose names no clause can give
    block
      use tools, only: total
      total = total + a(i)
    end block
  end do
  do i = 1, n !//= i=counter t=obscure,reachable hides aliases
    call through_pointer(t)
  end do
  do i = 1, n !//= z[]=disjoint i=counter
    z(i)%re = z(i)%im
  end do
contains
  subroutine through_pointer(x)
    real, target :: x
    real, pointer :: p
    p => x
    p = p + 1
  end subroutine
end

module generic
  interface put
    module procedure put_one, put_all, put_count
  end interface
  integer :: count
contains
  subroutine put_one(x)
    x = 1
  end subroutine
  subroutine put_all(x)
    real :: x(:)
    x(1) = 1
  end subroutine
  subroutine put_count(k)
    count = count + k
  end subroutine
end module

module more_generic
  interface put
    subroutine put_wide(x)
      real(8) :: x
    end subroutine
  end interface
end module

subroutine specifics(a, n)
  use generic
  real :: a(n)
  do i = 1, n !//= a[]=disjoint i=counter
    call put(a(i))
  end do
  do i = 1, n !//= a[]=reused,later i=counter
    call put(a)
  end do
  do i = 1, n !//= count=reduction(+),bypassed i=counter
    call put(1)
  end do
end

subroutine extended(a, n)
  use more_generic
  use generic
  real(kind(1d0)) :: a(n)
  do i = 1, n !//= a[]=obscure count=reduction(+),bypassed i=counter hides
    call put(a(i))
  end do
end

subroutine missing(n)
  use absent
  integer :: i, n
  do i = 1, n !//= values*=disjoint i=counter
    values(i) = i
  end do
  do i = 1, n !//= spare*=reused i=counter
    spare = i
  end do
  do k = 1, n !//= unread: k may be declared in a module or included file that was not found; give its folder with -cflags
  end do
end

subroutine vague(u)
  do i = 1, 9 !//= unread: line 339 was not understood
    u = 1
  end do
  sync all
end
