// A fast timer interrupts loops that are summed up. Every access must still count once, and no result change.
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

#define KERNEL __attribute__((noinline))
enum { N = 30000, SIDE = 150, LEAST_SIGNALS = 300 };
long from[N], to[N], picked[N];
int order[N];
volatile unsigned long state;
static volatile sig_atomic_t signals;

static void count(int number)
{
	(void)number;
	signals = signals + 1;
}

KERNEL void steady(long n, long round)
{
	for (long i = 0; i < n; i++) // expect parallel
		to[i] = from[i] * 3 + round;
}

KERNEL long gathered(long n)
{
	long sum = 0;
	for (long i = 0; i < n; i++) // expect reduction
		sum += picked[order[i]];
	return sum;
}

KERNEL void down_columns(long side)
{
	for (long i = 1; i < side; i++) // expect dependent flow=to@1
		to[i * side] += to[(i - 1) * side + 1] + (to[i * side + 1] = i);
}

KERNEL void in_place(long n)
{
	for (long i = 0; i < n; i++) // expect dependent flow=state@1
		state = state * 5 + i;
}

int main(int argc, char **argv)
{
	(void)argv;
	long n = N - 1 + argc, rounds = 0, wrong = 0;
	for (long i = 0; i < n; i++)
		from[i] = picked[i] = i, order[i] = (int)(i * 7 % N);
	signal(SIGALRM, count);
	setitimer(ITIMER_REAL, &(struct itimerval){ { 0, 400 }, { 0, 400 } }, NULL);
	for (; signals < LEAST_SIGNALS; rounds++) {
		steady(n, rounds);
		wrong += to[n - 1] != 3 * (n - 1) + rounds;
		wrong += gathered(n) != n * (n - 1) / 2;
		down_columns(SIDE - 1 + argc);
		in_place(n);
	}
	setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
	printf("%ld %ld\n", rounds, wrong);
	return 0;
}
