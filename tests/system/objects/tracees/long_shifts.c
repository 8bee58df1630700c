// Sorts that shift or copy tens of thousands of elements at a time.
#include <string.h>

enum { COUNT = 40000 };
unsigned inserted[COUNT], merged[COUNT];

__attribute__((noinline)) static void by_insertion(unsigned *a, int n)
{
	for (int i = 1; i < n; i++) {
		unsigned key = a[i];
		int j = i;
		for (; j > 0 && a[j - 1] > key; j--)
			a[j] = a[j - 1];
		a[j] = key;
	}
}

static void by_merging(volatile unsigned *a, int n, volatile unsigned *spare)
{
	if (n < 2)
		return;
	by_merging(a, n / 2, spare);
	by_merging(a + n / 2, n - n / 2, spare);
	for (int left = 0, right = n / 2, at = 0; at < n; at++)
		spare[at] = a[right == n || (left < n / 2 && a[left] <= a[right]) ? left++ : right++];
	for (int at = 0; at < n; at++)
		a[at] = spare[at];
}

int main(void)
{
	static unsigned spare[COUNT];
	for (unsigned at = 0, state = 1; at < COUNT; at++)
		inserted[at] = state = state * 22695477U + 1;
	memcpy(merged, inserted, sizeof(merged));
	by_insertion(inserted, COUNT);
	by_merging(merged, COUNT, spare);
	return memcmp(inserted, merged, sizeof(merged)) != 0;
}
