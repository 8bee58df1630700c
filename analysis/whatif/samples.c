#include "analysis/whatif/samples.h"

#include "analysis/catalog.h"

enum { MAX_STEPS = 1 << 27, NO_STEP = UINT32_MAX, BRIEF_STEPS = 8000 };

struct open_entry {
	uint32_t entry;
	uint32_t iteration; // the step that began the latest of this piece, or NO_STEP
};

struct loader {
	struct samples samples; // first
	struct event_sink sink;
	struct catalog strings;
	struct open_entry open[SAMPLES_MAX_DEPTH];
	unsigned depth;
	uint32_t left; // the entry that may be resumed, or NO_ENTRY
	bool run_has_ended;
	size_t plenty;          // of steps, or SIZE_MAX
	struct u64_map entered; // the loops that have an entry
};

/** An open entry counts as cut after its latest step, in case no more follow. */
static void cover_open_entries(struct loader *loader)
{
	for (unsigned at = 0; at < loader->depth; at++)
		loader->samples.entries.items[loader->open[at].entry].end = loader->samples.steps.count;
}

static bool open_entry(struct loader *loader, uint32_t index)
{
	if (index == NO_ENTRY || loader->depth == SAMPLES_MAX_DEPTH)
		return false;
	loader->samples.entries.items[index].is_cut = true;
	loader->open[loader->depth++] = (struct open_entry){ index, NO_STEP };
	loader->left = NO_ENTRY;
	return true;
}

static bool enter(struct loader *loader, uint32_t loop)
{
	struct samples *samples = &loader->samples;
	uint32_t index = samples->entries.count, begin = samples->steps.count + 1;
	uint32_t parent = loader->depth ? loader->open[loader->depth - 1].entry : NO_ENTRY;
	if (loader->depth == SAMPLES_MAX_DEPTH)
		return false;
	u64_map_put(&loader->entered, loop, loader);
	vec_push(&samples->steps, (struct sampled_step){ index, .kind = SAMPLED_ENTER });
	vec_push(&samples->entries, (struct sampled_entry){ loop, parent, begin, begin, 0, true });
	return open_entry(loader, index);
}

static void iterate(struct loader *loader, struct open_entry *top)
{
	top->iteration = loader->samples.steps.count;
	loader->samples.entries.items[top->entry].iterations++;
	loader->left = NO_ENTRY;
	vec_push(&loader->samples.steps, (struct sampled_step){ .kind = SAMPLED_ITERATE });
}

static void leave(struct loader *loader, const struct open_entry *top, bool was_test)
{
	struct sampled_entry *entry = &loader->samples.entries.items[top->entry];
	if (was_test && top->iteration != NO_STEP) {
		loader->samples.steps.items[top->iteration].kind = SAMPLED_NOTHING;
		entry->iterations--;
	}
	entry->end = loader->samples.steps.count;
	entry->is_cut = false;
	loader->left = top->entry;
	loader->depth--;
}

static void cut(struct loader *loader)
{
	cover_open_entries(loader);
	loader->depth = 0;
	loader->left = NO_ENTRY;
}

static bool add_access(struct samples *samples, const struct open_entry *top, const struct sample_item *item)
{
	const struct sample_access *access = &item->access;
	if (access->variable >= samples->variables.count || access->site >= samples->sites.count)
		return false;
	vec_reserve(&samples->steps,
	            samples->steps.count + 1); // vec_push's copy of the bit-fields would stall
	samples->steps.items[samples->steps.count++] =
		(struct sampled_step){ access->variable,
		                       access->site,
		                       access->offset,
		                       access->size,
		                       item->kind == SAMPLE_READ ? SAMPLED_READ : SAMPLED_WRITE,
		                       top->iteration == NO_STEP };
	return true;
}

static bool add_item(struct loader *loader, struct sample_item *item)
{
	struct open_entry *top = loader->depth ? &loader->open[loader->depth - 1] : NULL;
	switch (item->kind) {
	case SAMPLE_VARIABLE:
		item->variable.name = catalog_string(&loader->strings, item->variable.name);
		return vec_push(&loader->samples.variables, item->variable);
	case SAMPLE_SITE:
		item->site.place.function = catalog_string(&loader->strings, item->site.place.function);
		item->site.place.file = catalog_string(&loader->strings, item->site.place.file);
		return vec_push(&loader->samples.sites, item->site);
	case SAMPLE_ENTER:
		return enter(loader, item->loop);
	case SAMPLE_RESUME:
		return open_entry(loader, loader->left);
	case SAMPLE_READ:
	case SAMPLE_WRITE:
		return top && add_access(&loader->samples, top, item);
	default:
		if (top && item->kind == SAMPLE_ITERATE)
			iterate(loader, top);
		else if (top && item->kind == SAMPLE_LEAVE)
			leave(loader, top, item->was_test);
		else
			cut(loader);
		return top;
	}
}

/** Once there are plenty of steps, only the beginning of each new loop is kept. */
static bool passes_over(struct loader *loader, const struct sample_item *item)
{
	const struct samples *samples = &loader->samples;
	if (samples->steps.count < loader->plenty || item->kind == SAMPLE_VARIABLE ||
	    item->kind == SAMPLE_SITE)
		return false;
	if (loader->depth &&
	    samples->steps.count - samples->entries.items[loader->open->entry].begin < BRIEF_STEPS)
		return false;
	if (!loader->depth && item->kind == SAMPLE_RESUME && loader->left != NO_ENTRY)
		return false;
	cut(loader);
	return item->kind != SAMPLE_ENTER || u64_map_get(&loader->entered, item->loop);
}

static void add_items(struct loader *loader, struct byte_reader *in)
{
	struct samples *samples = &loader->samples;
	struct sample_item item;
	while (in->at < in->end && !samples->is_damaged && samples->steps.count < MAX_STEPS)
		samples->is_damaged = !sample_item_decode(in, &item) ||
		                      !(passes_over(loader, &item) || add_item(loader, &item));
	cover_open_entries(loader);
}

static void note_forwarding(struct samples *samples, struct byte_reader *in)
{
	struct carried_record carried;
	if (carried_record_decode(in, &carried) && carried.medium == MEDIUM_REGISTER && !carried.reduction &&
	    carried.flags & (CARRIED_RELOADED | CARRIED_STORED))
		vec_push(&samples->forwardings,
		         (struct forwarding){ carried.loop,
		                              carried.flags & (CARRIED_RELOADED | CARRIED_STORED) });
}

static void begin_run(struct loader *loader)
{
	struct samples *samples = &loader->samples;
	cut(loader);
	u64_map_free(&loader->entered, NULL);
	samples->variables.count = samples->sites.count = samples->steps.count = 0;
	samples->entries.count = samples->forwardings.count = 0;
	samples->is_damaged = loader->run_has_ended = false;
}

static struct ph_error *accept_event(struct event_sink *sink, const struct event *event)
{
	struct loader *loader = (struct loader *)((char *)sink - offsetof(struct loader, sink));
	if (event->kind != EVENT_PACKET || event->packet.topic != TOPIC_LOOPS)
		return NULL;
	struct byte_reader in = packet_reader(&event->packet);
	uint64_t kind = get_number(&in);
	// A run's headers follow its last sample.
	if (loader->run_has_ended && (kind == LOOP_PACKET_SAMPLE || kind == LOOP_PACKET_HEADERS))
		begin_run(loader);
	if (kind == LOOP_PACKET_SAMPLE)
		add_items(loader, &in);
	else if (kind == LOOP_PACKET_CARRIED)
		note_forwarding(&loader->samples, &in);
	loader->run_has_ended |= kind == LOOP_PACKET_HEADERS;
	return NULL;
}

struct samples *samples_create(void)
{
	struct loader *loader = ph_new(struct loader);
	loader->sink.accept = accept_event;
	loader->left = NO_ENTRY;
	loader->plenty = SIZE_MAX;
	return &loader->samples;
}

void samples_keep_brief(struct samples *samples)
{
	enum { PLENTY = 400000 };
	((struct loader *)samples)->plenty = PLENTY;
}

struct event_sink *samples_sink(struct samples *samples)
{
	return &((struct loader *)samples)->sink;
}

void samples_destroy(struct samples *samples)
{
	if (!samples)
		return;
	vec_free(&samples->variables);
	vec_free(&samples->sites);
	vec_free(&samples->steps);
	vec_free(&samples->entries);
	vec_free(&samples->forwardings);
	u64_map_free(&((struct loader *)samples)->entered, NULL);
	catalog_deinit(&((struct loader *)samples)->strings);
	free(samples);
}
