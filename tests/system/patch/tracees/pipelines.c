// The mark before each function is the edit that its loop must get. argv[1] is the number of items.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
	unsigned seed, result;
	struct job *next;
};

static struct job jobs[1000];
static unsigned out[1000], state = 1;
static int n;

static unsigned work(unsigned x)
{
	for (int r = 0; r < 1000; r++)
		x = x * 1664525u + (x >> 13) + 1;
	return x;
}

static unsigned draw(void)
{
	return state = state * 69069 + 1;
}

static unsigned stirred(unsigned x)
{
	return work(x + state);
}

static void show(void)
{
	unsigned hash = 0;
	for (int i = 0; i < 1000; i++)
		hash = hash * 31 + out[i] + jobs[i].result;
	printf("%u\n", hash);
}

static struct job *list(void)
{
	for (int i = 0; i < n; i++)
		jobs[i] = (struct job){ i, 0, i + 1 < n ? &jobs[i + 1] : NULL };
	return n ? jobs : NULL;
}

static FILE *records(void)
{
	FILE *file = tmpfile();
	for (int i = 0; i < n; i++)
		fprintf(file, "%d\n", i * 7);
	rewind(file);
	return file;
}

//= region
static void prints(void)
{
	unsigned x, hash = 0;
	int i;
	for (i = 0; i < n; i++) {
		x = work(i);
		if (x % 3 == 0)
			continue;
		hash = hash * 31 + x;
		printf("%d %u\n", i, hash); // in order
	}
	printf("%d\n", i);
}

//= tasks
static void generates(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = draw();
		x = work(x);
		out[i] = x;
	}
}

//= tasks
static void draws_from_library(void)
{
	int x;
	for (int i = 0; i < n; i++) {
		x = rand();
		out[i] = work(x);
	}
}

//= tasks
static void walks(void)
{
	for (struct job *job = list(); job; job = job->next)
		job->result = work(job->seed);
}

//= tasks
static void walks_and_counts(void)
{
	struct job *job = list();
	unsigned sum = 0;
	int k = 0;
	while (job) {
		if (job->seed == 900)
			break;
		sum += work(job->seed + k);
		job = job->next;
		k++;
	}
	printf("%u %d\n", sum, k);
}

//= tasks
static void reads_and_prints(void)
{
	FILE *file = records();
	int x;
	while (fscanf(file, "%d", &x) == 1) {
		unsigned y = work(x);
		double half = y / 2.0;
		printf("%d %u %g\n", x, y, half);
	}
	fclose(file);
}

//= tasks
static void reads_lines(void)
{
	FILE *file = records();
	char line[64];
	double total = 0;
	while (fgets(line, sizeof(line), file)) {
		unsigned y = work(atoi(line));
		total += 1.0 / (y % 97 + 1);
	}
	printf("%a\n", total);
	fclose(file);
}

//= region
static void prints_a_call(void)
{
	for (int i = 0; i < n; i++)
		if (work(i) % 3)
			printf("%d\n", i);
}

//= tasks
static void draws_an_argument(void)
{
	for (int i = 0; i < n; i++)
		out[i] = work(draw() % 1000) + 1;
}

//= tasks
static void is_one_statement(void)
{
	for (int i = 0; i < n; i++)
		printf("%d %u\n", i, work(rand()));
}

//= none
static void calls_under_a_test(void)
{
	for (int i = 0; i < n; i++)
		printf("%u\n", i % 7 ? work(100 / (i % 7)) : 0);
}

//= none
static void middle_reads_generator(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = draw();
		out[i] = stirred(x);
	}
}

//= none
static void tail_feeds_middle(void)
{
	unsigned last = 0;
	for (int i = 0; i < n; i++) {
		unsigned x = work(last + i);
		last = x % 5;
		printf("%u\n", last);
	}
}

//= none
static void prints_at_both_ends(void)
{
	for (int i = 0; i < n; i++) {
		printf("%d: ", i);
		unsigned x = work(i);
		printf("%u\n", x);
	}
}

//= none
static void middle_relinks(void)
{
	for (struct job *job = list(); job; job = job->next)
		if (work(job->seed) % 4 == 0 && job->next)
			job->next = job->next->next;
}

//= none
static void points_into_line(void)
{
	FILE *file = records();
	char line[64];
	int k = 0;
	while (fgets(line, sizeof(line), file)) {
		char *word = strtok(line, "\n");
		int at = k++;
		out[at] = work(atoi(word));
	}
	fclose(file);
}

//= none
static void line_is_the_librarys(void)
{
	FILE *file = records();
	char *line = NULL;
	size_t size = 0;
	unsigned sum = 0;
	while (getline(&line, &size, file) > 0)
		sum += work(atoi(line));
	printf("%u\n", sum);
	free(line);
	fclose(file);
}

//= none
static void points_to_local(void)
{
	for (int i = 0; i < n; i++) {
		unsigned pair[2] = { draw(), 5 };
		const unsigned *either = i % 2 ? pair : pair + 1;
		out[i] = work(*either);
	}
}

//= none
static void last_is_used(void)
{
	unsigned x = 0;
	for (struct job *job = list(); job; job = job->next) {
		x = work(job->seed);
		job->result = x;
	}
	printf("%u\n", x);
}

//= none
static void may_exit(void)
{
	for (int i = 0; i < n; i++) {
		unsigned x = work(i);
		if (x == 1)
			exit(1);
		printf("%u\n", x);
	}
}

int main(int argc, char **argv)
{
	void (*const volatile cases[])(void) = { prints,
		                                 generates,
		                                 draws_from_library,
		                                 walks,
		                                 walks_and_counts,
		                                 reads_and_prints,
		                                 reads_lines,
		                                 prints_a_call,
		                                 draws_an_argument,
		                                 is_one_statement,
		                                 calls_under_a_test,
		                                 middle_reads_generator,
		                                 tail_feeds_middle,
		                                 prints_at_both_ends,
		                                 middle_relinks,
		                                 points_into_line,
		                                 line_is_the_librarys,
		                                 points_to_local,
		                                 last_is_used,
		                                 may_exit };
	n = atoi(argv[argc - 1]);
	for (size_t at = 0; at < sizeof(cases) / sizeof(*cases); at++) {
		cases[at]();
		show();
	}
	return 0;
}
