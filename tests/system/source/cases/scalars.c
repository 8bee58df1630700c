// Definite assignment, liveness, linear variables and reductions.
// clang-format off
// NOLINTBEGIN: the faults are the point
#include <math.h>
#include <stdbool.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define BARE_MIN(a, b) a < b ? a : b
#define ADD(to, x) to += x
#define SUBTRACT_FROM(to, x) to = x - to
enum { N = 100 };
double a[N], b[N], grid[N][N], out;
int v[N];
void unknown(void *);

void assignment(int n, int m)
{
	double t, u = 0;
	for (int i = 0; i < n; i++) { //= t=private a[]=disjoint
		if (v[i])
			t = 1;
		else
			t = 2;
		a[i] = t;
	}
	for (int i = 0; i < n; i++) { //= u=carried a[]=disjoint
		if (v[i])
			u = 1;
		a[i] = u;
	}
	for (int i = 0; i < n; i++) { //= t=private a[]=disjoint
		if (v[i])
			t = 1;
		else
			continue;
		a[i] = t;
	}
	for (int i = 0; i < n; i++) { //= u=private,later a[]=disjoint
		for (int j = 0; j < m; j++)
			u = b[j];
		a[i] = u;
	}
	for (int i = 0; i < n; i++) //= t=private grid[]=disjoint
		for (int j = 0; j < m; j++) {
			t = b[j];
			grid[i][j] = t;
		}
	for (int i = 0; i < n; i++) //= t=private a[]=disjoint
		if (v[i] && (t = b[i]) > 0)
			a[i] = t;
	for (int i = 0; i < n; i++) //= u=carried a[]=disjoint
		if (v[i] || (u = b[i]) > 0)
			a[i] = u;
	for (int i = 0; i < n; i++) { //= t=private a[]=disjoint
		switch (v[i]) {
		case 0:
			t = 1;
			break;
		case 1:
		default:
			t = 2;
		}
		a[i] = t;
	}
	for (int i = 0; i < n; i++) { //= u=reused,later a[]=disjoint
		switch (v[i]) {
		case 0:
			u = 1;
			break;
		case 1:
			u = 2;
		}
		a[i] = u;
	}
	for (int i = 0; i < n; i++) { //= u=carried a[]=disjoint
		if (v[i])
			goto use;
		u = b[i];
	use:
		a[i] = u;
	}
}

void old_style(int n)
{
	int i, j, k;
	for (i = 0; i < n; i++)                 //= i=counter j=private k=private grid[]=disjoint
		for (j = 0; j < n; j++)         //= j=counter k=private grid[]=disjoint
			for (k = 0; k < n; k++) //= k=counter grid[]=reduction(+:grid[i][j])
				grid[i][j] += a[k];
	for (k = 0; k < n; k++) //= k=counter,later a[]=disjoint
		a[k] = 0;
	out = k;
}

static double file_scratch, seen_elsewhere;
double global_scratch, only_written;
extern double from_elsewhere;

double look(void)
{
	return seen_elsewhere;
}

void liveness(int n)
{
	double t = 0, u = 0, w, *p = &w;
	for (int round = 0; round < n; round++) {
		out = t;
		for (int i = 0; i < n; i++) //= t=private,later
			t = a[i];
	}
	for (int i = 0; i < n; i++) //= u=sometimes
		if (v[i])
			u = a[i];
	out = u;
	for (int i = 0; i < n; i++) { //= w=private,later,bypassed a[]=disjoint aliases
		w = b[i];
		a[i] = *p;
	}
	for (int i = 0; i < n; i++) //= file_scratch=private global_scratch=private,later a[]=disjoint
		file_scratch = b[i], global_scratch = 1, a[i] = file_scratch * global_scratch;
	for (int i = 0; i < n; i++) //= only_written=private,later from_elsewhere=private,later
		only_written = b[i], from_elsewhere = 1;
	for (int i = 0; i < n; i++) { //= seen_elsewhere=private,later,bypassed a[]=disjoint
		seen_elsewhere = b[i];
		a[i] = look();
	}
	for (int i = 0; i < n; i++) //= t=private,later
		t = a[i];
#ifdef DEBUG
	out = t;
#endif
	for (int i = 0; i < n; i++) { //= calls*=carried v[]=disjoint
		static int calls;
		v[i] = calls++;
	}
	for (int i = 0; i < n; i++) //= u=obscure hides
		unknown(&u);
}

static int larger(int x, int y)
{
	return x > y ? x : y;
}

void sums(int n, double s, float f, int k, bool ok, unsigned char small)
{
	for (int i = 0; i < n; i++) //= s=reduction(+) f=reduction(+)
		s = a[i] + s - b[i], f = f + 0.5;
	for (int i = 0; i < n; i++) //= s=reduction(+) small=reduction(+)
		s -= a[i], ADD(s, 1), small = small + v[i];
	for (int i = 0; i < n; i++) //= s=carried
		SUBTRACT_FROM(s, a[i]);
	for (int i = 0; i < n; i++) //= s=carried
		s += a[i], s *= 2;
	for (int i = 0; i < n; i++) //= s=carried
		s += s * a[i];
	for (int i = 0; i < n; i++) //= b[]=disjoint s=carried
		b[i] = s += a[i];
	for (int i = 0; i < n; i++) //= k=carried
		k += a[i];
	for (int i = 0; i < n; i++) //= k=carried
		k = k + a[i];
	for (int i = 0; i < n; i++) //= k=reduction(+)
		if (v[i])
			k++;
	for (int i = 0; i < n; i++) //= s=reduction(*) k=reduction(^) small=reduction(|)
		s *= a[i], k = v[i] ^ k, small |= v[i];
	for (int i = 0; i < n; i++) //= ok=reduction(&&) k=reduction(||)
		ok = ok && v[i], k = k || a[i] > 0;
	for (int i = 0; i < n; i++) //= ok=carried v[]=disjoint
		ok = ok && v[i]++;
}

void extremes(int n, double m, float f, int k, int at)
{
	for (int i = 0; i < n; i++) //= m=reduction(min)
		if (m > a[i]) {
			m = a[i];
		}
	for (int i = 0; i < n; i++) //= m=reduction(max)
		if (v[i] && fabs(a[i]) >= m)
			m = fabs(a[i]);
	for (int i = 0; i < n; i++) //= m=reduction(max) k=reduction(min) f=reduction(min)
		m = MAX(m, a[i] * 2), k = BARE_MIN(v[i], k), f = fmin(f, b[i]);
	for (int i = 0; i < n; i++) //= k=reduction(max)
		k = larger(v[i], k);
	for (int i = 0; i < n; i++) //= m=reduction(max) at=reduction(max)
		if (a[i] > m)
			m = a[i], at = i;
	for (int i = 0; i < n; i++) //= m=carried
		if (a[i] > m)
			m = b[i];
	for (int i = 0; i < n; i++) //= m=carried b[]=disjoint
		if (a[i] > m)
			m = a[i];
		else
			b[i] = 0;
	for (int i = 0; i < n; i++) //= k=carried
		if (a[i] > k)
			k = a[i];
	out = at;
}

void linear(int n, int k, int step, double *p)
{
	for (int i = 0; i < n; i++) //= k=reduction(+)
		k++;
	for (int i = 0; i < n; i++) //= a[]=disjoint k=linear(1),later
		a[k++] = 0;
	for (int i = 0; i < n; i++) { //= a[]=shifted(flow,1) k=linear(1),later
		double before = a[k];
		a[++k] = before;
	}
	for (int i = 0; i < n; i++) //= p*=disjoint p=linear(1)
		*p++ = 0;
	for (int i = 0; i < n; i++) //= v[]=disjoint k=linear(step),later
		v[i] = k, k = k + step;
	for (int i = 0; i < n; i++) //= v[]=disjoint k=carried
		v[i] = k, k += i;
	for (int i = 0; i < n; i++) //= k=carried v[]=obscure
		for (int j = 0; j < n; j++)
			v[k++] = 0;
}

void choices(int n, long sum, _Bool odd, double x)
{
	for (int i = 0; i < n; i++) //= sum=reduction(+)
		sum = a[i] > 0 ? sum + i : sum;
	for (int i = 0; i < n; i++) //= sum=carried
		sum = a[i] > 0 ? sum + i : sum * 2;
	for (int i = 0; i < n; i++) //= sum=carried
		sum = a[i] > 0 ? sum + i : 0;
	for (int i = 0; i < n; i++) //= sum=carried
		sum = sum > 0 ? sum + i : sum;
	for (int i = 0; i < n; i++) //= sum=carried
		sum = a[i] > 0 ? sum + x : sum;
	for (int i = 0; i < n; i++) //= odd=reduction(^)
		odd = odd != (a[i] > 0);
	for (int i = 0; i < n; i++) //= odd=reduction(^)
		if (a[i] > 0)
			odd = !odd;
	for (int i = 0; i < n; i++) //= odd=carried
		odd = odd != i;
}

void cases(int n, double t)
{
	for (int i = 0; i < n; i++) //= t=carried a[]=disjoint
		switch (i / 50) {
		case 0:
			t = i;
		case 1:
			a[i] = t;
		}
	for (int i = 0; i < n; i++) //= t=carried a[]=disjoint
		switch (i / 50) {
		case 0:
			if (i) {
				t = i;
			case 1:
				a[i] = t;
			}
		}
	for (int i = 0; i < n; i++) //= t=private a[]=disjoint
		switch (i / 50) {
		case 0:
			t = i;
			a[i] = t;
			break;
		default:
			t = 1;
			a[i] = -t;
		}
}

static int released;

static void release(int *held)
{
	released += *held;
}

static double last_of(int count, ...)
{
	__builtin_va_list list;
	__builtin_va_start(list, count);
	double value = __builtin_va_arg(list, double);
	__builtin_va_end(list);
	return value;
}

void unspoken(int n, int k, int exponent)
{
	for (int i = 0; i < n; i++) //= a[]=disjoint k=carried
		a[i] = sizeof(char[k *= 2]);
	for (int i = 0; i < n; i++) { //= k=carried
		double (*rows)[k *= 2] = 0;
	}
	for (int i = 0; i < n; i++) { //= released=reduction(+),bypassed hides
		int held __attribute__((cleanup(release))) = i;
	}
	for (int i = 0; i < n; i++) //= a[]=disjoint
		a[i] = last_of(1, a[i]);
	for (int i = 0; i < n; i++) { //= exponent=private a[]=disjoint
		__builtin_frexp(a[i], &exponent);
		a[i] = exponent;
	}
}
// NOLINTEND
