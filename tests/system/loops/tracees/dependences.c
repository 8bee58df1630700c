// Loops that carry something, each beside a near miss that does not.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline))
enum { N = 203, M = 24 };
double x[N + 8], y[N + 8], grid[M][M];
int numbers[N + 8], others[N + 8], counter;
char text[N + 8];
jmp_buf escape;

struct node {
	struct node *next;
	int value;
} nodes[N];

struct pair {
	char first, second;
} pairs[N + 1];

KERNEL void shifts(int n)
{
	for (int i = 0; i < n; i++) // expect parallel iterations=203 entries=1
		numbers[i] = i * 37 % 101, others[i] = i % 5, x[i] = i % 9 + 1;
	for (int i = 5; i < n; i++) // expect dependent flow=numbers@5 iterations=198
		numbers[i] = numbers[i - 5] * 3 % 1000;
	for (int i = 0; i < n; i++) // expect dependent anti=x@2
		x[i] = x[i] + x[i + 2];
	for (int i = n - 1; i > 0; i--) // expect dependent anti=others@1
		others[i] = others[i - 1] + 1;
	for (int i = 1; i < n; i++) // expect dependent flow=y@1
		y[i] = y[i - 1] + x[i];
	for (int i = 1; i < n; i++) // expect parallel
		y[i] = x[i - 1] + x[i] + x[i + 1];
	for (int i = 0; i < n; i++) // expect dependent output=others
		others[numbers[i] % 8] = i;
}

KERNEL void bytes(int n)
{
	for (int i = 0; i < n; i++) // expect parallel
		pairs[i].first = (char)(pairs[i + 1].second + i);
	for (int i = 0; i < n; i++) // expect dependent anti=pairs@1
		pairs[i].first = (char)(pairs[i + 1].first + i);
	for (int i = 0; i < n; i++) // expect parallel iterations=203
		text[i] = (char)('a' + (pairs[i].first & 15));
}

KERNEL void add(double *to, const double *from, int n)
{
	for (int i = 0; i < n; i++) // expect dependent flow=y@4 entries=2
		to[i] += from[i];
}

KERNEL int next_id(void)
{
	return counter = counter * 3 % 1009 + 1;
}

KERNEL int digits(int number)
{
	char buffer[16];
	return snprintf(buffer, sizeof(buffer), "%d", number);
}

KERNEL void calls(int n)
{
	for (int i = 0; i < n; i++) // expect dependent flow=counter@1
		others[i] = next_id();
	for (int i = 0; i < n; i++) // expect parallel
		others[i] = digits(numbers[i]);
	for (int i = 0; i < n; i++) // expect dependent reason=rand
		others[i] = rand() % 10;
	for (int i = 0; i < 3 + n % 2; i++) // expect dependent reason=input_or_output
		others[i] = (int)write(STDOUT_FILENO, text + i, 1);
	for (int i = 0; i < n; i++) { // expect parallel
		int *block = calloc(8 + i % 3, sizeof(int));
		if (!block)
			abort();
		block[i % 8] = i;
		others[i] = block[numbers[i] % 8];
		free(block);
	}
	for (int i = 0; i < n - 8; i++) // expect dependent flow=text
		memcpy(text + i + 2, text + i, 1 + n % 2);
}

KERNEL int carried_scalars(int n)
{
	int previous = 0, total = 0, best = 0, where = 0, last = -1;
	for (int i = 0; i < n; i++) { // expect dependent flow=previous@1
		others[i] = numbers[i] - previous;
		previous = numbers[i];
	}
	for (int i = 0; i < n; i++) { // expect dependent flow=total@1
		total += numbers[i];
		others[i] = total;
	}
	for (int i = 0; i < n; i++) // expect reduction
		if (numbers[i] > best)
			best = numbers[i], where = i;
	for (int i = 0; i < n; i++) // expect dependent
		if (numbers[i] % 7 == 3)
			last = i;
	for (int i = 0; i < n; i++) // expect dependent flow=total@1
		total = total % 1000 * 2 + numbers[i];
	return total + best + where + last;
}

KERNEL int exits(int n)
{
	int found = 0, length = 0, sum = 0;
	for (int i = 0; i < n; i++) { // expect dependent reason=ends_it
		if (numbers[i] == numbers[n / 2])
			break;
		others[i] = i;
	}
	for (int i = 0; i < n; i++) { // expect unknown reason=can_end_it_early
		if (numbers[i] < 0)
			return -1;
		others[i] = i;
	}
	while (text[length] && length < n) // expect dependent|absent
		length++;
	for (int i = 0; i < n; i++) // expect parallel
		nodes[i] = (struct node){ i + 1 < n ? &nodes[i + 1] : NULL, i };
	for (const struct node *node = nodes; node; node = node->next) // expect dependent flow=node@1
		sum += node->value;
	for (int i = 0; i < n - 202; i++) // expect unknown
		others[numbers[i] % 8] = digits(i);
	return found + length + sum;
}

KERNEL void leave_at(int i)
{
	if (i == N / 2)
		longjmp(escape, 1);
}

KERNEL void jumps(int n)
{
	for (int i = 0; i < n; i++) // expect unknown reason=longjmp
		leave_at(i);
}

KERNEL void nests(int m)
{
	for (int i = 0; i < m; i++)         // expect parallel depth=0 iterations=24
		for (int j = 0; j < m; j++) // expect parallel depth=1 iterations=576 entries=24
			grid[i][j] = i * j % 7;
	for (int i = 2; i < m; i++)             // expect dependent flow=grid@2
		for (int j = 0; j < m - 1; j++) // expect parallel
			grid[i][j] = grid[i - 2][j + 1] + 1;
	// The reads of each row hide those of the row before, and both must count.
	for (int i = 0; i < m - 1; i++)         // expect dependent anti=grid@1
		for (int j = 0; j < m - 1; j++) // expect dependent anti=grid@1
			grid[i][j] = grid[i + 1][j] + grid[i][j + 1] + grid[i][j];
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc;
	shifts(n);
	bytes(n);
	add(y, x, n);
	add(y + 4, y, n);
	calls(n);
	printf("%d\n", carried_scalars(n));
	printf("%d\n", exits(n));
	if (!setjmp(escape))
		jumps(n);
	nests(M - 1 + argc);
	printf("%g %g %d %s\n", y[9], grid[3][4], others[5], text);
	return 0;
}
