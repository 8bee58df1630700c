// dwarf/elf/libdwarf_api.h: libdwarf's headers wherever they are installed, and one spelling for the calls
// that differ between its old API (20210528) and its new one (0.x, 2.x).
#pragma once

// Each dwarf.h is the one beside libdwarf.h: on its own, that name may be elfutils' file.
#if __has_include(<libdwarf.h>)
#include <dwarf.h>
#include <libdwarf.h>
#elif __has_include(<libdwarf-2/libdwarf.h>)
#include <libdwarf-2/dwarf.h>
#include <libdwarf-2/libdwarf.h>
#elif __has_include(<libdwarf-0/libdwarf.h>)
#include <libdwarf-0/dwarf.h>
#include <libdwarf-0/libdwarf.h>
#else
#include <libdwarf/dwarf.h>
#include <libdwarf/libdwarf.h>
#endif

#include <stdbool.h>
#include <stddef.h>

/** An object file of -gsplit-dwarf=single has both halves. */
static inline int libdwarf_open(int fd, bool is_split, Dwarf_Debug *ret, Dwarf_Error *error)
{
	unsigned group = is_split ? DW_GROUPNUMBER_DWO : DW_GROUPNUMBER_ANY;
	// Every object is freed by its user, so libdwarf need not keep a search tree of them.
	dwarf_set_de_alloc_flag(0);
#ifdef DW_LIBDWARF_VERSION_MAJOR
	return dwarf_init_b(fd, group, NULL, NULL, ret, error);
#else
	return dwarf_init_b(fd, DW_DLC_READ, group, NULL, NULL, ret, error);
#endif
}

static inline void libdwarf_close(Dwarf_Debug handle)
{
#ifdef DW_LIBDWARF_VERSION_MAJOR
	dwarf_finish(handle);
#else
	Dwarf_Error error = NULL;
	dwarf_finish(handle, &error);
#endif
}
