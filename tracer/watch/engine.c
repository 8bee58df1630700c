#include "tracer/watch/engine.h"

enum { MAX_CALLER_SEARCH = 32 };

struct watch_list {
	size_t count;
	struct watchpoint watchpoints[WATCHPOINTS];
	struct span elements[WATCHPOINTS]; // the one that each watchpoint is part of
};

/** Counts on past the last register, for the message. */
static void cover_element(struct watch_list *list, struct span element)
{
	for (uint64_t at = element.address, end = at + element.size;
	     at < end && list->count <= WATCHPOINTS;) {
		uint8_t size = sizeof(uint64_t);
		while (at % size || at + size > end)
			size /= 2;
		if (list->count < WATCHPOINTS) {
			list->watchpoints[list->count] = (struct watchpoint){ at, size };
			list->elements[list->count] = element;
		}
		list->count++;
		at += size;
	}
}

static bool cover_object(struct traced_process *process, struct watch_list *list,
                         const struct traced_object *object)
{
	bool found = false;
	for (size_t at = 0; at < process->regions.slab.count; at++) {
		const struct region *region = region_map_item(&process->regions, at);
		if (!region->size || region->object != object)
			continue;
		found = true;
		uint64_t size = object->about.element_size;
		for (uint64_t offset = 0; offset < region->size && list->count <= WATCHPOINTS; offset += size)
			cover_element(list, (struct span){ region->begin + offset,
			                                   ph_min(size, region->size - offset) });
		if (region->storage != STORAGE_STATIC)
			emit_warning(&process->trace->emitter, false,
			             "%s is watched at the address that it had at first; if its storage "
			             "ends, whatever comes to lie there is counted",
			             object->about.name);
	}
	return found;
}

static void look_up_static(struct traced_process *process, const struct selector *selector)
{
	vec_each(placed, &process->space.images)
		if (placed->image->module == selector->root->module &&
		    selector->root->storage == VARIABLE_STATIC)
			storage_find(process, placed->bias + selector->root->address +
			                              (selector->load_count ? 0 : selector->offset));
}

struct ph_error *watch_choose(struct traced_process *process, struct reply *reply)
{
	const struct selection *selection = &process->trace->program.selection;
	struct watch_list *list = process->watch_list = ph_new(struct watch_list);
	vec_each(selected, &selection->selected) {
		look_up_static(process, &(*selected)->selector);
		if ((*selected)->selector.root->storage == VARIABLE_THREAD ||
		    !cover_object(process, list, (*selected)->object))
			return ph_error_hint(ph_error_new("cannot watch %s: it has no one address now",
			                                  (*selected)->expression),
			                     "a watchpoint needs a global, or a local or heap block that "
			                     "exists when you attach; the default engine has no such limit");
		if (list->count > WATCHPOINTS)
			return ph_error_hint(
				ph_error_new("cannot watch %s: the processor has %d watchpoints, each for "
			                     "one element of up to 8 bytes",
			                     (*selected)->expression, WATCHPOINTS),
				"name up to %d elements, as in -var 'arr[2]' or -var 'arr[0]@4'; or use the "
				"default engine, which traces whole arrays",
				WATCHPOINTS);
	}
	memcpy(reply->watchpoints, list->watchpoints, sizeof(list->watchpoints));
	return NULL;
}

/** A rep string that has more to do stops at itself. */
static bool is_unfinished_repeat(const struct insn *insn, const struct message *message, struct span element)
{
	const uint64_t reach = 512; // fast strings run ahead of the trap
	return insn->operand_count && insn->operands[0].shape == SHAPE_REPEATED &&
	       (message->regs.rsi - element.address + reach < 2 * reach ||
	        message->regs.rdi - element.address + reach < 2 * reach);
}

/** Instructions cannot be decoded backwards, so go forwards from the function's start. */
static bool find_accessing_insn(struct address_space *space, const struct code_mapping *code,
                                const struct message *message, struct span element, struct insn *ret)
{
	uint64_t pc = message->regs.rip, bias = code->placed.bias;
	struct address_range bounds;
	if (address_space_decode(space, code, pc, ret) && is_unfinished_repeat(ret, message, element))
		return true;
	if (!code->placed.image->module ||
	    !module_code_bounds(code->placed.image->module, pc - 1 - bias, &bounds))
		return false;
	for (uint64_t at = bias + bounds.begin; at < pc && address_space_decode(space, code, at, ret);
	     at += ret->length)
		if (at + ret->length == pc)
			return ret->flow == FLOW_NEXT && ret->operand_count;
	return false;
}

static enum direction direction_of(const struct insn *insn, const struct message *message,
                                   struct span element)
{
	if (insn->operand_count == 1)
		return insn->operands[0].direction;
	// A string instruction with two operands: the register that has just passed the element did it.
	uint64_t gprs[GPR_COUNT];
	regs_to_gprs(&message->regs, gprs);
	int64_t first = llabs((int64_t)(gprs[insn->operands[0].address.base] - element.address));
	int64_t second = llabs((int64_t)(gprs[insn->operands[1].address.base] - element.address));
	return insn->operands[second < first].direction;
}

static void report_hit(struct traced_thread *thread, const struct message *message, struct span element)
{
	struct traced_process *process = thread->process;
	struct code_mapping code;
	struct insn insn;
	// With no such instruction it was a jump or call through the element.
	struct site_key site = { .direction = DIRECTION_READ, .counts = true };
	if (address_space_code_at(&process->space, message->regs.rip, true, &code) &&
	    find_accessing_insn(&process->space, &code, message, element, &insn)) {
		site.point =
			code_point_resolve(code_point_at(code.placed.image, insn.address - code.placed.bias));
		site.direction = direction_of(&insn, message, element);
	}
	if (!site.point || !site.point->is_users) {
		stack_frames frames = { 0 };
		stack_walk(&process->space, &message->regs, false, MAX_CALLER_SEARCH, &frames);
		for (size_t at = 1; !site.caller && at < frames.count; at++)
			site.caller = stack_frame_marked_call(&frames.items[at]);
		vec_free(&frames);
	}
	emit_thread(&process->trace->emitter, thread->number);
	storage_access_range(thread, element, &site);
}

void watch_on_hit(struct traced_thread *thread, const struct message *message)
{
	const struct watch_list *list = thread->process->watch_list;
	uint64_t reported = 0;
	reader_catch_up(thread->process);
	for (size_t number = 0; number < list->count; number++)
		if (message->count >> number & 1 && list->elements[number].address != reported) {
			reported = list->elements[number].address;
			report_hit(thread, message, list->elements[number]);
		}
}
