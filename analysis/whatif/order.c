#include "analysis/whatif/order.h"

#include <inttypes.h>

#include "core/u64_map.h"

struct sort_key {
	const struct order *order;
	unsigned from, to;
};

static bool is_same_entry(const struct coordinate *a, const struct coordinate *b)
{
	return a->loop == b->loop && a->entry == b->entry;
}

unsigned rows_shared_depth(const struct order *order, const struct row *a, const struct row *b)
{
	const struct coordinate *left = row_path(order, a), *right = row_path(order, b);
	unsigned depth = 0;
	while (depth < ph_min(a->depth, b->depth) && is_same_entry(&left[depth], &right[depth]) &&
	       left[depth].value == right[depth].value)
		depth++;
	return depth;
}

bool rows_share_entry(const struct order *order, const struct row *a, const struct row *b, unsigned depth)
{
	return depth < ph_min(a->depth, b->depth) &&
	       is_same_entry(&row_path(order, a)[depth], &row_path(order, b)[depth]);
}

bool order_next_entry(const struct order *order, uint32_t loop, struct row_range *entry)
{
	struct row *row = entry->end ?: order->rows.items, *end = order->rows.items + order->rows.count;
	while (row < end && !row_is_in(order, row, loop))
		row++;
	entry->begin = row;
	while (row < end && rows_share_entry(order, entry->begin, row, order->loops.items[loop].depth))
		row++;
	entry->end = row;
	return entry->begin < entry->end;
}

bool order_next_iteration(const struct order *order, struct row_range entry, unsigned depth,
                          struct row_range *iteration)
{
	struct row *row = iteration->begin = iteration->end ?: entry.begin;
	while (row < entry.end &&
	       row_path(order, row)[depth].value == row_path(order, iteration->begin)[depth].value)
		row++;
	iteration->end = row;
	return iteration->begin < iteration->end;
}

static int compare_rows(const struct sort_key *key, const struct row *a, const struct row *b)
{
	if (a->group != b->group)
		return a->group - b->group;
	for (unsigned depth = key->from; depth < key->to; depth++) {
		int32_t first = row_path(key->order, a)[depth].value,
			second = row_path(key->order, b)[depth].value;
		if (first != second)
			return first < second ? -1 : 1;
	}
	return 0;
}

static int by_key(const void *left, const void *right, void *key)
{
	const struct row_range *a = left, *b = right;
	return compare_rows(key, a->begin, b->begin) ?: a->begin < b->begin ? -1 : 1;
}

// Neighbours with equal keys stay together, so only such runs are sorted.
void order_sort(struct order *order, struct row_range rows, unsigned from, unsigned to)
{
	struct sort_key key = { order, from, to };
	size_t count = rows.end - rows.begin;
	struct row *old = ph_memdup(rows.begin, count * sizeof(*old));
	VEC(struct row_range) runs = { 0 };
	for (struct row *row = old; row < old + count; row++) {
		if (row == old || compare_rows(&key, row - 1, row))
			vec_push(&runs, (struct row_range){ row, row });
		vec_last(&runs).end++;
	}
	if (runs.count)
		qsort_r(runs.items, runs.count, sizeof(*runs.items), by_key, &key);
	vec_each(run, &runs)
		for (const struct row *row = run->begin; row < run->end; row++)
			*rows.begin++ = (struct row){ row->access, row->path, .depth = row->depth };
	vec_free(&runs);
	free(old);
}

void order_push_row(struct order *order, uint32_t access, const struct coordinate *path, unsigned depth)
{
	vec_push(&order->rows, (struct row){ access, order->coordinates.count, .depth = depth });
	vec_reserve(&order->coordinates, order->coordinates.count + depth);
	memcpy(order->coordinates.items + order->coordinates.count, path, depth * sizeof(*path));
	order->coordinates.count += depth;
}

static bool is_name_taken(const struct order *order, const char *name)
{
	vec_each(loop, &order->loops)
		if (strcmp(loop->name, name) == 0)
			return true;
	return false;
}

uint32_t order_add_loop(struct order *order, struct order_loop like, char *name)
{
	like.name = ph_strdup(name);
	for (size_t tries = 0; is_name_taken(order, like.name); tries++) {
		free(like.name);
		like.name = tries ? ph_format("%s@%u_%zu", name, like.finding->about.place.line,
		                              order->loops.count + tries)
		                  : ph_format("%s@%u", name, like.finding->about.place.line);
	}
	free(name);
	vec_push(&order->loops, like);
	return order->loops.count - 1;
}

/** A loop that runs under two parents, as one in a function may, becomes two. */
static uint32_t loop_under(struct order *order, struct u64_map *twins, uint32_t loop, uint32_t parent,
                           unsigned depth)
{
	const struct order_loop *known = &order->loops.items[loop];
	if (known->rows && known->parent != parent) {
		uint64_t key = (uint64_t)loop << 32 | parent;
		if (!u64_map_get(twins, key)) {
			uint32_t twin = order_add_loop(order, *known, ph_strdup(known->name));
			order->loops.items[twin].rows = 0;
			u64_map_put(twins, key, ph_memdup(&twin, sizeof(twin)));
		}
		loop = *(uint32_t *)u64_map_get(twins, key);
	}
	order->loops.items[loop].parent = parent;
	order->loops.items[loop].depth = depth;
	return loop;
}

void order_settle(struct order *order)
{
	struct coordinate old[SAMPLES_MAX_DEPTH], new[SAMPLES_MAX_DEPTH];
	struct u64_map twins = { 0 };
	uint32_t entries = 0;
	unsigned known = 0; // the depths at which `old` is the row before
	vec_each(loop, &order->loops)
		loop->rows = loop->has_repeated = 0;
	vec_each(row, &order->rows) {
		struct coordinate *path = row_path(order, row);
		for (unsigned depth = 0; depth < row->depth; depth++) {
			bool goes_on = depth < known && is_same_entry(&old[depth], &path[depth]);
			if (!goes_on)
				new[depth] =
					(struct coordinate){ loop_under(order, &twins, path[depth].loop,
					                                depth ? new[depth - 1].loop : NO_LOOP,
					                                depth),
					                     entries++, 0 };
			struct order_loop *loop = &order->loops.items[new[depth].loop];
			if (!goes_on || old[depth].value != path[depth].value) {
				known = 0;
				loop->has_repeated |= goes_on;
			}
			loop->rows++;
			old[depth] = path[depth];
			new[depth].value = path[depth].value;
			path[depth] = new[depth];
		}
		known = row->depth;
	}
	u64_map_free(&twins, free);
}

uint32_t order_main_inner(const struct order *order, uint32_t loop)
{
	const struct order_loop *best = NULL;
	vec_each(inner, &order->loops)
		if (inner->parent == loop && inner->rows > (best ? best->rows : 0))
			best = inner;
	return best ? best - order->loops.items : NO_LOOP;
}

static uint32_t count_earlier_iterations(const struct order *order, const struct row *row, unsigned depth)
{
	uint32_t count = 0;
	for (; row > order->rows.items && rows_share_entry(order, row - 1, row, depth); row--)
		count += row_path(order, row - 1)[depth].value != row_path(order, row)[depth].value;
	return count;
}

char *order_iteration_name(const struct order *order, const struct row *row, const uint32_t *numbers)
{
	char *words = ph_strdup(row->depth ? "" : "between the loops");
	for (unsigned depth = 0; depth < row->depth; depth++) {
		const struct coordinate *at = &row_path(order, row)[depth];
		const struct order_loop *loop = &order->loops.items[at->loop];
		int64_t number = loop->step ? loop->first + loop->step * at->value
		                 : numbers  ? numbers[depth]
		                            : count_earlier_iterations(order, row, depth);
		char *longer = ph_format("%s%s%s%c%" PRId64, words, depth ? " " : "", loop->name,
		                         loop->step ? '=' : '#', number);
		free(words);
		words = longer;
	}
	return words;
}

struct order order_copy(const struct order *order)
{
	struct order copy = { .focus = order->focus };
	copy.rows.items = ph_memdup(order->rows.items, order->rows.count * sizeof(*order->rows.items));
	copy.rows.count = copy.rows.capacity = order->rows.count;
	copy.coordinates.items = ph_memdup(order->coordinates.items,
	                                   order->coordinates.count * sizeof(*order->coordinates.items));
	copy.coordinates.count = copy.coordinates.capacity = order->coordinates.count;
	vec_each(loop, &order->loops)
		vec_push(&copy.loops, *loop)->name = ph_strdup(loop->name);
	return copy;
}

void order_free(struct order *order)
{
	vec_each(loop, &order->loops)
		free(loop->name);
	vec_free(&order->loops);
	vec_free(&order->rows);
	vec_free(&order->coordinates);
}
