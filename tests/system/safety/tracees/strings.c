// Long string instructions pass over a watched element, forwards and backwards.
#include "repeat.h"

enum { BYTES = 8192 };

unsigned char from[BYTES], to[BYTES];

static void move_bytes(unsigned char *into, const unsigned char *source, bool backwards)
{
	size_t count = BYTES;
	if (backwards)
		__asm__ volatile("std; rep movsb; cld" : "+D"(into), "+S"(source), "+c"(count) : : "memory");
	else
		__asm__ volatile("rep movsb" : "+D"(into), "+S"(source), "+c"(count) : : "memory");
}

static void expect_everywhere(const unsigned char *bytes, unsigned char value)
{
	size_t count = BYTES;
	bool all_equal;
	__asm__ volatile("repe scasb" : "=@ccz"(all_equal), "+D"(bytes), "+c"(count) : "a"(value) : "memory");
	CHECK(all_equal && !count);
}

static void round_of_strings(void)
{
	static unsigned char value;
	unsigned char *into = from;
	size_t count = BYTES;
	bool backwards = ++value % 2;
	__asm__ volatile("rep stosb" : "+D"(into), "+c"(count) : "a"(value) : "memory");
	move_bytes(backwards ? &to[BYTES - 1] : to, backwards ? &from[BYTES - 1] : from, backwards);
	expect_everywhere(to, value);
}

int main(int argc, char **argv)
{
	(void)argc;
	repeat(argv[1], round_of_strings);
	return 0;
}
