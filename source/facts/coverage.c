// Whether an iteration is sure to have set the elements that it reads, as with a scratch array.
#include "source/facts/sets.h"

static bool is_counted_in(const struct study *study, struct polynomial value, const struct context *context)
{
	each_term(term, value)
		each_factor(id, term) {
			const struct symbol *symbol = symbol_at(study, *id);
			const struct context *loop = context;
			while (symbol->counter && loop && loop->counter != *id)
				loop = loop->outer;
			if (!loop || !is_counted_in(study, symbol->dividend, context))
				return false;
		}
	return true;
}

static bool may_cover(struct study *study, const struct touch *write, const struct touch *read)
{
	return !write->is_by_argument && !write->path.is_blurred && !write->context->has_labels &&
	       paths_may_meet(&write->path, &read->path) &&
	       comparable_steps(&write->path, &read->path) == write->path.count &&
	       !touches_are_apart(study, write, read);
}

/** A subscript that is not known may be any within the array's length. */
static struct polynomial subscript_for(struct study *study, const struct touch *read, unsigned step)
{
	if (!read->subscripts[step].is_unknown || !read->path.steps[step].length)
		return read->subscripts[step];
	symbol_id *any = &study->any_subscripts[step];
	*any = *any ?: symbol_add(study, (struct symbol){ .kind = SYMBOL_INNER });
	return *any ? polynomial_symbol(*any) : POLYNOMIAL_UNKNOWN;
}

static isl_set *elements_read(struct study *study, const struct touch *read)
{
	isl_set *set = context_set(study, read->context, false);
	for (unsigned at = 0; at < read->path.count; at++) {
		struct polynomial subscript = subscript_for(study, read, at);
		struct polynomial last = polynomial_number((int64_t)read->path.steps[at].length - 1);
		set = isl_set_intersect(set, set_defining(study, subscript));
		subscript = polynomial_subtract(subscript, polynomial_number(read->path.steps[at].first));
		if (read->subscripts[at].is_unknown)
			set = isl_set_intersect(
				isl_set_intersect(set, set_at_least_zero(study, subscript)),
				set_at_least_zero(study, polynomial_subtract(last, subscript)));
	}
	return set;
}

static struct polynomial lead_in(const struct study *study, const struct context *loop)
{
	struct polynomial number = polynomial_symbol(loop->counter);
	return polynomial_subtract(number, primed(study, number));
}

static isl_set *same_iterations(const struct study *study, const struct context *context)
{
	isl_set *set = set_everything();
	for (; context; context = context->outer)
		if (context->counter)
			set = isl_set_intersect(set,
			                        set_zero(study, lead_in(study, context), PRECISION_SURE));
	return set;
}

/** Where the write, primed, is sure to have run before the read. */
static isl_set *written_before(struct study *study, const struct touch *write, const struct touch *read)
{
	struct context *common = context_in_common(write->context, read->context);
	if (!context_is_exact(study, write->context, common))
		return set_nothing();
	isl_set *set = write->time < read->time ? same_iterations(study, common) : set_nothing();
	for (; common != study->body && common->is_exact && !common->is_outside; common = common->outer)
		if (common->counter && counter_of(study, common->at)->starts_at_zero) {
			struct polynomial lead =
				polynomial_subtract(lead_in(study, common), polynomial_number(1));
			set = isl_set_union(set, isl_set_intersect(same_iterations(study, common->outer),
			                                           set_at_least_zero(study, lead)));
		}
	return isl_set_intersect(set, context_set(study, write->context, true));
}

// That depends only on their contexts and order, which unrolled code has in common.
static isl_set *known_written_before(struct study *study, const struct touch *write, const struct touch *read)
{
	uint64_t key = u64_mix(u64_mix((uintptr_t)write->context) ^ (uintptr_t)read->context) +
	               (write->time < read->time);
	isl_set *set = u64_map_get(&study->earlier_writes, key);
	if (!set && (set = written_before(study, write, read)))
		u64_map_put(&study->earlier_writes, key, set);
	return isl_set_copy(set);
}

static isl_set *elements_covered(struct study *study, const struct touch *write, const struct touch *read)
{
	isl_set *before = known_written_before(study, write, read), *set = set_everything();
	for (unsigned at = 0; at < write->path.count; at++) {
		struct polynomial subscript = is_counted_in(study, write->subscripts[at], write->context)
		                                      ? primed(study, write->subscripts[at])
		                                      : POLYNOMIAL_UNKNOWN;
		set = isl_set_intersect(
			set, set_zero(study, polynomial_subtract(subscript_for(study, read, at), subscript),
		                      PRECISION_SURE));
	}
	return set_without_moving(study, isl_set_intersect(before, set), true);
}

static bool cover_together(struct study *study, const touch_list *writes, const struct touch *read)
{
	isl_set *left = elements_read(study, read);
	bool is_covered = false;
	for (size_t at = 0; !is_covered && left && at < writes->count && sets_afford(study); at++) {
		left = isl_set_subtract(left, elements_covered(study, writes->items[at], read));
		is_covered = set_is_empty(left);
	}
	isl_set_free(left);
	return is_covered;
}

static bool find_cover(struct study *study, const touch_list *writes, const struct touch *read)
{
	touch_list candidates = { 0 };
	uint64_t key = 0;
	bool is_covered = false;
	for (unsigned at = 0; at < read->path.count; at++)
		key = u64_mix(key + (u64_mix(read->path.steps[at].length) + read->path.steps[at].first) *
		                            read->subscripts[at].is_unknown);
	for (size_t at = 0; !is_covered && at < writes->count; at++) {
		struct touch *write = writes->items[at];
		if (!may_cover(study, write, read))
			continue;
		is_covered = write->time < read->time && touch_covers(write, read) &&
		             context_in_common(write->context, read->context) == write->context;
		key = u64_mix(key + question_key(study, read, write) + (write->time < read->time));
		vec_push(&candidates, write);
	}
	bool *known = u64_map_get(&study->coverings, key);
	if (!is_covered && candidates.count && !known) {
		u64_map_put(&study->coverings, key, known = keep_new(bool));
		*known = cover_together(study, &candidates, read);
	}
	vec_free(&candidates);
	return is_covered || (known && *known);
}

// What covers a read also covers a later one of the same elements, under the same tests.
bool read_is_covered(struct study *study, const touch_list *writes, const struct touch *read)
{
	uint64_t key = u64_mix(likeness_key(read) + (uintptr_t)read->context);
	for (unsigned at = 0; at < read->path.count; at++)
		key = polynomial_hash(&read->subscripts[at], key);
	vec_each(write, writes)
		key = key * 31 + (uintptr_t)*write;
	const unsigned *since = u64_map_get(&study->covered_reads, key);
	if (since && *since <= read->time)
		return true;
	bool is_covered = find_cover(study, writes, read);
	if (is_covered)
		u64_map_put(&study->covered_reads, key,
		            arena_copy(&study->bulk, &read->time, sizeof(read->time)));
	return is_covered;
}
