// dwarf/info/fortran.h: what sets Fortran's types and variables apart, for the other files of dwarf/.
#pragma once

#include "dwarf/info/type_record.h"
#include "dwarf/info/variable.h"

/** gfortran marks assumed-shape arguments as artificial, and not the locals of procedures that it makes up.
 */
bool fortran_is_artificial(const char *name, const char *function);
/**
 * The location of a dummy argument or automatic array is that of storage that lies elsewhere. Such a local
 * becomes a reference to that storage, so that it reads as a C++ reference does.
 */
void fortran_adapt_local(struct variable_record *record, const struct unit *unit);
