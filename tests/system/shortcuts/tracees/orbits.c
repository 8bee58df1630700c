// Short time steps that repeat exactly, and cost more in turn. One late step looks far back.
#include <stdio.h>
#include <stdlib.h>

enum { BODIES = 7, STEPS = 9000 };
double place[BODIES], speed[BODIES], early[2], seen;

__attribute__((noinline)) static void advance(int bodies)
{
	for (int i = 0; i < bodies; i++)
		for (int j = i + 1; j < bodies; j++) {
			double pull = (place[j] - place[i]) / (1 + place[i] * place[i]);
			speed[i] += pull;
			speed[j] -= pull;
		}
	for (int i = 0; i < bodies; i++) // expect parallel
		place[i] += speed[i] / 100;
}

__attribute__((noinline)) static void note(int step)
{
	if (step == STEPS - 900)
		early[step % 2] = place[0];
	if (step == STEPS - 77)
		seen = early[0] + early[1];
}

int main(int count, char **words)
{
	for (int i = 0; i < BODIES; i++)
		place[i] = i * atoi(words[count - 1]);
	for (int step = 0; step < STEPS; step++) { // expect dependent
		advance(BODIES - count + 2 - (step % 4 == 1));
		note(step);
	}
	printf("%g\n", seen);
}
