// tracer/program/site_uses.h: what the code does with the values that it loads and stores. Values are not
// recorded, and addresses alone can make a search look like a pass, or an update like a sort.
#pragma once

#include "tracer/program/function_plan.h"

/** Sets `use` in the code points that have one. `insns` are the function's, with the file's own addresses. */
void site_uses_mark(struct address_space *space, struct image *image, const struct function *function,
                    const insn_list *insns);
