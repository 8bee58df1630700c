// Compiled once and without debug information, so that its loops cost the generated programs nothing.
#include "support.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t next_random(uint64_t *state)
{
	*state = *state * 6364136223846793005U + 1442695040888963407U;
	return (uint32_t)(*state >> 33);
}

int argument(char **argv, int index)
{
	return (int)strtol(argv[index], NULL, 10);
}

void fill(void *array, int kind, int element_size, int length, int seed)
{
	uint64_t state = (uint64_t)seed;
	for (int i = 0; i < length; i++) {
		uint64_t value = next_random(&state) % 1000;
		if (kind == 'f' && element_size == sizeof(float))
			((float *)array)[i] = (float)value * 0.37F;
		else if (kind == 'f')
			((double *)array)[i] = (double)value * 0.37;
		else
			for (int byte = 0; byte < element_size; byte++)
				((uint8_t *)array)[i * element_size + byte] = (uint8_t)(value >> 8 * byte);
	}
}

void fill_permutation(int *array, int length, int first)
{
	uint64_t state = 1;
	for (int i = 0; i < length; i++) {
		uint32_t other = next_random(&state) % (uint32_t)(i + 1);
		array[i] = array[other];
		array[other] = first + i;
	}
}

void show_integer(const char *name, long value)
{
	printf("%s %ld\n", name, value);
}

// No language says which sign a NaN has.
void show_real(const char *name, double value)
{
	printf("%s %a\n", name, isnan(value) ? NAN : value);
}

void show_bytes(const char *name, const void *bytes, long size)
{
	uint64_t digest = 14695981039346656037U;
	for (long i = 0; i < size; i++)
		digest = (digest ^ ((const uint8_t *)bytes)[i]) * 1099511628211U;
	printf("%s %016lx\n", name, digest);
}
