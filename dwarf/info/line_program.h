// dwarf/info/line_program.h: decodes a unit's part of .debug_line. libdwarf 20210528 starts each DWARF 5
// sequence in file 0 instead of file 1, which puts code in the wrong file and cannot be undone afterwards.
#pragma once

#include "dwarf/info/debug.h"

enum { MAX_ROW_COLUMN = 4095 };

struct line_row {
	ph_addr address;
	uint32_t line;
	uint32_t file : 17;
	uint32_t column : 12;         // 0 if it is not given, or too large
	uint32_t is_no_statement : 1; // compilers make it one by default
	uint32_t ends_sequence : 1;
	uint32_t ends_prologue : 1;
};

struct line_file {
	const char *name;   // NULL if there is none of this number, or it cannot be read
	const char *folder; // "" for the unit's own
	const uint8_t *md5; // 16 bytes, or NULL
};

struct line_program {
	size_t file_count;
	const struct line_file *files; // by the number that rows and DIEs use
	struct bytes instructions, operand_counts;
	uint8_t instruction_size, line_range, first_special_opcode;
	int8_t line_base;
};

typedef VEC(struct line_row) line_row_list;

/** Reads the header only. All zeros if it is damaged. */
struct line_program line_program_open(const struct unit *unit);
/** In the program's order. The caller frees the vector. */
line_row_list line_program_run(const struct line_program *program);
