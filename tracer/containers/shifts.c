// An array or string that has no adapter is still used as a list if memmove shifts it at its front.
#include "tracer/containers/lists.h"

bool front_shifted(struct traced_thread *thread, struct span to, ph_addr from, const char *via)
{
	enum { LEAST_MOVED_FOR_EACH = 4 };
	struct region *region = storage_find(thread->process, to.address);
	if (!region || region->adapter || !region->object || ph_min(to.address, from) != region->begin)
		return false;
	uint64_t size = region->object->about.element_size, gap = ph_max(to.address, from) - region->begin;
	struct list_access access = { thread->process, thread, region,
		                      .site = thread_site(thread, NULL, via, 0, DIRECTION_READ) };
	if (!access.site.counts || access.site.operation == OPERATION_SORT || !size || !gap || gap % size ||
	    to.size % size || gap * LEAST_MOVED_FOR_EACH > to.size ||
	    !region_holds(region, region->begin + gap, to.size))
		return false;
	bool inserts = to.address > from;
	enum operation operation = inserts ? OPERATION_INSERT : OPERATION_DELETE;
	storage_announce(thread->process, region, 0);
	list_emit_access(&access, region->instance, from - region->begin, to.size, operation);
	access.site.direction = DIRECTION_WRITE;
	list_emit_access(&access, region->instance, to.address - region->begin, to.size, operation);
	list_emit_edit(thread->process, &access.site,
	               &(struct event_edit){ region->instance, 0, inserts ? EDIT_INSERT : EDIT_DELETE, 0,
	                                     gap / size, (to.size + inserts * gap) / size });
	// Its other changes of length are not seen.
	list_emit_edit(
		thread->process, &access.site,
		&(struct event_edit){ region->instance, .kind = EDIT_LENGTH, .length = region->size / size });
	return true;
}
