// Every order here is total, so that equal histories give equal reports.
#include "analysis/collect.h"

#include "analysis/operations/by_hand.h"

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_texts(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) : compare_numbers(a != NULL, b != NULL);
}

static int compare_lines(const struct source_place *a, const struct source_place *b)
{
	return compare_texts(a->file, b->file) ?: compare_numbers(a->line, b->line);
}

static int compare_phase_keys(const struct phase_finding *a, const struct phase_finding *b)
{
	return compare_lines(&a->place, &b->place) ?: compare_numbers(a->kind, b->kind) ?: b->strict - a->strict;
}

/** Within one key the busiest comes first, and lends the fold its function. */
static int by_phase_key(const void *left, const void *right)
{
	const struct phase_finding *a = left, *b = right;
	int order = compare_phase_keys(a, b) ?: compare_numbers(b->all.accesses, a->all.accesses);
	return order ?: compare_texts(a->place.function, b->place.function) ?: compare_texts(a->via, b->via);
}

static int by_phase_rank(const void *left, const void *right)
{
	const struct phase_finding *a = left, *b = right;
	return compare_numbers(b->all.accesses, a->all.accesses) ?: compare_phase_keys(a, b);
}

/** A table's buckets and nodes are one object. Without a type, the size is only a guess. */
static uint64_t telling_size(const struct event_object *object)
{
	return object->kind == OBJECT_HASH || !object->type ? 0 : object->element_size;
}

int compare_identities(const struct event_object *a, const struct event_object *b)
{
	int order = compare_texts(a->name, b->name) ?: compare_lines(&a->place, &b->place);
	order = order ?: compare_texts(a->place.function, b->place.function);
	order = order ?: compare_texts(a->type, b->type);
	return order ?: compare_numbers(telling_size(a), telling_size(b));
}

/** A block that came before its type was known is an array of one struct, and must not speak for the rest. */
static int claim_of(const struct history *history)
{
	return history->about.kind == OBJECT_NODES
	               ? 1
	               : 2 * (history->about.kind != OBJECT_ARRAY || history->longest_storage > 1);
}

/** Within one identity the busiest comes first, and lends the object its kind and its picture. */
static int by_identity(const void *left, const void *right)
{
	const struct history *a = *(struct history *const *)left, *b = *(struct history *const *)right;
	int order = compare_identities(&a->about, &b->about) ?: claim_of(b) - claim_of(a);
	return order ?: compare_numbers(b->picture.clock, a->picture.clock) ?: compare_numbers(a->about.id, b->about.id);
}

static int by_object_rank(const void *left, const void *right)
{
	const struct object_finding *a = left, *b = right;
	return compare_numbers(object_accesses(b), object_accesses(a))
	               ?: compare_identities(&a->about, &b->about);
}

static int by_line(const void *left, const void *right)
{
	const struct line_finding *a = left, *b = right;
	return compare_lines(&a->place, &b->place) ?: compare_texts(a->place.function, b->place.function);
}

/** `totals` are by [strict][long]. Returns their sum. */
static struct phase_totals add_phases(struct object_finding *object, const struct source_line *line,
                                      enum phase_kind kind, const struct phase_totals totals[2][2])
{
	struct phase_totals sum = { 0 };
	for (int strict = 0; strict < 2; strict++) {
		struct phase_finding phase = {
			kind, strict, line->place, line->via, totals[strict][0], totals[strict][1]
		};
		phase_totals_add(&phase.all, &phase.long_ones);
		phase_totals_add(&sum, &phase.all);
		if (phase.all.repeats)
			vec_push(&object->phases, phase);
	}
	return sum;
}

static bool sets_all_alike(const struct source_line *line)
{
	return line->via && (strstr(line->via, "memset") || strstr(line->via, "bzero"));
}

/** The forward phases, if each writes all `length` elements once. */
static uint64_t whole_passes(const struct line_tally *writes, uint64_t length)
{
	uint64_t passes = 0;
	for (int is_long = 0; is_long < 2; is_long++) {
		const struct phase_totals *totals = &writes->totals[false][true][is_long];
		passes += totals->accesses == totals->repeats * length && totals->longest == length
		                  ? totals->repeats
		                  : 0;
	}
	return passes;
}

/** Either tally may be NULL. */
static void add_linear_line(struct object_finding *object, uint64_t length, const struct source_line *line,
                            const struct line_tally *reads, const struct line_tally *writes)
{
	static const enum phase_kind kinds[2][2] = { { PHASE_READ_FORWARD, PHASE_READ_BACKWARD },
		                                     { PHASE_WRITE_FORWARD, PHASE_WRITE_BACKWARD } };
	const struct line_tally *tallies[2] = { reads, writes };
	uint64_t passes[2] = { 0 };
	struct line_finding *found =
		vec_push(&object->lines, (struct line_finding){ .place = line->place,
	                                                        .use = line->use,
	                                                        .is_fill = sets_all_alike(line) });
	for (int write = 0; write < 2; write++)
		for (int backward = 0; tallies[write] && backward < 2; backward++) {
			struct phase_totals sum = add_phases(object, line, kinds[write][backward],
			                                     tallies[write]->totals[backward]);
			passes[write] += sum.repeats;
			found->in_phases[write] += sum.accesses;
		}
	struct work *work = &found->work;
	// A copy is neither a search nor a scan to spread over threads.
	if (reads && line->operation != OPERATION_COPY)
		work->shapes = reads->shapes;
	if (line->operation == OPERATION_COPY || line->operation == OPERATION_FOR_EACH)
		work->actions[line->operation == OPERATION_COPY ? ACTION_COPY : ACTION_FOR_EACH].times =
			ph_max(passes[0], passes[1]);
	else if (reads && !line->via)
		work->actions[ACTION_FOR_EACH].times = reads->shapes.whole_passes;
	else if (writes && sets_all_alike(line))
		work->actions[ACTION_CLEAR].times = whole_passes(writes, length);
}

static void add_ledger_line(struct object_finding *object, const struct source_line *line,
                            const struct ledger_line *entry)
{
	static const enum phase_kind kinds[2][2] = { { PHASE_INSERT_FRONT, PHASE_INSERT_BACK },
		                                     { PHASE_DELETE_FRONT, PHASE_DELETE_BACK } };
	for (int deletes = 0; deletes < 2; deletes++)
		for (int back = 0; back < 2; back++)
			add_phases(object, line, kinds[deletes][back], entry->phases[deletes][back]);
	vec_push(&object->lines, (struct line_finding){ .place = line->place, .work = entry->work });
}

static uint64_t length_of(const struct history *history)
{
	return ph_max(ph_max(history->longest_storage, history->longest_list), 1);
}

static void add_lines(struct object_finding *object, const struct history *history,
                      const struct source_line *lines)
{
	const struct u64_map *reads = &history->tallies[0].lines, *writes = &history->tallies[1].lines;
	u64_map_each(slot, reads)
		add_linear_line(object, length_of(history), &lines[slot->key], slot->value,
		                u64_map_get(writes, slot->key));
	u64_map_each(slot, writes)
		if (!u64_map_get(reads, slot->key))
			add_linear_line(object, length_of(history), &lines[slot->key], NULL, slot->value);
	u64_map_each(slot, &history->ledger.lines)
		add_ledger_line(object, &lines[slot->key], slot->value);
}

static void add_history(struct object_finding *object, const struct history *history,
                        const struct catalog *catalog)
{
	uint64_t length = length_of(history);
	if (length > object->length) {
		object->length = length;
		object->about.length_is_bound =
			history->about.length_is_bound && length > history->longest_list;
	}
	object->about.element_size = ph_max(object->about.element_size, history->about.element_size);
	// Each place that adds to a pool has an instance of it.
	bool is_pool = object_kind_is_keyed(history->about.kind) || history->about.kind == OBJECT_NODES;
	object->instances = is_pool ? ph_max(object->instances, history->instances)
	                            : object->instances + history->instances;
	object->reads += history->touched[0] + history->tagged[0];
	object->writes += history->touched[1] + history->tagged[1];
	for (int write = 0; write < 2; write++)
		amount_add(&object->work.actions[write ? ACTION_WRITE : ACTION_READ],
		           (struct amount){ history->touched[write], 0, history->touched[write] });
	amount_add(&object->reallocations, history->reallocations);
	add_lines(object, history, catalog->lines.items);
}

static void fold_lines(struct object_finding *object)
{
	vec_sort(&object->lines, by_line);
	struct line_finding *folded = object->lines.items;
	size_t count = 0;
	vec_each(line, &object->lines) {
		if (count && !by_line(&folded[count - 1], line)) {
			work_add(&folded[count - 1].work, &line->work);
			for (int write = 0; write < 2; write++)
				folded[count - 1].in_phases[write] += line->in_phases[write];
			folded[count - 1].use = ph_max(folded[count - 1].use, line->use);
			folded[count - 1].is_fill |= line->is_fill;
		} else {
			folded[count++] = *line;
		}
	}
	object->lines.count = count;
}

static void fold_phases(struct object_finding *object)
{
	vec_sort(&object->phases, by_phase_key);
	struct phase_finding *folded = object->phases.items;
	size_t count = 0;
	vec_each(phase, &object->phases) {
		if (count && !compare_phase_keys(&folded[count - 1], phase)) {
			phase_totals_add(&folded[count - 1].all, &phase->all);
			phase_totals_add(&folded[count - 1].long_ones, &phase->long_ones);
		} else {
			folded[count++] = *phase;
		}
	}
	object->phases.count = count;
	vec_sort(&object->phases, by_phase_rank);
}

void collect_objects(struct findings *findings, const struct catalog *catalog)
{
	VEC(const struct history *) accessed = { 0 };
	vec_each(history, &catalog->objects)
		if ((*history)->picture.clock || (*history)->touched[0] || (*history)->touched[1] ||
		    (*history)->ledger.lines.count)
			vec_push(&accessed, *history);
	vec_sort(&accessed, by_identity);
	struct object_finding *object = NULL;
	vec_each(entry, &accessed) {
		const struct history *history = *entry;
		if (!object || compare_identities(&object->about, &history->about))
			object = vec_push(&findings->objects,
			                  (struct object_finding){ .about = history->about,
			                                           .picture = &history->picture });
		add_history(object, history, catalog);
	}
	vec_free(&accessed);
	vec_each(merged, &findings->objects) {
		fold_phases(merged);
		fold_lines(merged);
		by_hand_recount(merged);
		vec_each(line, &merged->lines)
			work_add(&merged->work, &line->work);
	}
	vec_sort(&findings->objects, by_object_rank);
}

void findings_deinit(struct findings *findings)
{
	vec_each(object, &findings->objects) {
		vec_free(&object->phases);
		vec_free(&object->lines);
		vec_free(&object->costs);
	}
	vec_each(hint, &findings->hints) {
		free(hint->class_name);
		free(hint->reason);
		free(hint->advice);
	}
	vec_free(&findings->hints);
	vec_free(&findings->relations);
	vec_free(&findings->objects);
	vec_free(&findings->warnings);
}
