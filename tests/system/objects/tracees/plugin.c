// A shared library with arrays of each kind.
#include <stdlib.h>

#include "work.h"

int exported[10];                        // expect exported reads=0 writes=10
static int internal[11];                 // expect internal reads=11 writes=11
static _Thread_local int per_thread[12]; // expect per_thread writes=12 storage=thread-local
int *library_block;                      // expect library_block writes=13 length=13

__attribute__((constructor)) static void set_up(void)
{
	fill(internal, unknown(11));
}

void plugin_run(void)
{
	int local[14]; // expect local writes=14
	fill(exported, unknown(10));
	sum(internal, unknown(11));
	fill(per_thread, unknown(12));
	library_block = malloc(unknown(13) * sizeof(int));
	fill(library_block, unknown(13));
	fill(local, unknown(14));
}
