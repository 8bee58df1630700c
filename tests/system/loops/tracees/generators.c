// A callee keeps state from call to call. Once it is inlined, that state lives in a register with no name.
#include <stdint.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 300 };
struct generator {
	uint64_t low, high;
};

int items[N];
double samples[N];
static uint64_t state = 1, rare = 2, words[2] = { 3, 5 }, calls;
static struct generator shared = { 7, 11 };
static _Thread_local uint64_t own_state = 13;
static double level;
static int last;

static int from_global(void)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (int)(state >> 33);
}

static int from_local_static(void)
{
	static uint32_t seed = 9;
	seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
	return (int)(seed >> 1);
}

static int from_thread_local(void)
{
	return (int)((own_state = own_state * 48271 % 2147483647));
}

static int from_pointer(uint64_t *seed)
{
	*seed = *seed * 48271 % 2147483647;
	return (int)*seed;
}

static int from_struct(struct generator *generator)
{
	uint64_t low = generator->low, high = generator->high;
	generator->low = high;
	generator->high = (low ^ low << 23) ^ high ^ high >> 26;
	return (int)(generator->high >> 40);
}

static int from_array(void)
{
	words[0] = words[0] * 5 + words[1];
	words[1] = words[1] * 3 + 1;
	return (int)(words[0] >> 40);
}

static int ticket(void)
{
	return (int)calls++;
}

static double smooth(double value)
{
	return level = level * 0.9 + value;
}

static int swap_last(int value)
{
	int old = last;
	last = value;
	return old;
}

static int sometimes(int wanted)
{
	if (wanted)
		rare = rare * 48271 % 2147483647;
	return (int)rare;
}

static void sometimes_both(struct generator *generator, int wanted)
{
	if (wanted)
		generator->low = generator->low * 48271 % 2147483647;
}

static void remember(int value)
{
	last = value;
}

static void split(int value, int *high, int *low)
{
	*high = value / 7;
	*low = 0;
	for (int rest = value % 7; rest > 0; rest /= 2)
		*low += rest & 1;
}

static int through_another(void)
{
	return from_global() % 9;
}

static int hash(uint64_t seed)
{
	return from_pointer(&seed) + from_pointer(&seed);
}

KERNEL void statics(int n)
{
	for (int i = 0; i < n; i++) // expect dependent
		items[i] = i + from_global();
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_local_static();
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_thread_local();
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_struct(&shared);
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_array();
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= through_another();
	for (int i = 0; i < n; i++) // expect dependent
		samples[i] = smooth(items[i]);
}

KERNEL void plain_state(int n)
{
	for (int i = 0; i < n; i++) // expect unsafe
		items[i] ^= ticket();
	for (int i = 0; i < n; i++) // expect unsafe
		samples[i] += swap_last(items[i]);
	for (int i = 0; i < n; i++) // expect parallel
		remember(items[i]++);
	printf("%d\n", last);
}

KERNEL void in_some_iterations(int n)
{
	struct generator generator = { n, 2 };
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= sometimes(items[i] % 3);
	for (int i = 0; i < n; i++) { // expect unsafe
		sometimes_both(&generator, items[i] % 3);
		items[i] ^= (int)generator.low;
	}
}

KERNEL void pointers(uint64_t *seed, struct generator *generator, int n)
{
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_pointer(seed);
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_struct(generator);
}

KERNEL long locals(int n)
{
	uint64_t seed = n, seeds[2] = { n, n + 1 };
	struct generator generator = { n, 2 };
	long hits = 0;
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_pointer(&seed);
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_pointer(seeds + 1);
	for (int i = 0; i < n; i++) // expect dependent
		items[i] ^= from_struct(&generator);
	for (int i = 0; i < n; i++) // expect dependent
		hits += from_global() % 4 == 0;
	return hits;
}

KERNEL long afresh(int n)
{
	long sum = 0;
	int high, low;
	for (int i = 0; i < n; i++) { // expect parallel pragma=private(high
		split(items[i], &high, &low);
		items[i] = high - low;
	}
	for (int i = 0; i < n; i++) // expect parallel
		items[i] ^= hash(i + 1);
	for (int i = 0; i < n; i++) { // expect reduction
		struct generator generator = { i, items[i] };
		sum += from_struct(&generator);
	}
	return sum;
}

int main(int argc, char **argv)
{
	(void)argv;
	int n = N - 1 + argc;
	uint64_t seed = argc;
	struct generator generator = { 1, seed };
	statics(n);
	plain_state(n);
	in_some_iterations(n);
	pointers(&seed, &generator, n);
	long sum = locals(n);
	sum += afresh(n);
	printf("%ld %d %g\n", sum, items[N / 2], samples[N / 2]);
	return 0;
}
