// The second unit of storage.c.
#include "storage.h"

#include <stdio.h>
#include <stdlib.h>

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

__attribute__((noinline)) int halved(int value)
{
	if (value < 0) {
		fputs("negative\n", stderr);
		exit(++overflows);
	}
	return value / 2;
}

__attribute__((noinline)) int clamped(int value)
{
	if (value <= 1000000)
		return value;
	return -++overflows;
}

__attribute__((noinline)) int tallied(int value)
{
	static int tallies[8];
	if (value <= 1000000)
		return value;
	return tallies[value % 8]++;
}

__attribute__((noinline)) static int note(void)
{
	return ++overflows;
}

__attribute__((noinline)) int noted(int value)
{
	if (value <= 1000000)
		return value;
	return -note();
}

__attribute__((noinline)) int redrawn(int value)
{
	if (value <= 1000000)
		return value;
	return -rand();
}
