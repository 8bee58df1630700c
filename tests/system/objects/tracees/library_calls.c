// What libc and the kernel do for the program counts once for each element, at the caller's line.
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/uio.h>
#include <unistd.h>

#include "work.h"

char text[64] = "eleven long";     // expect text reads=12 writes=0
char searched[64] = "abcdefgh";    // expect searched reads=20
char same[64] = "prefix-one";      // expect same reads=16
char other[64] = "PREFIX-two";     // expect other reads=9
char twin[64] = "prefix-two";      // expect twin reads=8
char copied[64], source[] = "abc"; // expect copied reads=4 writes=8
char padded[64];                   // expect padded reads=0 writes=10
char original[] = "duplicate";
int moved[50];          // expect moved reads=40 writes=40
short halves[10];       // expect halves reads=0 writes=3
int sent[6];            // expect sent reads=6 writes=0
int head[2], tail[100]; // expect tail reads=0 writes=4
int ends[2];            // expect ends writes=2
int cleared[100];

static int by_value(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

OPAQUE static void clear(void)
{
	memset(cleared, 0, unknown(sizeof(cleared))); // expect cleared writes=100 phase=write-forward@here
}

int main(void)
{
	sink = (long)strlen(text);
	sink = (long)strchr(searched, unknown('c'));             // 3
	sink = (long)strchr(searched, unknown('z'));             // 9
	sink = (long)memchr(searched, unknown('z'), unknown(8)); // 8
	sink = strcmp(same, twin);                               // 8 each
	sink = strcasecmp(same, other);                          // 8 each
	sink = memcmp(other, source, unknown(3));                // 1 each
	// NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.strcpy): it is under test
	sink = (long)strcpy(copied, source + unknown(0));
	sink = (long)strncat(copied, source + unknown(0), unknown(10)); // reads 4, writes 4
	sink = (long)strncpy(padded, source, unknown(10));
	memmove(moved + 1, moved, unknown(40 * sizeof(int)));
	memset((char *)halves + 1, 1, unknown(4));
	clear();

	char *duplicate = strdup(original); // expect duplicate writes=10 length=10
	sum((int *)duplicate, 1);
	free(duplicate);

	struct iovec parts[] = { { head, sizeof(head) }, { tail, sizeof(tail) } };
	if (pipe(ends) || write(ends[1], sent, sizeof(sent)) < 0 || readv(ends[0], parts, 2) != sizeof(sent))
		return 1;

	int keys[20];
	fill(keys, unknown(20));
	int key = unknown(7);
	sink = (long)bsearch(&key, keys, 20, sizeof(key), by_value);
	qsort(keys, 20, sizeof(key), by_value); // expect keys length=20 instances=1
	return 0;
}
