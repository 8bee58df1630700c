// gcc -O3 clears the next bucket's counts at the end of this one's pass, after the loop's test.
#include <stdio.h>

enum { BUCKETS = 64, WIDTH = 4, KEYS = 4096 };
int keys[KEYS], ends[BUCKETS], nexts[BUCKETS], counts[BUCKETS * WIDTH + 1];

__attribute__((noinline)) void rank(int *count)
{
	for (int i = 0; i < BUCKETS; i++) { // expect parallel
		int low = i * WIDTH, high = low + WIDTH;
		for (int k = low; k < high; k++)
			count[k] = 0;
		int first = i > 0 ? ends[i - 1] : 0;
		for (int k = first; k < ends[i]; k++)
			count[keys[k]]++;
		count[low] += first;
		for (int k = low + 1; k < high; k++)
			count[k] += count[k - 1];
	}
}

// Here each bucket also writes what the next one then clears.
__attribute__((noinline)) void chain(int *count, const int *from)
{
	for (int i = 0; i < BUCKETS; i++) { // expect dependent
		int low = i * WIDTH, high = low + WIDTH;
		for (int k = low; k < high; k++)
			count[k] = 0;
		int first = i > 0 ? ends[i - 1] : 0;
		for (int k = first; k < ends[i]; k++)
			count[keys[k]]++;
		count[from[i]] += first;
	}
}

int main(void)
{
	for (int i = 0; i < KEYS; i++)
		keys[i] = i / (KEYS / BUCKETS) * WIDTH + i * 7 % WIDTH;
	for (int i = 0; i < BUCKETS; i++)
		ends[i] = (i + 1) * (KEYS / BUCKETS);
	rank(counts);
	for (int i = 0; i < BUCKETS; i++)
		nexts[i] = (i + 1) * WIDTH;
	chain(counts, nexts);
	printf("%d\n", counts[WIDTH]);
}
