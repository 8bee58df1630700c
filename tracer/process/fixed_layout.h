// tracer/process/fixed_layout.h: makes a program lay its memory out alike in every run, whatever its
// environment, terminal and files, and whether or not an engine is in it. Recording fragments and playing
// them rest on this.
#pragma once

#include "tracer/process/tracee.h"

#define STACK_TOP UINT64_C(0x7ffffffff000)

/** In the child, before exec. */
void fixed_layout_prepare(void);
/** At the stop that follows exec. False if addresses are random after all, or the environment is too large.
 */
bool fixed_layout_start(struct tracee *tracee, int memory);
/** At a system call's exit. */
void fixed_layout_system_call(struct tracee *tracee, int memory, bool input_is_file);
/** Where the engine's next mapping can go without moving any of the program's. */
uint64_t fixed_layout_place(const struct tracee *tracee);
