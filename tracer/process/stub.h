// tracer/process/stub.h: a few instructions that bring a thread back from an injected system call by itself.
// They lie, for the time of one injection, in the padding after the vDSO or another module's code.
#pragma once

#include "tracer/process/tracee.h"

/** Each begins with a syscall instruction. The call returns a descriptor, has one in r8, or neither. */
extern const uint8_t stub_opening[], stub_holding[], stub_plain[];
/** The way back, and the name of our files. */
extern const uint8_t stub_return[], stub_name[];

/** It leads back to the thread's present registers, and to `mask`. False if there is no room for it. */
bool stub_write(struct tracee *tracee, uint64_t mask);
void stub_erase(const struct tracee_group *group);
/** Where one of the labels above is in the target. */
ph_addr stub_address(const struct tracee_group *group, const uint8_t *label);
