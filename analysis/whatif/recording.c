// Chooses the entries to take.
#include "analysis/whatif/recording.h"

enum { MOST_ROWS = 1 << 24, MOST_TOUCHES = 1 << 25 };

typedef VEC(uint32_t) entry_list;

static bool is_same_text(const char *a, const char *b)
{
	return a == b || (a && b && strcmp(a, b) == 0);
}

bool is_same_function(const struct source_place *a, const struct source_place *b)
{
	return is_same_text(a->function, b->function) && is_same_text(a->file, b->file);
}

bool place_is_in_loop(const struct source_place *place, const struct loop_finding *loop)
{
	return place->line >= loop->about.place.line && place->line <= loop->about.last_line &&
	       is_same_text(place->file, loop->about.place.file);
}

bool names_agree(const char *name, const char *object)
{
	const char *colon = object ? strrchr(object, ':') : NULL;
	return is_same_text(name, object) || (colon && is_same_text(name, colon + 1));
}

const struct loop_finding *entry_finding(const struct samples *samples, const struct loop_findings *findings,
                                         uint32_t entry)
{
	uint32_t id = samples->entries.items[entry].loop;
	return id < findings->indices.count ? &findings->loops.items[findings->indices.items[id]] : NULL;
}

static int by_cost(const void *left, const void *right)
{
	const struct loop_record *a = left, *b = right;
	return a->cost != b->cost ? a->cost > b->cost ? -1 : 1 : a->id < b->id ? -1 : 1;
}

loop_records loops_by_cost(const struct loop_findings *loops)
{
	loop_records sorted = { 0 };
	vec_each(loop, &loops->loops)
		vec_push(&sorted, loop->about);
	vec_sort(&sorted, by_cost);
	return sorted;
}

bool nest_is_recorded(const struct samples *samples, const struct loop_findings *loops, uint32_t index)
{
	for (uint32_t at = 0; loops && at < samples->entries.count; at++)
		if (samples->entries.items[at].iterations &&
		    entry_finding(samples, loops, at) == &loops->loops.items[index])
			return true;
	return false;
}

static const struct loop_finding *loop_after(const struct loop_findings *findings,
                                             const struct loop_finding *loop)
{
	const struct loop_finding *next = NULL;
	vec_each(other, &findings->loops)
		if (other->about.place.line > loop->about.last_line &&
		    other->about.parent == loop->about.parent &&
		    is_same_function(&other->about.place, &loop->about.place) &&
		    (!next || other->about.place.line < next->about.place.line))
			next = other;
	return next;
}

static uint32_t sibling_after(const struct samples *samples, const struct sampled_entry *entry)
{
	for (uint32_t at = entry->end; at < samples->entries.items[entry->parent].end; at++)
		if (samples->steps.items[at].kind == SAMPLED_ENTER ||
		    samples->steps.items[at].kind == SAMPLED_ITERATE)
			return samples->steps.items[at].kind == SAMPLED_ENTER ? samples->steps.items[at].id
			                                                      : NO_ENTRY;
	return NO_ENTRY;
}

/** The entry of the next loop in the source that ran after `index`, or NO_ENTRY. */
static uint32_t follower_of(const struct recording_request *request, uint32_t index)
{
	const struct samples *samples = request->samples;
	const struct sampled_entry *entry = &samples->entries.items[index];
	const struct loop_finding *next =
		loop_after(request->findings, entry_finding(samples, request->findings, index));
	if (next && entry->parent != NO_ENTRY && !entry->is_cut) {
		uint32_t sibling = sibling_after(samples, entry);
		return sibling != NO_ENTRY && entry_finding(samples, request->findings, sibling) == next
		               ? sibling
		               : NO_ENTRY;
	}
	// A sample begins at a loop's first entry, which is the one after this if the loop follows it.
	for (uint32_t at = index + 1; next && at < samples->entries.count; at++)
		if (samples->entries.items[at].parent == NO_ENTRY &&
		    entry_finding(samples, request->findings, at) == next)
			return at;
	return NO_ENTRY;
}

static bool has_followers(const struct recording_request *request, uint32_t entry)
{
	for (unsigned count = 0; count < request->followers && entry != NO_ENTRY; count++)
		entry = follower_of(request, entry);
	return entry != NO_ENTRY;
}

static uint32_t length_of(const struct samples *samples, uint32_t entry)
{
	return samples->entries.items[entry].end - samples->entries.items[entry].begin;
}

static entry_list choose_entries(const struct recording_request *request)
{
	const struct samples *samples = request->samples;
	entry_list chosen = { 0 };
	uint32_t taken_until = 0; // a recursion's entries lie inside each other
	for (uint32_t at = 0; at < samples->entries.count; at++) {
		const struct sampled_entry *entry = &samples->entries.items[at];
		if (entry->begin < taken_until || !entry->iterations ||
		    entry_finding(samples, request->findings, at) !=
		            &request->findings->loops.items[request->index] ||
		    !has_followers(request, at))
			continue;
		taken_until = entry->end;
		if (request->takes_all || !chosen.count)
			vec_push(&chosen, at);
		else if (length_of(samples, at) > length_of(samples, chosen.items[0]))
			chosen.items[0] = at;
	}
	return chosen;
}

bool recording_has_several(struct recording_request request)
{
	request.takes_all = true;
	entry_list chosen = choose_entries(&request);
	bool has = chosen.count > 1;
	vec_free(&chosen);
	return has;
}

static void take_entry(const struct recording_request *request, struct recording *recording,
                       struct unfolding *unfolding, uint32_t index)
{
	const struct sampled_entry *entries = request->samples->entries.items;
	unfolding_separate(unfolding);
	unfold_entry(unfolding, index);
	for (unsigned count = 0; count < request->followers; count++) {
		uint32_t next = follower_of(request, index);
		if (entries[next].parent == NO_ENTRY)
			recording->misses_between = true;
		else
			unfold_between(unfolding, entries[index].end, entries[next].begin);
		unfold_entry(unfolding, index = next);
	}
}

static struct recording *empty_recording(const struct recording_request *request)
{
	struct recording *recording = ph_new(struct recording);
	const struct loop_finding *root = &request->findings->loops.items[request->index];
	*recording = (struct recording){ 1, request->samples, request->findings, root,
		                         .coverage = { .run_entries = root->about.entries,
		                                       .run_iterations = root->about.iterations } };
	return recording;
}

struct recording *recording_outline(const struct recording_request *request)
{
	const struct samples *samples = request->samples;
	struct recording *recording = empty_recording(request);
	entry_list chosen = choose_entries(request);
	vec_each(root, &chosen)
		for (uint32_t at = *root;
		     at < samples->entries.count &&
		     samples->entries.items[at].begin <= samples->entries.items[*root].end;
		     at++) {
			const struct loop_finding *finding = entry_finding(samples, request->findings, at);
			if (finding)
				facts_for(recording, finding, NULL, 0);
		}
	vec_free(&chosen);
	return recording;
}

static struct recording *record(const struct recording_request *request, const entry_list *entries,
                                size_t budget)
{
	struct recording *recording = empty_recording(request);
	struct unfolding *unfolding = unfolding_begin(recording, budget);
	vec_each(entry, entries)
		if (recording->order.rows.count < budget)
			take_entry(request, recording, unfolding, *entry);
	unfolding_end(unfolding);
	site_texts_free(recording);
	return recording;
}

static struct ph_error *explain_absence(const struct recording_request *request)
{
	const struct loop_record *about = &request->findings->loops.items[request->index].about;
	if (request->followers && nest_is_recorded(request->samples, request->findings, request->index))
		return ph_error_hint(
			ph_error_new("no recorded loop follows the one on line %u", about->place.line),
			"name the first of two loops that run in a row; if the compiler made a library call "
			"of the second, build with -O1");
	struct ph_error *err =
		ph_error_new("no iteration of the loop on line %u was recorded", about->place.line);
	if (about->doubts & DOUBT_NO_MACHINE_LOOP)
		return ph_error_hint(
			err, "the compiler unrolled it whole or made a library call of it; build with -O1");
	return ph_error_hint(err,
	                     "trace again with a larger -sample, or with -function to leave other loops out");
}

struct ph_error *recording_create(const struct recording_request *request, struct recording **ret)
{
	entry_list entries = choose_entries(request);
	if (!entries.count)
		return explain_absence(request);
	struct recording *recording = record(request, &entries, request->enough ?: MOST_ROWS);
	// Many long copies over finely divided memory would take quadratic time.
	for (size_t budget = recording->order.rows.count;
	     recording_study_storage(recording) > MOST_TOUCHES && budget > 1;) {
		recording_release(recording);
		recording = record(request, &entries, budget /= 2);
	}
	struct coverage *coverage = &recording->coverage;
	coverage->accesses = recording->accesses.count;
	coverage->is_whole = !coverage->is_cut && coverage->entries >= coverage->run_entries &&
	                     request->findings->runs <= 1;
	order_settle(&recording->order);
	vec_free(&entries);
	*ret = recording;
	return NULL;
}

struct loop_facts *recording_facts(const struct recording *recording, const struct loop_finding *finding)
{
	vec_each(facts, &recording->facts)
		if (facts->finding == finding)
			return facts;
	return NULL;
}

void recording_release(struct recording *recording)
{
	if (!recording || --recording->references)
		return;
	vec_each(facts, &recording->facts)
		free(facts->header.counter);
	vec_each(text, &recording->texts) {
		source_text_free(*text);
		free(*text);
	}
	order_free(&recording->order);
	vec_free(&recording->accesses);
	vec_free(&recording->variables);
	vec_free(&recording->cells);
	vec_free(&recording->arrays);
	vec_free(&recording->facts);
	vec_free(&recording->counters);
	vec_free(&recording->texts);
	free(recording);
}
