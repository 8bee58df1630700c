// dwarf/info/libdwarf_use.h: libdwarf 20210528 can crash on damaged input. This lets a signal handler say so.
#pragma once

/** The path of the module for which this thread is calling libdwarf, or NULL. */
extern __thread const char *volatile libdwarf_file_in_use;

static inline void libdwarf_end_use(const char *const *earlier)
{
	libdwarf_file_in_use = *earlier;
}

/** To the end of the block. */
#define LIBDWARF_IN_USE(debug)                                                                               \
	__attribute__((cleanup(libdwarf_end_use), unused)) const char *earlier_use_ = libdwarf_file_in_use;  \
	libdwarf_file_in_use = module_info((debug)->module)->path
