// Writes `cells` forward and reads it backward, over and over, and answers each line of input.
// Given "wait", it answers only after 2,000 more passes: enough to fill any ring.
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>

enum { LENGTH = 4000, FEW = 50, AWAITED_PASSES = 2000 };

static volatile long cells[LENGTH];
static volatile int few[FEW];

static void pass(void)
{
	for (int i = 0; i < LENGTH; i++)
		cells[i] = i; // writes
	for (int i = LENGTH - 1; i >= 0; i--)
		(void)cells[i];
	for (int i = 0; i < FEW; i++)
		few[i] = i;
}

int main(void)
{
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	puts("ready");
	fflush(stdout);
	for (char line[64];; pass()) {
		if (poll(&(struct pollfd){ .events = POLLIN }, 1, 2) == 0)
			continue;
		if (!fgets(line, sizeof(line), stdin))
			break;
		for (int left = strcmp(line, "wait\n") == 0 ? AWAITED_PASSES : 0; left; left--)
			pass();
		printf("got %s", line);
		fflush(stdout);
	}
	puts("done");
	return 0;
}
