// As pipelines.c, where the serial part or the middle is in callees.c.
#include <stdio.h>
#include <stdlib.h>

extern char record[32];
extern unsigned state;
unsigned draw(void), work(unsigned x), noisy(unsigned x);
int next_record(FILE *file);

static unsigned out[1000];
static int n;

static unsigned own_work(unsigned x)
{
	for (int r = 0; r < 1000; r++)
		x = x * 1664525u + (x >> 13) + 1;
	return x;
}

//= tasks
static void draws(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = draw();
		out[i] = own_work(x);
	}
}

//= region
static void prints(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = work(out[i]);
		printf("%u\n", x);
	}
}

//= none
static void middle_reads_generator(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = draw();
		out[i] = own_work(x + state);
	}
}

//= none
static void middle_prints(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = noisy(out[i]);
		printf("%u\n", x);
	}
}

//= none
static void reads_records(void)
{
	FILE *file = tmpfile();
	for (int i = 0; i < n; i++)
		fprintf(file, "%d\n", i);
	rewind(file);
	for (int i = 0; next_record(file); i++) {
		out[i] = own_work(record[0]);
	}
	fclose(file);
}

int main(int argc, char **argv)
{
	void (*const volatile cases[])(void) = { draws,         prints,        middle_reads_generator,
		                                 middle_prints, reads_records, prints };
	n = atoi(argv[argc - 1]);
	for (size_t at = 0; at < sizeof(cases) / sizeof(*cases); at++)
		cases[at]();
	return 0;
}
