// A pass of an unrolled loop is held back and sorted into its source iterations.
#include "tracer/loops/sampler.h"

#include "events/loop_sample.h"

enum { PACKET_BYTES = 1 << 16, RUN_LIMIT_FACTOR = 16, FEW_ACCESSES = 1000, NEARBY_BYTES = 1 << 20 };

// A sample is cut after a number of source iterations, which no optimiser changes. At the least accesses for
// each, that fills the limit. Up to the most, it may draw on a reserve that the whole run shares.
enum { LEAST_PER_ITERATION = 2, MOST_PER_ITERATION = 16, RESERVE_FACTOR = 8 };

struct held_item {
	uint32_t copy;
	struct sample_item item;
};

struct sampler {
	struct survey *survey;
	uint64_t limit, accesses, accesses_at_iteration;
	uint64_t stop_at;      // the count of accesses at which the latest loop's first entry has its limit
	uint64_t iterations;   // since that entry began
	uint64_t overdrawn;    // accesses past the limits of earlier entries
	struct tracker *owner; // or NULL
	unsigned root;         // the depth below the sample's first loop
	const struct level *left; // whose leaving was the last step in the sample, accesses aside; or NULL
	uint64_t iterations_before[MAX_LEVELS]; // each level's, in its earlier parts

	byte_buffer packet;
	VEC(struct held_item) held;
	uint32_t variable_count, site_count;
	struct u64_map variables;             // by their first address
	uint32_t site_ids[MAX_LOOP_SITES][2]; // placed and not; one more than the id, or 0
};

struct known_variable {
	uint32_t id;
	const void *identity;
	uint64_t birth;
};

struct sampler *sampler_create(struct survey *survey, uint64_t limit)
{
	struct sampler *sampler = ph_new(struct sampler);
	sampler->survey = survey;
	sampler->limit = limit;
	return sampler;
}

void sampler_destroy(struct sampler *sampler)
{
	if (!sampler)
		return;
	vec_free(&sampler->packet);
	vec_free(&sampler->held);
	u64_map_free(&sampler->variables, free);
	free(sampler);
}

void sampler_flush(struct sampler *sampler)
{
	if (sampler->packet.count)
		emit(sampler->survey->emitter,
		     &(struct event){ EVENT_PACKET, .packet = { TOPIC_LOOPS, sampler->packet.count,
		                                                sampler->packet.items } });
	sampler->packet.count = 0;
}

static void put(struct sampler *sampler, const struct sample_item *item)
{
	if (!sampler->packet.count)
		append_number(&sampler->packet, LOOP_PACKET_SAMPLE);
	sample_item_encode(&sampler->packet, item);
	if (sampler->packet.count >= PACKET_BYTES)
		sampler_flush(sampler);
}

static void put_kind(struct sampler *sampler, enum sample_kind kind)
{
	sampler->iterations += kind == SAMPLE_ITERATE;
	put(sampler, &(struct sample_item){ .kind = kind });
}

static void release(struct sampler *sampler, uint32_t copies)
{
	for (uint32_t copy = 0; copy < copies; copy++) {
		if (copy)
			put_kind(sampler, SAMPLE_ITERATE);
		vec_each(held, &sampler->held)
			if (held->copy == copy)
				put(sampler, &held->item);
	}
	sampler->held.count = 0;
}

static void end_sample(struct sampler *sampler)
{
	sampler->owner->is_sampled = false;
	tracker_note_change(sampler->owner);
	sampler->owner = NULL;
}

static void cut_sample(struct sampler *sampler)
{
	sampler->held.count = 0;
	sampler->left = NULL;
	put_kind(sampler, SAMPLE_CUT);
	end_sample(sampler);
}

static uint32_t top_copies(struct tracker *tracker)
{
	const struct level *top = tracker_top(tracker);
	return top->machine && top->machine->is_leaf ? top->machine->copies : 1;
}

static void begin_part(struct tracker *tracker, const struct sample_item *item)
{
	struct sampler *sampler = tracker->survey->sampler;
	const struct level *top = tracker_top(tracker);
	if (!sampler->owner)
		sampler->root = tracker->depth - 1;
	sampler->owner = tracker;
	sampler->left = NULL;
	sampler->iterations_before[tracker->depth - 1] = top->iterations;
	tracker->is_sampled = true;
	tracker_note_change(tracker);
	put(sampler, item);
	if (top->machine)
		put_kind(sampler, SAMPLE_ITERATE);
}

/** The accesses that the run has taken from its reserve. */
static uint64_t reserve_spent(const struct sampler *sampler)
{
	return sampler->overdrawn + sampler->accesses - ph_min(sampler->accesses, sampler->stop_at);
}

static uint64_t entry_accesses(const struct sampler *sampler)
{
	return sampler->accesses + sampler->limit - sampler->stop_at;
}

static uint64_t iterations_left(const struct sampler *sampler)
{
	uint64_t most = sampler->limit / LEAST_PER_ITERATION;
	return most - ph_min(most, sampler->iterations);
}

static bool is_full(const struct sampler *sampler)
{
	return !iterations_left(sampler) ||
	       (sampler->accesses >= sampler->stop_at &&
	        (entry_accesses(sampler) > MOST_PER_ITERATION * sampler->iterations ||
	         reserve_spent(sampler) >= RESERVE_FACTOR * sampler->limit));
}

void sampler_enter(struct tracker *tracker, bool goes_on)
{
	struct sampler *sampler = tracker->survey->sampler;
	const struct level *top = tracker_top(tracker);
	if (goes_on && sampler->left == top) {
		begin_part(tracker, &(struct sample_item){ .kind = SAMPLE_RESUME });
		return;
	}
	if (sampler->left == top && !sampler->owner)
		sampler->left = NULL;
	bool is_wanted = !top->source->was_sampled &&
	                 sampler->accesses - reserve_spent(sampler) < sampler->limit * RUN_LIMIT_FACTOR;
	// A thread that only starts and joins the others must not keep their loops out.
	if (is_wanted && sampler->owner && sampler->owner != tracker &&
	    entry_accesses(sampler) < FEW_ACCESSES)
		cut_sample(sampler);
	if (sampler->owner ? sampler->owner != tracker : !is_wanted)
		return;
	if (is_wanted) {
		sampler->overdrawn = reserve_spent(sampler);
		sampler->stop_at = sampler->accesses + sampler->limit;
		sampler->iterations = 0;
	}
	top->source->was_sampled = true;
	sampler->accesses++;
	begin_part(tracker, &(struct sample_item){ SAMPLE_ENTER, .loop = top->source->record.id });
}

void sampler_iterate(struct tracker *tracker)
{
	struct sampler *sampler = tracker->survey->sampler;
	release(sampler, ph_min(top_copies(tracker), iterations_left(sampler) + 1));
	sampler->left = NULL;
	// An iteration with no accesses takes room too.
	sampler->accesses += sampler->accesses == sampler->accesses_at_iteration;
	sampler->accesses_at_iteration = sampler->accesses;
	if (is_full(sampler))
		cut_sample(sampler);
	else
		put_kind(sampler, SAMPLE_ITERATE);
}

void sampler_leave(struct tracker *tracker)
{
	struct sampler *sampler = tracker->survey->sampler;
	const struct level *top = tracker_top(tracker);
	uint64_t counted = top->iterations - sampler->iterations_before[tracker->depth - 1];
	bool was_test = top->machine && counted <= top->ticks * top->machine->copies;
	if (was_test)
		vec_each(held, &sampler->held)
			held->copy = 0;
	release(sampler, was_test ? 1 : top_copies(tracker));
	sampler->iterations -= was_test && sampler->iterations;
	put(sampler, &(struct sample_item){ SAMPLE_LEAVE, .was_test = was_test });
	sampler->left = top;
	if (tracker->depth - 1 == sampler->root)
		end_sample(sampler);
}

void sampler_forget_thread(struct tracker *tracker)
{
	struct sampler *sampler = tracker->survey->sampler;
	if (!sampler->owner)
		sampler->left = NULL;
}

void sampler_forget_storage(struct sampler *sampler, ph_addr address)
{
	free(u64_map_remove(&sampler->variables, address));
}

/** When the iteration began that has this part of the stack to itself; 0 if there is none. */
static uint64_t birth_of(struct tracker *tracker, const struct timed_access *touch)
{
	for (unsigned depth = tracker->depth; depth--;) {
		const struct level *level = &tracker->levels[depth];
		if ((touch->address < level->floor &&
		     level->floor - tracker->stack.address <= tracker->stack.size) ||
		    holder_at(tracker, level, touch->address, touch_site(touch->word)).is_fresh)
			return level->iteration_begin;
	}
	return 0;
}

static uint32_t variable_id(struct sampler *sampler, const struct holder *holder, uint64_t base,
                            uint64_t size, uint64_t birth)
{
	const void *identity = holder->is.object ? (const void *)holder->is.object : holder->is.name;
	struct known_variable *known = u64_map_get(&sampler->variables, base);
	if (known && known->identity == identity && known->birth == birth)
		return known->id;
	if (!known)
		u64_map_put(&sampler->variables, base, known = ph_new(struct known_variable));
	*known = (struct known_variable){ sampler->variable_count++, identity, birth };
	struct sample_variable variable = { holder_name(holder), holder->medium, size, 0 };
	if (holder->is.object) {
		variable.element_size = holder->is.object->about.element_size ?: size;
		variable.row_length = holder->is.object->about.row_length;
	}
	put(sampler, &(struct sample_item){ SAMPLE_VARIABLE, .variable = variable });
	return known->id;
}

static uint32_t site_id(struct sampler *sampler, uint16_t site, bool is_unplaced)
{
	const struct loop_site *known = &sampler->survey->sites.items[site];
	uint32_t *id = &sampler->site_ids[site][is_unplaced];
	if (!*id) {
		struct sample_site about = { known->place, sampler->survey->traits[site] & ~SITE_HAS_COPY,
			                     (known->counts ? SAMPLE_SITE_STEPS : 0) |
			                             (is_unplaced ? SAMPLE_SITE_UNPLACED : 0) };
		*id = ++sampler->site_count;
		put(sampler, &(struct sample_item){ SAMPLE_SITE, .site = about });
	}
	return *id - 1;
}

/** 1 or -1 if the vectors of this size whose copy is not known all move that way, a vector a pass; else 0. */
static int lane_direction(const struct machine_loop *loop, uint64_t size)
{
	int direction = 0;
	machine_loop_each_step(step, loop->source->map, loop)
	{
		if (step->copy != UNKNOWN_COPY || !step->is_shadowed || !step->stride)
			continue;
		if ((uint64_t)llabs(step->stride) != size || direction * step->stride < 0)
			return 0;
		direction = step->stride > 0 ? 1 : -1;
	}
	return direction;
}

static void hold(struct sampler *sampler, uint32_t copy, struct sample_access access,
                 enum direction direction)
{
	if (direction & DIRECTION_READ)
		vec_push(&sampler->held, (struct held_item){ copy, { SAMPLE_READ, .access = access } });
	if (direction & DIRECTION_WRITE)
		vec_push(&sampler->held, (struct held_item){ copy, { SAMPLE_WRITE, .access = access } });
}

/** False if it is nothing that the program's iterations could share. */
static bool describe(struct tracker *tracker, const struct timed_access *touch, struct sample_access *ret,
                     uint64_t *element_ret)
{
	struct holder holder =
		holder_at(tracker, tracker_top(tracker), touch->address, touch_site(touch->word));
	bool is_on_stack = holder.medium == MEDIUM_STACK;
	if ((holder.is_fresh && !is_on_stack) || holder.is_temporary || holder.medium >= MEDIUM_LIBRARY ||
	    !touch->size)
		return false;
	bool is_placed = holder.is.object || holder.is.name;
	// Memory with no name is known by its neighbourhood, with an odd base that no variable has.
	uint64_t base = is_placed ? holder.span.address : touch->address & -(uint64_t)NEARBY_BYTES;
	ret->variable = variable_id(tracker->survey->sampler, &holder, is_placed ? base : ~base, touch->size,
	                            is_on_stack ? birth_of(tracker, touch) : 0);
	*element_ret = holder.is.object ? holder.is.object->about.element_size : touch->size;
	ret->offset = touch->address - base;
	ret->size = touch->size;
	return true;
}

static void add_access(struct tracker *tracker, const struct timed_access *touch, enum direction direction)
{
	struct sampler *sampler = tracker->survey->sampler;
	const struct level *top = tracker_top(tracker);
	struct sample_access access;
	uint64_t element;
	if (!describe(tracker, touch, &access, &element))
		return;
	uint32_t copies = top_copies(tracker);
	uint16_t site = touch_site(touch->word);
	bool is_placed = !top->machine || top->machine->copies == 1 ||
	                 (copies > 1 && tracker->survey->traits[site] & SITE_HAS_COPY);
	int way =
		!is_placed && access.size == copies * element ? lane_direction(top->machine, access.size) : 0;
	access.site = site_id(sampler, site, !is_placed && !way);
	sampler->accesses += way ? copies : 1;
	for (uint32_t lane = 0; way && lane < copies; lane++)
		hold(sampler, way > 0 ? lane : copies - 1 - lane,
		     (struct sample_access){ access.variable, access.site, access.offset + lane * element,
		                             element },
		     direction);
	if (!way)
		hold(sampler, ph_min(touch_time(touch->word) - top->iteration_begin, copies - 1), access,
		     direction);
	if (copies == 1)
		release(sampler, 1);
}

void sampler_access(struct tracker *tracker, const struct timed_access *touch, enum direction direction)
{
	struct sampler *sampler = tracker->survey->sampler;
	// One iteration can be endless, as in a library call or a recursion.
	if (sampler->accesses < ph_max(sampler->stop_at, sampler->accesses_at_iteration) + sampler->limit)
		add_access(tracker, touch, direction);
	else
		cut_sample(sampler);
}
