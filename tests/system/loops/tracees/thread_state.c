// State that each thread has for itself, in the program, in a library and in the C library.
// clang-format off
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

unsigned next_random(void), scaled_there(unsigned x), counted(void);
extern _Thread_local unsigned exported[4];

static _Thread_local unsigned scale; // named @scale
static _Thread_local unsigned table[8];
static pthread_key_t key;
unsigned out[100];
double roots[100];

static unsigned scaled(unsigned x)
{
	return x * scale;
}

APART void own_variables(int n)
{
	for (int i = 0; i < n; i++) // shows hidden.scale@scale.read$
		out[i] = scaled(i);
	for (int i = 0; i < n; i++) // shows hidden.table@.*read$
		out[i] += table[i * i % 8];
	for (int i = 0; i < n; i++) // shows hidden.pthread_getspecific
		out[i] += pthread_getspecific(key) != NULL;
}

APART void librarys_variables(int n)
{
	for (int i = 0; i < n; i++) // shows hidden.seed@.*read.written carried.seed@.*flow.*thread-local
		out[i] += next_random();
	for (int i = 0; i < n; i++) // shows hidden.factor@.*read$ lacks carried
		out[i] += scaled_there(i);
	for (int i = 0; i < n; i++) // shows hidden.exported@
		out[i] += exported[i * i % 4];
	for (int i = 0; i < n; i++) // shows carried.(calls|counted)@.*flow lacks hidden
		out[i] += counted();
}

APART int error_numbers(int n)
{
	for (int i = 0; i < n; i++) { // lacks hidden carried
		char *text = malloc(40);
		snprintf(text, 40, "%d%030d", i + 1, 0);
		errno = 0;
		out[i] += strtol(text, NULL, 10) > 0 && errno == ERANGE && isdigit(*text);
		free(text);
	}
	for (int i = 0; i < n; i++) // lacks hidden carried
		roots[i] = log(i - 50);
	errno = 0;
	for (int i = 0; i < n; i++) { // shows hidden.errno
		out[i] += errno;
		roots[i] = sqrt(i - 50);
	}
	errno = 0;
	for (int i = 0; i < n; i++) // shows hidden.errno
		roots[i] = sqrt(i - 50);
	return errno;
}

APART void reported_error(int n)
{
	for (int i = 0; i < n; i++) // shows hidden.errno
		roots[i] = sqrt(i - 50);
	perror("roots");
}

int main(int argc, char **argv)
{
	int n = 99 + argc;
	scale = table[argc] = argc + 4;
	pthread_key_create(&key, NULL);
	pthread_setspecific(key, argv);
	own_variables(n);
	librarys_variables(n);
	printf("%d\n", error_numbers(n));
	reported_error(n);
	printf("%u %g\n", out[n - 1], roots[n - 1]);
	return 0;
}
