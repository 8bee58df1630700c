// source/config/defaults.h: what the text makes of a macro that -D did not define, as in `#ifndef N`.
#pragma once

#include "source/config/names.h"

enum default_kind {
	DEFAULT_NONE,
	DEFAULT_INTEGER,
	DEFAULT_TYPE,
	DEFAULT_INERT, // another value would not change what a loop reads and writes: a string, `inline`, MAX
	DEFAULT_CODE,  // -D may have put anything in its place
};

struct macro_default {
	enum default_kind kind;
	const char *text;
	bool has_company; // the conditionals that test it choose more than this
};

struct macro_default default_of(const struct unit *unit, struct names *names, const struct name *name);
