// disasm/decode/capstone_reader.h: control flow and memory operands from Capstone 4 or 5. Private to disasm/.
// It is for the ordinary forms that decoder.c picks, and knows no masks, strings or odd prefixes.
#pragma once

#include "disasm/decode/insn.h"

struct capstone_reader;

struct ph_error *capstone_reader_create(struct capstone_reader **ret);
void capstone_reader_destroy(struct capstone_reader *reader);
/** Needs `address`, `bytes` and `length`. False, changing nothing, unless Capstone finds that length too. */
bool capstone_read(struct capstone_reader *reader, struct insn *insn);
