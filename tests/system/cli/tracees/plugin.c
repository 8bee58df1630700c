// Built twice, so that different code comes to lie at the same address.
#include "check.h"

#ifdef SECOND
static volatile int second_table[12];
int plugin_run(void)
{
	exercise(second_table, LENGTH(second_table), 2);
	return 2;
}
#else
static volatile int first_table[8];
int plugin_run(void)
{
	exercise(first_table, LENGTH(first_table), 1);
	return 1;
}
#endif
