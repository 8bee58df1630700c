// What OpenMP cannot take.
// clang-format off
// NOLINTBEGIN: the faults are the point
#include <stdarg.h>
#include <string.h>

#define EACH(i, n) for (int i = 0; i < (n); i++)
#define ONCE(statement) statement
int v[100], limit(void);
_Thread_local int mine;

void headers(int n, int k, char *text)
{
	for (int i = n; 0 <= i; i = i - 2) //= v[]=disjoint
		v[i] = 0;
	for (unsigned i = 0; i != sizeof(v); ++i) //= v[]=disjoint
		v[i] = 0;
	while (k < n) //= v[]=disjoint k=linear(1),later obstacle: it is a while loop
		v[k++] = 0;
	do //= k=carried obstacle: it is a do loop
		k /= 2;
	while (k);
	for (; k < n; k++) //= k=counter,later obstacle: its header does not set the counter
		;
	for (int i = 0, j = 0; i < n; i++) //= v[]=disjoint obstacle: its header sets more
		v[i] = j;
	for (int i = 0; i < n; i++, k++) //= k=reduction(+) obstacle: its header steps more
		;
	for (int i = 1; i < n; i *= 2) //= i=carried obstacle: its test is not of a counter
		;
	for (int i = 0; i < n && v[i]; i++) //= i=linear(1) obstacle: its test is not one comparison
		;
	for (int i = 0; i < 1e3; i++) //= obstacle: its bound is not an integer
		;
	for (int i = 0; i != n; i += 2) //= obstacle: it tests with !=
		;
	for (unsigned i = 9; i < 10; i--) //= obstacle: its counter does not move towards
		;
	for (int i = 0; i < n; i++) //= i=carried obstacle: its body may change its counter i
		i += v[i];
	for (int i = 0; i < n; i++) //= n=carried obstacle: its bound or step may change
		n -= v[i];
	for (int i = 0; i < limit(); i++) //= hides obstacle: its bound or step may change
		;
	for (size_t i = 0; i < strlen(text); i++) //= text*=obscure obstacle: its bound or step may change
		text[i] = 0;
	for (int i = k; i < n; i++) //= k=private obstacle: its counter starts from k
		k = v[i];
}

void jumps(int n, ...)
{
	for (int i = 0; i < n; i++) //= obstacle: the break at line
		if (v[i])
			break;
	for (int i = 0; i < n; i++) //= v[]=disjoint
		for (;;)
			if (v[i]++)
				break;
	for (int i = 0; i < n; i++) //= obstacle: the return at line
		if (v[i])
			return;
	for (int i = 0; i < n; i++) //= obstacle: the goto at line
		if (v[i])
			goto inside;
	for (int i = 0; i < n; i++) { //= obstacle: the jump at line
	inside:;
	}
	va_list arguments;
	va_start(arguments, n);
	for (int i = 0; i < n; i++) //= v[]=disjoint arguments[]=obscure obstacle: it takes arguments
		v[i] = va_arg(arguments, int);
	va_end(arguments);
	for (int i = 0; i < n; i++) //= v[]=disjoint obstacle: it uses the thread-local variable mine
		v[i] = mine;
}

void surroundings(int n)
{
	EACH(i, n) //= v[]=disjoint obstacle: it is made by a macro
	v[i] = 0;
	ONCE(for (int i = 0; i < n; i++) v[i] = 0;) //= v[]=disjoint obstacle: it is made by a macro
	for (int r = 0; r < n; r++) {               //= obstacle: it holds an OpenMP pragma
#pragma omp parallel for
		for (int i = 0; i < n; i++)         //= obstacle: it has an OpenMP pragma
			for (int j = 0; j < n; j++) //= obstacle: it is inside an OpenMP construct
				;
	}
#pragma scop
	for (int i = 0; i < n; i++) //= v[]=disjoint
		v[i] = 0;
#pragma ivdep
	for (int i = 0; i < n; i++) //= v[]=disjoint
		v[i] = 0;
#pragma GCC ivdep
	for (int i = 0; i < n; i++) //= obstacle: it has another pragma
		;
#pragma GCC unroll 4
	for (int i = 0; i < n; i++) //= obstacle: it has another pragma
		;
	for (int i = 0; i < n; i++) { //= unread: what it does depends on the macro COUNT
#ifdef COUNT
		n--;
#endif
	}
}
// NOLINTEND
