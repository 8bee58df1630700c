// More irregular accesses than a first reading keeps, and then one sweep.
enum { LENGTH = 1024, ACCESSES = 400000 };

static volatile int table[LENGTH];

int main(void)
{
	unsigned state = 1;
	for (int i = 0; i < ACCESSES; i++) {
		state = state * 1664525 + 1013904223;
		table[state >> 22] = i; // scatters
	}
	for (int i = 0; i < LENGTH; i++)
		(void)table[i];
	return 0;
}
