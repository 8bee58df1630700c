// report/digits.h: numbers in bulk, many times faster than by fprintf.
#pragma once

#include <stdint.h>
#include <stdio.h>

/** Writes the character `end` after it. */
static inline void put_number(uint64_t number, char end, FILE *out)
{
	char digits[sizeof("18446744073709551615")], *first = digits + sizeof(digits);
	*--first = end;
	do
		*--first = (char)('0' + number % 10);
	while (number /= 10);
	while (first < digits + sizeof(digits))
		putc_unlocked(*first++, out);
}
