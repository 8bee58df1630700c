// Loops are strongly connected components, nested by cutting each at its header and looking again. Unlike
// natural loops, these include the ones with several entries that jump threading makes.
#include "disasm/flow/routine.h"

struct search {
	struct routine *routine;
	uint32_t parent;
	uint32_t *order, *low, *next_edge; // by block; an order of 0 is not yet seen
	uint32_t seen;
	index_list path, open;
};

enum { CLOSED = UINT32_MAX };

static bool is_inner_edge(const struct search *search, uint32_t to)
{
	const struct routine *routine = search->routine;
	return search->parent == NO_INDEX ||
	       (to != routine->loops.items[search->parent].header && loop_holds(routine, search->parent, to));
}

static bool loops_to_itself(const struct search *search, uint32_t block)
{
	vec_each(next, &search->routine->blocks.items[block].successors)
		if (*next == block && is_inner_edge(search, block))
			return true;
	return false;
}

/** `root` is the component's first block on a path from the entry, so it is a way in. */
static void close_component(struct search *search, uint32_t root)
{
	struct routine *routine = search->routine;
	bool is_loop = vec_last(&search->open) != root || loops_to_itself(search, root);
	struct cycle *loop = is_loop ? vec_push(&routine->loops,
	                                        (struct cycle){ .header = root, .parent = search->parent })
	                             : NULL;
	uint32_t block;
	do {
		block = search->open.items[--search->open.count];
		search->order[block] = CLOSED;
		if (loop) {
			vec_push(&loop->blocks, block);
			routine->blocks.items[block].loop = routine->loops.count - 1;
		}
	} while (block != root);
}

static void visit(struct search *search, uint32_t block)
{
	search->order[block] = search->low[block] = ++search->seen;
	search->next_edge[block] = 0;
	vec_push(&search->path, block);
	vec_push(&search->open, block);
}

/** Tarjan's algorithm, without recursion. */
static void search_from(struct search *search, uint32_t start)
{
	for (visit(search, start); search->path.count;) {
		uint32_t block = vec_last(&search->path);
		const index_list *successors = &search->routine->blocks.items[block].successors;
		if (search->next_edge[block] < successors->count) {
			uint32_t next = successors->items[search->next_edge[block]++];
			if (is_inner_edge(search, next) && !search->order[next])
				visit(search, next);
			else if (is_inner_edge(search, next))
				search->low[block] = ph_min(search->low[block], search->order[next]);
			continue;
		}
		if (--search->path.count)
			search->low[vec_last(&search->path)] =
				ph_min(search->low[vec_last(&search->path)], search->low[block]);
		if (search->low[block] == search->order[block])
			close_component(search, block);
	}
}

void routine_find_loops(struct routine *routine)
{
	size_t count = routine->blocks.count;
	uint32_t *numbers = ph_calloc(3 * count, sizeof(*numbers));
	struct search search = {
		routine, NO_INDEX, numbers, numbers + count, numbers + 2 * count, .seen = 0
	};
	search_from(&search, routine->entry);
	for (search.parent = 0; search.parent < routine->loops.count; search.parent++) {
		vec_each(block, &routine->loops.items[search.parent].blocks)
			search.order[*block] = 0;
		search_from(&search, routine->loops.items[search.parent].header);
	}
	vec_free(&search.path);
	vec_free(&search.open);
	free(numbers);
}

bool loop_always_passes(const struct routine *routine, uint32_t loop, uint32_t block)
{
	uint32_t header = routine->loops.items[loop].header;
	bool *seen = ph_calloc(routine->blocks.count, sizeof(bool)), can_avoid = false;
	index_list waiting = { 0 };
	seen[block] = true;
	if (block != header)
		vec_push(&waiting, header);
	while (waiting.count && !can_avoid) {
		const struct basic_block *from = &routine->blocks.items[waiting.items[--waiting.count]];
		vec_each(next, &from->successors) {
			can_avoid |= *next == header;
			if (!seen[*next] && loop_holds(routine, loop, *next))
				vec_push(&waiting, *next);
			seen[*next] = true;
		}
	}
	vec_free(&waiting);
	free(seen);
	return !can_avoid;
}

void loop_dissolve(struct routine *routine, uint32_t loop)
{
	struct cycle *inner = &routine->loops.items[loop];
	routine->loops.items[inner->parent].header = inner->header;
	vec_each(block, &inner->blocks)
		if (routine->blocks.items[*block].loop == loop)
			routine->blocks.items[*block].loop = inner->parent;
	vec_each(other, &routine->loops)
		if (other->parent == loop)
			other->parent = inner->parent;
	vec_free(&inner->blocks);
}
