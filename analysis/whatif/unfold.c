// Turns entries of the samples into rows. A load that the compiler hoisted out of a loop, and a store that it
// sank, go back into each of the loop's iterations, where the source has them.
#include "analysis/whatif/recording.h"
#include "core/u64_map.h"

enum { MOST_MOVED = 32, NEAREST_STEPS = 256, LONGEST_LAG = 8 };

struct moved_access {
	struct sampled_step step;
	int64_t stride;
	enum reduction fold;
	bool is_once; // it belongs to the header, before the first iteration
};

struct moved {
	struct moved_access items[MOST_MOVED];
	unsigned count;
};

struct unfolding {
	struct recording *recording;
	const struct samples *samples;
	size_t budget;
	struct u64_map variables; // from the samples' ids to a uint32_t index
	struct coordinate path[SAMPLES_MAX_DEPTH];
	uint32_t facts[SAMPLES_MAX_DEPTH];
	unsigned depth;
};

/** The inner loop that an iteration enters next, and the accesses around it that belong in it. */
struct next_inner {
	uint32_t step;
	const struct loop_finding *finding; // NULL if there is none, or it has no iterations
	bool forwards;
	struct moved hoisted, sunk;
};

static void unfold(struct unfolding *unfolding, uint32_t index, struct next_inner *moved);

struct unfolding *unfolding_begin(struct recording *recording, size_t budget)
{
	return ph_memdup(&(struct unfolding){ recording, recording->samples, .budget = budget },
	                 sizeof(struct unfolding));
}

void unfolding_separate(struct unfolding *unfolding)
{
	u64_map_free(&unfolding->variables, free);
}

void unfolding_end(struct unfolding *unfolding)
{
	unfolding_separate(unfolding);
	free(unfolding);
}

static const struct sample_site *site_of(const struct unfolding *unfolding, const struct sampled_step *step)
{
	return &unfolding->samples->sites.items[step->site];
}

static struct loop_facts *top_facts(const struct unfolding *unfolding)
{
	return &unfolding->recording->facts.items[unfolding->facts[unfolding->depth - 1]];
}

static uint32_t variable_for(struct unfolding *unfolding, uint32_t id)
{
	const uint32_t *known = u64_map_get(&unfolding->variables, id);
	if (known)
		return *known;
	uint32_t index = unfolding->recording->variables.count;
	vec_push(&unfolding->recording->variables,
	         (struct recorded_variable){ &unfolding->samples->variables.items[id], .begin = UINT64_MAX });
	u64_map_put(&unfolding->variables, id, ph_memdup(&index, sizeof(index)));
	return index;
}

static void add_access(struct unfolding *unfolding, const struct sampled_step *step, enum reduction fold)
{
	struct recording *recording = unfolding->recording;
	struct recorded_access access = { variable_for(unfolding, step->id),
		                          step->site,
		                          step->offset,
		                          step->size,
		                          .fold = fold ?: site_of(unfolding, step)->reduction,
		                          .is_write = step->kind == SAMPLED_WRITE };
	if (access.is_write && unfolding->depth)
		restore_reads(recording, top_facts(unfolding), unfolding->path, unfolding->depth, &access);
	order_push_row(&recording->order, recording->accesses.count, unfolding->path, unfolding->depth);
	vec_push(&recording->accesses, access);
}

static bool is_access(const struct sampled_step *step)
{
	return step->kind == SAMPLED_READ || step->kind == SAMPLED_WRITE;
}

/** The next step of the same entry. */
static uint32_t step_after(const struct samples *samples, uint32_t at)
{
	const struct sampled_step *step = &samples->steps.items[at];
	return step->kind == SAMPLED_ENTER ? samples->entries.items[step->id].end : at + 1;
}

static uint32_t find_step(const struct samples *samples, uint32_t at, uint32_t end, enum sampled_kind kind)
{
	while (at < end && samples->steps.items[at].kind != kind)
		at = step_after(samples, at);
	return ph_min(at, end);
}

/** The accesses of the iteration that `at` begins end there, as far as they are searched. */
static uint32_t end_of_search(const struct samples *samples, uint32_t at, uint32_t end)
{
	return find_step(samples, at + 1, ph_min(end, at + NEAREST_STEPS), SAMPLED_ITERATE);
}

static bool is_own_access_to(const struct sampled_step *step, uint32_t variable)
{
	return is_access(step) && !step->is_moved && step->id == variable;
}

/** Whether the iteration that `at` begins has such an access, of the same line and variable. */
static bool has_twin(const struct unfolding *unfolding, uint32_t at, uint32_t end,
                     const struct sampled_step *like)
{
	const struct samples *samples = unfolding->samples;
	for (end = end_of_search(samples, at, end); at < end; at = step_after(samples, at)) {
		const struct sampled_step *step = &samples->steps.items[at];
		if (is_own_access_to(step, like->id) && step->kind == like->kind &&
		    site_of(unfolding, step)->place.line == site_of(unfolding, like)->place.line)
			return true;
	}
	return false;
}

/** Whether the iteration that `at` begins writes the place of that access. */
static bool writes_place(const struct samples *samples, uint32_t at, uint32_t end,
                         const struct sampled_step *like)
{
	for (end = end_of_search(samples, at, end); at < end; at = step_after(samples, at)) {
		const struct sampled_step *step = &samples->steps.items[at];
		if (is_own_access_to(step, like->id) && step->kind == SAMPLED_WRITE &&
		    step->offset == like->offset)
			return true;
	}
	return false;
}

/** A load just behind one of the loop's own fills a register that each iteration refills; it moves as that
 * does. */
static int64_t forwarded_stride(const struct unfolding *unfolding, const struct sampled_entry *entry,
                                struct sampled_step *load)
{
	const struct samples *samples = unfolding->samples;
	uint32_t first = find_step(samples, entry->begin, entry->end, SAMPLED_ITERATE);
	uint32_t second = find_step(samples, first + 1, entry->end, SAMPLED_ITERATE);
	uint32_t end = top_facts(unfolding)->forwards ? end_of_search(samples, first, entry->end) : first;
	int64_t found = 0, least_lag = LONGEST_LAG + 1;
	for (uint32_t at = first; at < end && second + (at - first) < entry->end;
	     at = step_after(samples, at)) {
		const struct sampled_step *one = &samples->steps.items[at], *next = one + (second - first);
		if (!is_own_access_to(one, load->id) || !is_own_access_to(next, load->id) ||
		    next->site != one->site)
			continue;
		int64_t stride = (int64_t)(next->offset - one->offset),
			gap = (int64_t)(one->offset - load->offset);
		if (stride && gap % stride == 0 && gap / stride >= 1 && gap / stride < least_lag) {
			least_lag = gap / stride;
			found = stride;
			load->site = one->site;
		}
	}
	top_facts(unfolding)->has_restored_reads |= found != 0;
	return found;
}

static enum reduction sunk_fold(const struct unfolding *unfolding, const struct sampled_step *store)
{
	const struct loop_finding *loop = top_facts(unfolding)->finding;
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_REDUCTION &&
		    (loop->verdict == VERDICT_REDUCTION ||
		     names_agree(variable->name, unfolding->samples->variables.items[store->id].name)))
			return variable->reduction;
	return REDUCTION_NONE;
}

/** Not of a peeled iteration, nor a memset that stands for many. */
static bool is_sunk(const struct unfolding *unfolding, const struct sampled_entry *entry,
                    const struct sampled_step *step)
{
	uint32_t first = find_step(unfolding->samples, entry->begin, entry->end, SAMPLED_ITERATE);
	return step->is_moved && step->kind == SAMPLED_WRITE && entry->iterations &&
	       step > &unfolding->samples->steps.items[first] &&
	       step->size <= unfolding->samples->variables.items[step->id].element_size &&
	       !has_twin(unfolding, first, entry->end, step);
}

/** Whether the compiler has put a copy of the first iteration before the machine's. */
static bool is_peeled(const struct unfolding *unfolding, const struct sampled_entry *entry)
{
	const struct samples *samples = unfolding->samples;
	uint32_t first = find_step(samples, entry->begin, entry->end, SAMPLED_ITERATE);
	for (uint32_t at = entry->begin; at < first; at = step_after(samples, at)) {
		const struct sampled_step *step = &samples->steps.items[at];
		if (step->kind == SAMPLED_WRITE &&
		    step->size <= samples->variables.items[step->id].element_size &&
		    has_twin(unfolding, first, entry->end, step))
			return true;
	}
	return false;
}

/** For a load before a loop that was peeled or rotated, whose later iterations have their own. */
static bool is_of_first_iteration(const struct unfolding *unfolding, const struct sampled_entry *entry,
                                  const struct sampled_step *load)
{
	const struct samples *samples = unfolding->samples;
	uint32_t first = find_step(samples, entry->begin, entry->end, SAMPLED_ITERATE);
	uint32_t second = find_step(samples, first + 1, entry->end, SAMPLED_ITERATE);
	return has_twin(unfolding, first, entry->end, load) &&
	       (is_peeled(unfolding, entry) || (writes_place(samples, first, entry->end, load) &&
	                                        !writes_place(samples, second, entry->end, load)));
}

// A rotated loop goes round in the middle of its body. The source's next iteration then begins where an inner
// loop follows something that stands after it in the text. Returns that step, or `end`.
static uint32_t end_of_rotated(const struct unfolding *unfolding, uint32_t begin, uint32_t end)
{
	const struct samples *samples = unfolding->samples;
	const struct loop_finding *outer = top_facts(unfolding)->finding;
	uint32_t first_line = 0, after = end;
	for (uint32_t at = begin; at < end; at = step_after(samples, at)) {
		const struct sampled_step *step = &samples->steps.items[at];
		const struct loop_finding *inner =
			step->kind == SAMPLED_ENTER
				? entry_finding(samples, unfolding->recording->findings, step->id)
				: NULL;
		const struct source_place *place = inner ? &inner->about.place
		                                   : step->kind == SAMPLED_WRITE
		                                           ? &site_of(unfolding, step)->place
		                                           : NULL;
		if (!place || !place_is_in_loop(place, outer))
			continue;
		if (inner && inner->about.last_line >= place->line && inner->about.last_line < first_line)
			return after;
		first_line = first_line ? ph_min(first_line, place->line) : place->line;
		after = step_after(samples, at);
	}
	return end;
}

static void find_moved(const struct unfolding *unfolding, const struct sampled_entry *entry,
                       struct moved *hoisted, struct moved *sunk)
{
	const struct loop_record *about = &top_facts(unfolding)->finding->about;
	for (uint32_t at = entry->begin; at < entry->end; at = step_after(unfolding->samples, at)) {
		const struct sampled_step *step = &unfolding->samples->steps.items[at];
		if (is_sunk(unfolding, entry, step) && sunk->count < MOST_MOVED)
			sunk->items[sunk->count++] = (struct moved_access){ .step = *step };
		else if (step->kind == SAMPLED_WRITE && step->is_moved)
			top_facts(unfolding)->is_blurred = true;
	}
	for (struct moved_access *store = sunk->items; store < sunk->items + sunk->count; store++)
		store->fold = sunk_fold(unfolding, &store->step);
	for (struct moved_access *load = hoisted->items; load < hoisted->items + hoisted->count; load++) {
		struct sampled_step own = load->step;
		load->stride = forwarded_stride(unfolding, entry, &load->step);
		load->is_once = site_of(unfolding, &load->step)->place.line <= about->place.line &&
		                about->last_line > about->place.line && !load->stride;
		if (is_of_first_iteration(unfolding, entry, &own))
			*load = (struct moved_access){ own, .is_once = true };
		for (const struct moved_access *store = sunk->items; store < sunk->items + sunk->count;
		     store++)
			if (store->step.id == load->step.id && store->step.offset == load->step.offset)
				*load = (struct moved_access){ load->step, .fold = store->fold };
	}
}

static void look_ahead(const struct unfolding *unfolding, uint32_t at, uint32_t end, struct next_inner *ret)
{
	const struct samples *samples = unfolding->samples;
	ret->step = find_step(samples, at, end, SAMPLED_ENTER);
	ret->hoisted.count = ret->sunk.count = 0;
	ret->finding =
		ret->step < end && samples->entries.items[samples->steps.items[ret->step].id].iterations
			? entry_finding(samples, unfolding->recording->findings,
	                                samples->steps.items[ret->step].id)
			: NULL;
	ret->forwards = ret->finding && loop_forwards(unfolding->recording, ret->finding);
}

static bool is_hoisted(const struct unfolding *unfolding, const struct sampled_step *step,
                       const struct next_inner *inner)
{
	const struct source_place *place = &site_of(unfolding, step)->place;
	// What fills a register for the inner loop may have the line of the outer one's header, or none.
	// So may the load of what it updates have that of a later statement.
	if (step->kind != SAMPLED_READ || !inner->finding)
		return false;
	const struct samples *samples = unfolding->samples;
	const struct sampled_entry *entry = &samples->entries.items[samples->steps.items[inner->step].id];
	return (place_is_in_loop(place, inner->finding) ||
	        (place->line > inner->finding->about.last_line &&
	         is_same_function(place, &inner->finding->about.place) &&
	         writes_place(samples, find_step(samples, entry->begin, entry->end, SAMPLED_ITERATE),
	                      entry->end, step)) ||
	        (inner->forwards && place->line <= top_facts(unfolding)->finding->about.place.line));
}

static void place_access(struct unfolding *unfolding, const struct sampled_step *step,
                         struct next_inner *inner)
{
	if (is_hoisted(unfolding, step, inner) && inner->hoisted.count < MOST_MOVED)
		inner->hoisted.items[inner->hoisted.count++] = (struct moved_access){ .step = *step };
	else
		add_access(unfolding, step, REDUCTION_NONE);
}

static void add_hoisted(struct unfolding *unfolding, const struct moved *hoisted, uint32_t number,
                        struct next_inner *inner)
{
	for (const struct moved_access *load = hoisted->items; load < hoisted->items + hoisted->count;
	     load++) {
		struct sampled_step step = load->step;
		step.offset += (uint64_t)load->stride * number;
		if (!load->fold && !(load->is_once && number) && (int64_t)step.offset >= 0)
			place_access(unfolding, &step, inner);
	}
}

static void add_sunk(struct unfolding *unfolding, const struct moved *sunk)
{
	for (const struct moved_access *store = sunk->items; store < sunk->items + sunk->count; store++) {
		struct sampled_step load = store->step;
		load.kind = SAMPLED_READ;
		if (store->fold)
			add_access(unfolding, &load, store->fold);
		add_access(unfolding, &store->step, store->fold);
	}
}

/** Stores right after the inner loop, but with an earlier line, are its own. Returns the step after them. */
static uint32_t take_sunk(const struct unfolding *unfolding, uint32_t at, uint32_t end,
                          struct next_inner *inner)
{
	for (; inner->finding && at < end && inner->sunk.count < MOST_MOVED; at++) {
		const struct sampled_step *step = &unfolding->samples->steps.items[at];
		if (step->kind != SAMPLED_WRITE || step->is_moved ||
		    step->size > unfolding->samples->variables.items[step->id].element_size ||
		    !is_same_function(&site_of(unfolding, step)->place, &inner->finding->about.place) ||
		    site_of(unfolding, step)->place.line > inner->finding->about.place.line ||
		    top_facts(unfolding)->finding->about.last_line <= inner->finding->about.place.line)
			break;
		inner->sunk.items[inner->sunk.count++] = (struct moved_access){ .step = *step };
	}
	return at;
}

static void unfold_steps(struct unfolding *unfolding, const struct sampled_entry *entry, uint32_t at,
                         uint32_t end, struct next_inner *inner)
{
	while (at < end) {
		const struct sampled_step *step = &unfolding->samples->steps.items[at];
		at = step_after(unfolding->samples, at);
		if (step->kind == SAMPLED_ENTER) {
			at = take_sunk(unfolding, at, end, inner);
			unfold(unfolding, step->id, inner);
			look_ahead(unfolding, at, end, inner);
		} else if (is_access(step) && !is_sunk(unfolding, entry, step)) {
			place_access(unfolding, step, inner);
		}
	}
}

static uint32_t unfold_iterations(struct unfolding *unfolding, const struct sampled_entry *entry,
                                  struct next_inner *moved)
{
	struct order *order = &unfolding->recording->order;
	struct next_inner inner;
	uint32_t number = 0, at = entry->begin;
	find_moved(unfolding, entry, &moved->hoisted, &moved->sunk);
	// Moved accesses before the first iteration go with it.
	for (; at < entry->end && (order->rows.count < unfolding->budget || !number); number++) {
		uint32_t begin = find_step(unfolding->samples, at, entry->end, SAMPLED_ITERATE);
		uint32_t end = find_step(unfolding->samples, begin + 1, entry->end, SAMPLED_ITERATE);
		size_t rows = order->rows.count;
		end = !number && is_peeled(unfolding, entry) ? begin : end_of_rotated(unfolding, begin, end);
		look_ahead(unfolding, at, end, &inner);
		add_hoisted(unfolding, &moved->hoisted, number, &inner);
		unfold_steps(unfolding, entry, at, end, &inner);
		add_sunk(unfolding, &moved->sunk);
		if (order->rows.count == rows)
			order_push_row(order, NO_ACCESS, unfolding->path, unfolding->depth);
		unfolding->path[unfolding->depth - 1].value++;
		at = end;
	}
	unfolding->recording->coverage.is_cut |= at < entry->end;
	return number;
}

static void note_trips(struct loop_facts *facts, const struct sampled_entry *entry)
{
	const struct loop_header *header = &facts->header;
	if (!facts->entries++)
		facts->trips = entry->iterations;
	else if (facts->trips != entry->iterations && !entry->is_cut && !facts->ends_alike)
		facts->start_varies |= !header->counter || span_has_names(header->start);
}

static bool has_moved_write(const struct samples *samples, const struct sampled_entry *entry)
{
	for (uint32_t at = entry->begin; at < entry->end; at = step_after(samples, at))
		if (samples->steps.items[at].kind == SAMPLED_WRITE && samples->steps.items[at].is_moved)
			return true;
	return false;
}

static void unfold(struct unfolding *unfolding, uint32_t index, struct next_inner *moved)
{
	struct recording *recording = unfolding->recording;
	const struct sampled_entry *entry = &unfolding->samples->entries.items[index];
	const struct loop_finding *finding = entry_finding(unfolding->samples, recording->findings, index);
	unsigned depth = unfolding->depth;
	recording->coverage.is_cut |= entry->is_cut || !finding;
	if (!finding)
		return;
	unfolding->facts[depth] = facts_for(recording, finding, unfolding->facts, depth);
	struct loop_facts *facts = &recording->facts.items[unfolding->facts[depth]];
	// Without its end, the counter's values are not known.
	if (facts->ends_alike && entry->is_cut && facts->entries)
		return;
	note_trips(facts, entry);
	if (!entry->iterations) {
		facts->is_blurred |= has_moved_write(unfolding->samples, entry);
		unfold_between(unfolding, entry->begin, entry->end);
		return;
	}
	unfolding->path[unfolding->depth++] = (struct coordinate){
		facts->loop, index,
		facts->ends_alike ? -(int32_t)entry->iterations - is_peeled(unfolding, entry) : 0
	};
	uint32_t iterations = unfold_iterations(unfolding, entry, moved);
	if (!--unfolding->depth && finding == recording->root) {
		recording->coverage.entries++;
		recording->coverage.iterations += iterations;
	}
}

void unfold_entry(struct unfolding *unfolding, uint32_t entry)
{
	unfold(unfolding, entry, &(struct next_inner){ .step = 0 });
}

void unfold_between(struct unfolding *unfolding, uint32_t begin, uint32_t end)
{
	for (uint32_t at = begin; at < end; at++)
		if (is_access(&unfolding->samples->steps.items[at]))
			add_access(unfolding, &unfolding->samples->steps.items[at], REDUCTION_NONE);
}
