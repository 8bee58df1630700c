// Compiles the programs in select_fixtures/ and runs a group of tests on each build of them.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "dwarf/select/selector.h"

extern struct module *c_fixture, *cpp_fixture;

/** Runs `tests` under gcc and clang, at -O0 and -O2. Returns the number of failures. */
int run_on_each_build(const struct CMUnitTest *tests, size_t count);
/** Fails the test, with the error's text, if `expression` is refused. */
selectors must_resolve(struct module *module, const char *expression);
