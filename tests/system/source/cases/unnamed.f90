! Procedures that a loop runs though its text does not name them.
module kinds
  integer :: ended, added, assigned, shown, chosen
  real :: a(99)
  type guard
    integer :: level
  contains
    final :: finish
  end type
  type holder
    type(guard) :: inner
  end type
  type cell
    integer :: value
  contains
    procedure :: show => show_cell
  end type
  interface operator(+)
    module procedure add
  end interface
  interface assignment(=)
    module procedure unwrap
  end interface
contains
  subroutine finish(self)
    type(guard) :: self
    if (self%level > 50) ended = ended + 1
  end subroutine
  integer function add(left, right)
    type(cell), intent(in) :: left
    integer, intent(in) :: right
    added = added + 1
    add = left%value + right
  end function
  subroutine unwrap(target, source)
    real, intent(out) :: target
    type(cell), intent(in) :: source
    assigned = assigned + 1
    target = source%value
  end subroutine
  subroutine show_cell(self)
    class(cell), intent(in) :: self
    shown = shown + 1
  end subroutine
  real function callback(x)
    chosen = chosen + 1
    callback = x
  end function
  subroutine hold(i)
    type(holder) :: local
    local%inner%level = i
  end subroutine
end module

subroutine loops(n, c)
  use kinds
  type(cell) :: c
  logical :: odd
  do i = 1, n !//= ended=reduction(+),bypassed i=counter hides
    call hold(i)
  end do
  do i = 1, n !//= a[]=disjoint added=reduction(+),bypassed i=counter hides
    a(i) = c + i
  end do
  do i = 1, n !//= a[]=disjoint assigned=reduction(+),bypassed i=counter hides
    a(i) = c
  end do
  do i = 1, n !//= c[]=obscure shown=reduction(+),bypassed i=counter hides
    call c%show()
  end do
  do i = 1, n !//= chosen=reduction(+),bypassed i=counter hides
    call integrate(callback)
  end do
  do i = 1, n !//= odd=reduction(^) i=counter
    odd = odd .neqv. a(i) > 0
    odd = a(i) > 9 .eqv. odd
  end do
  do i = 1, n !//= k=reduction(+) i=counter
    k = merge(k + i, k, a(i) > 0)
  end do
end
