#include "analysis/findings.h"

// Random indices into even a tiny array put only some 3% of its accesses in evenly spaced phases.
enum { TELLING_SHARE_DIVISOR = 10 };

const char *phase_kind_name(enum phase_kind kind)
{
	static const char *const names[PHASE_KINDS] = {
		[PHASE_READ_FORWARD] = "linear-read-forward",
		[PHASE_READ_BACKWARD] = "linear-read-backward",
		[PHASE_WRITE_FORWARD] = "linear-write-forward",
		[PHASE_WRITE_BACKWARD] = "linear-write-backward",
		[PHASE_INSERT_FRONT] = "insert-front",
		[PHASE_INSERT_BACK] = "insert-back",
		[PHASE_DELETE_FRONT] = "delete-front",
		[PHASE_DELETE_BACK] = "delete-back",
	};
	return names[kind];
}

const char *storage_name(enum storage storage)
{
	static const char *const names[] = {
		[STORAGE_STATIC] = "static",
		[STORAGE_THREAD] = "thread-local",
		[STORAGE_STACK] = "stack",
		[STORAGE_HEAP] = "heap",
	};
	return names[storage];
}

const char *object_kind_name(enum object_kind kind)
{
	static const char *const names[OBJECT_KINDS] = {
		[OBJECT_ARRAY] = "array",     [OBJECT_SCALAR] = "scalar",
		[OBJECT_VECTOR] = "vector",   [OBJECT_GROWABLE] = "growable-array",
		[OBJECT_DEQUE] = "deque",     [OBJECT_LINKED] = "linked-list",
		[OBJECT_STRING] = "string",   [OBJECT_TREE] = "tree",
		[OBJECT_HASH] = "hash-table", [OBJECT_NODES] = "nodes",
	};
	return names[kind];
}

uint64_t object_operations(const struct object_finding *object)
{
	uint64_t sum = 0;
	for (enum action action = 0; action < ACTION_KINDS; action++)
		sum += action == ACTION_FOR_EACH ? 0 : object->work.actions[action].times;
	return sum;
}

uint64_t object_edit_accesses(const struct object_finding *object, enum action action, uint64_t count)
{
	const struct amount *all = &object->work.actions[action];
	return all->times ? (unsigned __int128)all->accesses * count / all->times : 0;
}

const struct phase_totals *phase_telling_totals(const struct object_finding *object,
                                                const struct phase_finding *phase)
{
	bool linear = phase_is_linear(phase->kind);
	uint64_t whole =
		linear ? object_accesses(object) : object->work.actions[phase_action(phase->kind)].times;
	bool regular = (phase->all.stride || !linear) && phase->all.accesses >= whole / TELLING_SHARE_DIVISOR;
	return regular ? &phase->all : &phase->long_ones;
}

size_t shown_hint_count(const struct findings *findings, const struct object_finding *object)
{
	size_t count = 0;
	if (!object || object->hint_count)
		vec_each(hint, &findings->hints)
			count += hint->is_shown && (!object || hint->object == object);
	return count;
}
