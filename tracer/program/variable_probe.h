// tracer/program/variable_probe.h: evaluates a variable's location after the fact.
// The target is long past when its records are read, so a probe first finds out, by a dry run, which
// registers and words of memory the location needs. The engine records just those.
#pragma once

#include "disasm/decode/insn.h"
#include "dwarf/select/selection.h"

enum { PROBE_MAX_LOADS = 8 };

struct variable_probe {
	const struct variable *variable; // NULL for a look at the result of the program's own allocator
	const struct selected *pointer;  // the selected pointer to read, or NULL to place the variable itself
	const struct function_plan *plan;
	ph_addr pc;
	uint16_t gprs;
	uint8_t load_count;
	struct address_form loads[PROBE_MAX_LOADS]; // a static address is the file's own
};

/** A second pointer, or bounds, cannot be read safely in the target, so the thread stops there, this many
 * times. */
enum { MAX_POINTER_LOOKS = 64, MAX_RESULT_LOOKS = 8 };

static inline bool variable_probe_needs_stop(const struct variable_probe *probe)
{
	return !probe->variable || (probe->pointer && (probe->pointer->selector.load_count > 1 ||
	                                               probe->pointer->selector.has_subscripts));
}

/** `first` is the first at its instruction. */
static inline unsigned variable_probe_looks(const struct variable_probe *first)
{
	return first->pointer ? MAX_POINTER_LOOKS : MAX_RESULT_LOOKS;
}

/** What a probe recorded: its registers in order, then its loads. */
struct probe_values {
	const struct variable_probe *probe;
	const uint64_t *loads;
	struct frame_state frame;
};

/** False if the variable has no location at `pc`, or one that needs memory that is not safe to read. */
bool variable_probe_plan(const struct variable *variable, const struct selected *pointer, ph_addr pc,
                         struct variable_probe *ret);
/** `ret->frame` refers to `ret`. */
void variable_probe_values(const struct variable_probe *probe, uint64_t bias, const uint64_t *words,
                           struct probe_values *ret);

/** True if at `pc` the variable lies at a register plus a constant. */
bool variable_slot(const struct variable *variable, ph_addr pc, struct address_form *ret);
