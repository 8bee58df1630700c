#include "tracer/containers/chain.h"

enum list_action action_of(const struct site_key *site)
{
	return site->call ? site->call->operation->action : ACTION_NONE;
}

struct site_key site_of_call(const struct traced_thread *thread)
{
	return thread_site(thread, NULL, NULL, 0, DIRECTION_WRITE);
}

bool sites_share_line(const struct site_key *a, const struct site_key *b)
{
	return a->call && b->call && a->call->operation == b->call->operation &&
	       a->call->operation_place.line == b->call->operation_place.line;
}

void list_emit_edit(struct traced_process *process, const struct site_key *site,
                    const struct event_edit *edit)
{
	struct emitter *emitter = &process->trace->emitter;
	struct site_key line = { site->point,
		                 site->caller,
		                 site->via,
		                 0,
		                 DIRECTION_WRITE,
		                 site->call,
		                 edit->kind == EDIT_DELETE ? OPERATION_DELETE : OPERATION_INSERT,
		                 .counts = site->counts };
	bool is_operation = site->counts && edit->kind != EDIT_LENGTH;
	uint32_t id = emit_site(emitter, &line);
	struct event event;
	emit(emitter,
	     EVENT_OF(event, EVENT_EDIT, edit, edit->instance, id, is_operation ? edit->kind : EDIT_LENGTH,
	              is_operation * edit->index, is_operation * edit->count, edit->length));
}

static bool is_of(const struct region *region, const struct list_adapter *adapter)
{
	return region && region->adapter == adapter;
}

static inline struct region *region_within(struct traced_process *process, struct span hull, ph_addr address)
{
	return address - hull.address < hull.size ? region_map_find(&process->regions, address) : NULL;
}

void lists_value_stored(struct traced_thread *thread, const struct probe *probe, ph_addr address,
                        uint64_t value)
{
	struct traced_process *process = thread->process;
	bool is_pointer = probe->size >= sizeof(uint64_t);
	struct region *counted = u64_map_get(&process->count_words, address);
	struct region *holder = is_pointer ? region_within(process, process->node_hull, address) : NULL;
	struct region *target = is_pointer ? region_within(process, process->sequence_hull, value) : NULL;
	bool is_splice = thread->splice.first && value == thread->splice.first && probe->point->splices;
	bool is_link = is_of(holder, &linked_adapter) && address == ((struct node *)holder->list)->link_at;
	if (!counted && !is_splice && !is_link &&
	    (!target || !target->adapter || target->is_pooled || is_of(target, &linked_adapter)))
		return;
	struct stored_pointer stored = { thread, address, is_pointer ? value : (uint32_t)value, target,
		                         probe_site(thread, probe) };
	if (is_link)
		linked_pointer_stored(&stored, holder);
	if (is_splice)
		linked_spliced(&stored, is_of(holder, &linked_adapter) ? holder : NULL);
	if (is_of(target, &vector_adapter))
		vector_pointer_stored(&stored);
	else if (is_of(target, &deque_adapter))
		deque_pointer_stored(&stored);
	else if (is_of(target, &growable_adapter))
		growable_pointer_stored(&stored);
	else if (counted)
		growable_number_stored(&stored, counted);
}
