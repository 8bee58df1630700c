// The second unit of storage.c.
#include "storage.h"

static _Thread_local int factor = 1;
static int overflows;

int take(struct cursor *cursor)
{
	return cursor->at++;
}

void set_factor(int value)
{
	factor = value;
}

__attribute__((noinline)) int scaled(int value)
{
	return value * factor;
}

int latest_seen(void)
{
	return latest + overflows;
}

int halved(int value)
{
	return value / 2;
}

int clamped(int value)
{
	if (value <= 1000000)
		return value;
	return -++overflows;
}
