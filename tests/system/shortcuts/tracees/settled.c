// A stack machine, whose loop is settled long before it ends. The loops round it and inside it must still
// have all their dependences, also those that only its last steps make.
#include <stdio.h>

enum { STEPS = 900000, DEPTH = 64 };

struct machine {
	unsigned stack[DEPTH], top, sum, carry, flags, seed;
};

static unsigned cells[DEPTH], late, history[DEPTH];

__attribute__((noinline)) static void spread(unsigned value, int is_last)
{
	for (int i = 1; i < DEPTH; i++)
		cells[i] = is_last ? cells[i - 1] ^ value : value;
}

__attribute__((noinline)) static void step(struct machine *machine, unsigned code)
{
	if (code == 0)
		machine->stack[machine->top % DEPTH] = machine->sum ^ machine->flags;
	else if (code == 1)
		machine->top = machine->carry % 50 + machine->flags % 7;
	else if (code == 2)
		machine->sum = machine->stack[machine->carry % DEPTH] * 3 + machine->seed;
	else if (code == 3)
		machine->carry = machine->sum / 5 ^ machine->top;
	else
		machine->flags = machine->carry >> 3 ^ machine->sum;
}

__attribute__((noinline)) static unsigned run(unsigned seed)
{
	struct machine machine = { .seed = seed };
	for (int at = 0; at < STEPS; at++) {
		step(&machine, at % 5);
		if (at % 1000 == 999)
			spread(machine.sum, at == STEPS - 1);
		if (at == STEPS - 1)
			late = late * 3 ^ machine.sum;
	}
	return machine.flags;
}

__attribute__((noinline)) static void recur(int times)
{
	for (int at = 0; at < times; at++)
		history[(at + 1) % DEPTH] = history[at % DEPTH] * 5 + 1;
}

int main(int count, char **words)
{
	(void)words;
	unsigned results[3] = { run(1) };
	for (int round = 1; round < count + 2; round++)
		results[round % 3] = run(round);
	recur(5 * STEPS);
	printf("%u %u %u %u\n", results[0] + results[1] + results[2], late, cells[9], history[9]);
}
