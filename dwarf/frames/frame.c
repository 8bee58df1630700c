#include "dwarf/frames/cfi_row.h"
#include "dwarf/frames/expression.h"
#include "dwarf/frames/registers.h"

/** rbx, rbp and r12 to r15. */
static const uint16_t CALLEE_SAVED = 1U << 3 | 1U << FRAME_RBP | 0xf000;

/** `cfa` is NULL when the rule is the CFA's own. */
static bool apply_rule(const struct cfi_rule *rule, const struct frame_state *frame, const ph_addr *cfa,
                       uint64_t *ret)
{
	// With no module, an expression cannot ask for the CFA, and so cannot recurse.
	struct expression_context context = { .frame = frame, .initial_value = cfa };
	uint64_t value = 0;
	switch (rule->kind) {
	case RULE_AT_OFFSET:
	case RULE_IS_OFFSET:
		value = (cfa ? *cfa : 0) + rule->offset;
		break;
	case RULE_IS_REGISTER:
		if (!frame_register(frame, rule->source_register, &value))
			return false;
		value += rule->offset;
		break;
	case RULE_AT_EXPRESSION:
	case RULE_IS_EXPRESSION:
		if (!expression_evaluate(rule->expression, &context, &value))
			return false;
		break;
	default:
		return false;
	}
	if (rule->kind == RULE_AT_OFFSET || rule->kind == RULE_AT_EXPRESSION)
		return frame_memory(frame, value, ret, sizeof(*ret));
	*ret = value;
	return true;
}

bool module_cfa_rule(struct module *module, ph_addr pc, int *gpr_ret, int64_t *offset_ret)
{
	const struct cfi_row *row = cfi_row_at(module, pc);
	if (!row || row->cfa.kind != RULE_IS_REGISTER || gpr_from_dwarf(row->cfa.source_register) < 0)
		return false;
	*gpr_ret = gpr_from_dwarf(row->cfa.source_register);
	*offset_ret = row->cfa.offset;
	return true;
}

bool frame_cfa(struct module *module, const struct frame_state *frame, uint64_t *ret)
{
	const struct cfi_row *row = cfi_row_at(module, frame->pc);
	return row && apply_rule(&row->cfa, frame, NULL, ret);
}

static void restore_registers(const struct cfi_row *row, ph_addr cfa, struct frame_state *frame)
{
	const struct frame_state callee = *frame;
	uint16_t wanted = (row->is_signal_frame ? UINT16_MAX : CALLEE_SAVED) | 1U << FRAME_RSP;
	frame->gprs[FRAME_RSP] = cfa;
	frame->known_gprs = (callee.known_gprs & CALLEE_SAVED) | 1U << FRAME_RSP;
	for (int column = 0; column < FRAME_GPRS; column++) {
		int gpr = gpr_from_dwarf(column);
		if (!(wanted >> gpr & 1) || row->columns[column].kind == RULE_SAME)
			continue;
		if (apply_rule(&row->columns[column], &callee, &cfa, &frame->gprs[gpr]))
			frame->known_gprs |= 1U << gpr;
		else
			frame->known_gprs &= ~(1U << gpr);
	}
}

bool frame_unwind(struct module *module, struct frame_state *frame, ph_addr *return_address_ret,
                  bool *interrupted_ret)
{
	const struct cfi_row *row = cfi_row_at(module, frame->pc);
	ph_addr cfa;
	if (!row || !apply_rule(&row->cfa, frame, NULL, &cfa) ||
	    !apply_rule(&row->columns[CFI_RETURN_COLUMN], frame, &cfa, return_address_ret))
		return false;
	restore_registers(row, cfa, frame);
	*interrupted_ret = row->is_signal_frame;
	return true;
}
