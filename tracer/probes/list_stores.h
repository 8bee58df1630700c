// tracer/probes/list_stores.h: the stores whose values are recorded, since they may be a list's links, ends
// or count. A loop with such a store is read an access at a time, so the choice is narrow.
#pragma once

#include "tracer/probes/probe.h"

bool store_may_shape_list(struct probe_context *context, const struct insn *insn);
/** For a mov from a register or of a constant: that value, as a form. */
bool store_source(const struct insn *insn, struct address_form *ret);
/** True if a list's length may be learnt from the access, so that it is needed even where it does not count.
 */
bool access_may_shape_list(const struct probe_context *context, const struct insn *insn,
                           const struct mem_operand *operand);
