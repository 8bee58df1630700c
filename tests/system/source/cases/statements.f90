! What phtrace-source says of each loop is in the comment on its line.
subroutine loops(a, g, n, order)
  real :: a(*), g(n, n), w(n), d(3), t, u, odd(-1:1)
  integer :: order(n)
  real, pointer :: p(:)
  real, target :: b(99)
  complex :: z
  logical :: found
  external :: f
  do i = 2, n !//= t=private,later u=private,later i=counter
    t = a(i); u = t
  end do
  do i = 2, n !//= j=private i=counter
    do j = 1, n
    enddo
  end do
  do i = 2, n !//= u=sometimes i=counter
    if (a(i) > 0) u = 1
  end do
  do i = 2, n !//= t=carried u=private,later i=counter
    if (a(i) > 0) goto 10
    t = 1
    10 u = t
  end do
  do i = 2, n !//= j=private t=private,later u=private,later i=counter
    do j = 1, n
    t = 1
    enddo
    u = t
  end do
  do i = 2, n !//= j=private t=private,later u=private,later i=counter
    do j = 1, 2
    t = 1
    enddo
    u = t
  end do
  do i = 2, n !//= u=reduction(+) i=counter
    u = a(i) - (2 - a(i)) + u
  end do
  do i = 2, n !//= u=carried i=counter
    u = a(i) - u
  end do
  do i = 2, n !//= u=carried i=counter
    u = u + u * a(i)
  end do
  do i = 2, n !//= u=carried i=counter
    u = u + 1; u = u * 2
  end do
  do i = 2, n !//= u=carried i=counter
    u = u + z
  end do
  do i = 2, n !//= k=carried i=counter
    k = k + a(i)
  end do
  do i = 2, n !//= u=reduction(max) i=counter
    if (u < a(i)) u = a(i)
  end do
  do i = 2, n !//= u=carried i=counter
    if (u < a(i)) u = a(i - 1)
  end do
  do i = 2, n !//= u=reduction(max) t=reduction(max) i=counter
    if (u < a(i)) then; u = a(i); t = 1; endif
  end do
  do i = 2, n !//= k=linear(-3),later t=private,later i=counter
    k = k - 3; t = k
  end do
  do i = 2, n !//= k=carried i=counter
    20 k = k + 1; if (a(k) > 0) goto 20
  end do
  do i = 2, n !//= u=obscure i=counter hides
    call f(u, i)
  end do
  do i = 2, n !//= a*=disjoint i=counter
    a(2 * i) = a(2 * i + 1) + a(1)
  end do
  do i = 2, n !//= a*=shifted(flow,3) i=counter
    a(i) = a(i - 3)
  end do
  do i = 2, n !//= a*=shifted(anti,1) i=counter
    a(i) = a(n)
  end do
  do i = 2, n !//= a*=obscure i=counter
    a(order(i)) = 0
  end do
  do i = 2, n !//= a*=shifted(output,1) i=counter
    a(i / 2) = 0
  end do
  do i = 2, n !//= k=private,later a*=disjoint i=counter
    k = i + 1; a(k) = a(i + 1)
  end do
  do i = 2, n !//= g[]=disjoint i=counter
    g(:, i) = g(:, i) + g(:, 1)
  end do
  do i = 2, n !//= g[]=shifted(flow,1) i=counter
    g(:, i) = g(i, :)
  end do
  do i = 2, n !//= j=private a*=disjoint i=counter
    do j = 1, n; a(i * n + j) = 0; enddo
  end do
  do i = 2, n !//= j=private a*=shifted(output,1) i=counter
    do j = 0, n; a(i * n + j) = 0; enddo
  end do
  do i = 2, n !//= a*=shifted(flow,1) i=counter
    a(i) = sum([(a(k), k = 1, 2)])
  end do
  do i = 2, n !//= a*=obscure i=counter
    a(i + order) = 0
  end do
  do i = 2, n !//= p*=disjoint i=counter aliases
    p(i) = b(i)
  end do
  do i = 2, n !//= j=private w[]=private,later u=private,later i=counter
    do j = 1, n; w(j) = i; enddo; u = sum(w)
  end do
  do i = 2, n !//= j=private w[]=reused,later u=private,later i=counter
    do j = 1, n, 2; w(j) = i; enddo; u = sum(w)
  end do
  do i = 2, n !//= w[]=private,later j=private t=private,later i=counter
    w = i; do j = 1, n; t = w(j); enddo
  end do
  do i = 2, n !//= j=private w[]=private,later t=private,later i=counter
    do j = 1, n; w(j) = i; enddo; do j = 1, n; t = w(j); enddo
  end do
  do i = 2, n !//= d[]=private,later u=private,later i=counter
    d(1) = 1; d(2) = 2; d(3) = 3; u = sum(d)
  end do
  do i = 2, n !//= d[]=reused,later u=private,later i=counter
    d(1) = 1; d(3) = a(i); u = sum(d)
  end do
  do i = 2, n !//= d[]=carried u=private,later i=counter
    where (b(1:3) > 0) d = i; u = sum(d)
  end do
  do i = 2, n !//= i=counter obstacle: the EXIT at line 134 leaves it
    if (a(i) > 0) exit
  end do
  do i = 2, n !//= i=counter obstacle: the STOP at line 137 leaves it
    if (a(i) > 0) stop
  end do
  do i = 2, n !//= t=obscure i=counter hides
    read(5, *, end=9) t
    9 continue
  end do
  do i = 2, n !//= p=private i=counter obstacle: line 144 allocates or repoints p, which all threads would share
    p => b(i:)
  end do
  do i = 2, n !//= g[]=disjoint i=counter
    forall (j = 1:n) g(j, i) = 0
  end do
  do i = 2, n !//= unread: line 150 is compiled only under some options
    !$ u = 1
  end do
  do i = 2, n !//= unread: line 153 was not understood
    u = 3hABC
  end do
  do i = 2, n !//= j=private t=private,later u=private,later i=counter
    do j = 1, k
    t = 1
    enddo
    u = t
  end do
  do i = 2, n !//= d[]=reduction(+) i=counter
    d = d + g(1:3, i)
  end do
  do i = 2, n !//= w[]=reused,later u=private,later i=counter
    w(2:n) = w(1:n - 1); u = sum(w)
  end do
  do i = 2, n !//= w[]=reused,later u=private,later i=counter
    w(1) = i; forall (j = 2:n) w(j) = w(j - 1); u = sum(w)
  end do
  do i = 2, n !//= odd[]=reused,later u=private,later i=counter
    odd(0) = i; odd(1) = i; if (a(i) > 0) odd(-1) = i; u = odd(order(i))
  end do
  do i = 2, n !//= j=private odd[]=private u=private,later i=counter
    do j = -1, 1; odd(j) = i; enddo; u = odd(order(i))
  end do
  do i = 2, n !//= j=private w[]=obscure u=private,later i=counter
    do j = 1, n, k; w(j) = i; enddo; u = w(1)
  end do
  do i = 2, n !//= a*=disjoint i=counter
    a(i * 3:i * 3 + 2) = d
  end do
  do i = 2, n !//= u=reduction(max) i=counter
    u = max(u, maxval(g(:, i)), 0.0)
  end do
  do i = 2, n !//= found=reduction(||) i=counter
    found = found .or. any(g(:, i) > 0)
  end do
  do i = 2, n !//= found=reduction(||) i=counter
    if (a(i) > 0) found = .true.
  end do
  do i = 2, n !//= a*=disjoint i=counter
    if (a(i) < 0) error stop 'negative'; a(i) = 1
  end do
  do i = 2, n !//= g[]=disjoint i=counter hides
    call f(g(:, i))
  end do
  do i = 2, n !//= g[]=obscure,reachable i=counter hides
    call f(g(1, i))
  end do
  do i = 2, n !//= t=private,later u=private,later i=counter
    select case (order(i)); case default; t = 1; case (2); t = 2; end select; u = t
  end do
  do i = 2, n !//= t=carried u=private,later i=counter
    select case (order(i)); case (1); t = 1; case (2); t = 2; end select; u = t
  end do
  do i = 2, n !//= g[]=disjoint i=counter
    associate (column => g(:, i)); column = 0; end associate
  end do
  do i = 2, n !//= j=private i=counter hides
    print *, (g(j, i), j = 1, n)
  end do
  do i = 2, n !//= g[]=disjoint i=counter
    do concurrent (j = 1:n, g(j, i) > 0); g(j, i) = 0; end do
  end do
  do i = 2, n !//= k=private j=private w[]=obscure u=private,later i=counter
    k = 3; do j = 1, k; k = 1; w(j) = 0; enddo; u = w(1)
  end do
  do i = 2, n !//= g[]=reduction(+:g(5,2)) i=counter
    g(5, 2) = g(5, 2) + a(i)
  end do
  do i = 2, n !//= d[]=reduction(+) i=counter
    d(2) = d(2) + a(i)
  end do
  print *, u, b, found
end
