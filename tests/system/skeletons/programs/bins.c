// Too small: each short batch folds into a large array, which every thread would need a copy of.
#include <stdio.h>

enum { BINS = 4096, BATCH = 1500, BATCHES = 20000 };

int bins[BINS];

int main(void)
{
	unsigned seed = 1;
	for (int batch = 0; batch < BATCHES; batch++) {
		for (unsigned i = 0; i < BATCH; i++)
			bins[(i * i + seed) * 2654435761U >> 20 & 1023]++;
		seed = seed * 31 + bins[seed % BINS];
	}
	printf("%u\n", seed);
	return 0;
}
