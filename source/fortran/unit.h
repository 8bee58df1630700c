// source/fortran/unit.h: the front end for Fortran. docs/internals/source.md gives its rules.
#pragma once

#include "source/ir/unit.h"

struct unit *fortran_read_unit(const struct unit_request *request);
