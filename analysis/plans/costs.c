// What the untraced program spends in each loop: its instructions, and what the instructions' costs leave
// out, which is waiting for memory and for new pages.
#include <math.h>

#include "analysis/plans/planner.h"
#include "analysis/verdicts/recursion.h"

enum { MOST_USES = 64 };

static const double SURE_CACHE_SHARE = 0.5;  // other data and other programs take the rest
static const double UPDATE_IN_TOUCHES = 1.5; // the read's fault clears no page

struct object_line {
	const struct object_finding *object;
	const struct line_finding *line;
	bool is_in_loop;
};

typedef VEC(struct object_line) object_lines;

static int compare_places(const struct source_place *a, const struct source_place *b)
{
	uintptr_t left = (uintptr_t)a->file, right = (uintptr_t)b->file;
	return left != right ? (left > right) - (left < right) : (a->line > b->line) - (a->line < b->line);
}

static int by_place(const void *left, const void *right)
{
	const struct object_line *a = left, *b = right;
	return compare_places(&a->line->place, &b->line->place)
	               ?: (a->object > b->object) - (a->object < b->object);
}

static size_t first_from(const object_lines *lines, const struct source_place *place)
{
	size_t low = 0, high = lines->count;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (compare_places(&lines->items[middle].line->place, place) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct use *use_of(const struct loop_notes *notes, const struct object_finding *object)
{
	vec_each(use, &notes->uses)
		if (use->object == object)
			return use;
	return NULL;
}

static void add_use(struct loop_notes *notes, struct use more)
{
	struct use *use = (struct use *)use_of(notes, more.object);
	if (use) {
		use->reads += more.reads;
		use->writes += more.writes;
		use->inserts += more.inserts;
		use->read_lines |= more.read_lines;
	} else if (notes->uses.count < MOST_USES && (more.reads || more.writes)) {
		vec_push(&notes->uses, more);
	}
}

static void add_own_uses(struct loop_notes *notes, const struct loop_finding *loop, const object_lines *lines)
{
	const struct loop_record *about = &loop->about;
	for (size_t at = first_from(lines, &about->place); about->place.line && at < lines->count; at++) {
		const struct line_finding *line = lines->items[at].line;
		if (!is_on_lines(loop, &line->place, about->place.line,
		                 ph_max(about->place.line, about->last_line)))
			break;
		lines->items[at].is_in_loop = true;
		uint64_t reads = line->in_phases[false], inserts = line->work.actions[ACTION_INSERT].times;
		add_use(notes, (struct use){ lines->items[at].object, reads, line->in_phases[true] + inserts,
		                             inserts, reads ? loop_line_bit(line->place.line) : 0 });
	}
}

// Those in the loop's own text are counted already.
static void add_callees_uses(const struct planner *planner, const struct loop_finding *loop,
                             const struct loop_finding *inner)
{
	vec_each(each, &notes_of(planner, inner)->children) {
		if (is_on_lines(loop, &(*each)->about.place, loop->about.place.line, loop->about.last_line)) {
			add_callees_uses(planner, loop, *each);
			continue;
		}
		vec_each(use, &notes_of(planner, *each)->uses)
			add_use(notes_of(planner, loop),
			        (struct use){ use->object, use->reads, use->writes, use->inserts, 0 });
	}
}

static double iterations_around(const struct planner *planner, const struct loop_finding *loop, uint32_t line)
{
	struct source_place place = { .file = loop->about.place.file, .line = line };
	vec_each(child, &notes_of(planner, loop)->children)
		if (is_on_lines(*child, &place, (*child)->about.place.line, (*child)->about.last_line))
			return iterations_around(planner, *child, line);
	return (double)loop->about.iterations;
}

static bool folds_into(const struct loop_finding *loop, const char *name)
{
	for (size_t at = 0; loop && at < loop->variables.count; at++) {
		const struct loop_variable *variable = &loop->variables.items[at];
		if (variable->sharing == SHARING_REDUCTION && strcmp(variable->name ?: "", name) == 0)
			return true;
	}
	return false;
}

// Writes are counted by line. A sum that stays in a register is taken to get a term in each iteration.
static void count_folds(const struct planner *planner, struct loop_finding *loop, const object_lines *lines)
{
	loop->farm.element_folds = loop->farm.sum_folds = loop->farm.folded_bytes = 0;
	loop->farm.folds_slices = false;
	vec_each(variable, &loop->variables) {
		const struct written *written = variable->written;
		const struct edit_object *object = edit_object_named(&loop->edits.facts, variable->name);
		if (!written || !object || !object->scatter.folds.count)
			continue;
		double writes = 0, bytes = 0;
		for (size_t at = first_from(lines, &loop->about.place);
		     !written->is_fixed && at < lines->count; at++) {
			const struct object_line *each = &lines->items[at];
			if (!is_on_lines(loop, &each->line->place, loop->about.place.line,
			                 loop->about.last_line))
				break;
			uint64_t count = each->line->work.actions[ACTION_WRITE].accesses;
			if (count && written->write_lines & loop_line_bit(each->line->place.line)) {
				writes += (double)count;
				bytes = fmax(bytes, (double)each->object->length *
				                            (double)each->object->about.element_size);
			}
		}
		*(written->is_fixed ? &loop->farm.sum_folds : &loop->farm.element_folds) +=
			writes ?: iterations_around(planner, loop, written->write_line);
		loop->farm.folded_bytes += bytes;
		loop->farm.folds_slices |=
			!written->is_fixed && folds_into(loop_parent(planner->loops, loop), variable->name);
	}
}

static double bytes_of(const struct object_finding *object, double elements)
{
	return fmin(elements, (double)object->length * (double)object->instances) *
	       (double)object->about.element_size;
}

double written_bytes(const struct planner *planner, const struct loop_finding *loop)
{
	double sizes = 0;
	vec_each(use, &notes_of(planner, loop)->uses)
		sizes += use->writes ? bytes_of(use->object, (double)use->object->length) : 0;
	return fmin(sizes ?: INFINITY,
	            (double)loop->about.bytes_written / (double)ph_max(loop->about.entries, 1));
}

// If an entry's data do not fit in the cache, it fetches each byte once, and sends back what it wrote.
static double missed_bytes(const struct planner *planner, const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	const struct loop_notes *notes = notes_of(planner, loop);
	double entries = (double)ph_max(about->entries, 1), footprint = 0, written = 0;
	vec_each(use, &notes->uses) {
		footprint += bytes_of(use->object, (double)ph_max(use->reads, use->writes) / entries);
		written += bytes_of(use->object, (double)use->writes / entries);
	}
	if (!planner->findings->objects.count && !notes->children.count) {
		written = (double)about->bytes_written / entries;
		footprint = (double)about->bytes_read / entries + written;
	}
	double cache = planner->plan->machine.figures[MACHINE_CACHE];
	double missed = (footprint / cache - SURE_CACHE_SHARE) / (1 - SURE_CACHE_SHARE);
	return fmax(0, fmin(1, missed)) * fmin((footprint + written) * entries,
	                                       (double)about->bytes_read + 2 * (double)about->bytes_written);
}

double update_seconds(const struct machine *machine)
{
	return UPDATE_IN_TOUCHES * machine->figures[MACHINE_FIRST_TOUCH];
}

static double touched_bytes(const struct object_finding *object, uint64_t writes)
{
	return bytes_of(object, (double)ph_min(writes, object->length));
}

static struct loop_finding *innermost_writer(const struct planner *planner, struct loop_finding *loop,
                                             const struct object_finding *object)
{
	vec_each(child, &notes_of(planner, loop)->children) {
		const struct use *use = use_of(notes_of(planner, *child), object);
		if (use && use->writes)
			return innermost_writer(planner, *child, object);
	}
	return loop;
}

static void charge_touch(const struct planner *planner, struct loop_finding *loop,
                         const struct object_finding *object)
{
	struct loop_notes *notes = notes_of(planner, loop);
	const struct use *use = use_of(notes, object);
	double bytes = touched_bytes(object, use->writes);
	bool updates = use->reads >= use->writes && !use->inserts && object->about.storage != STORAGE_STACK;
	*(updates ? &notes->updated_bytes : &notes->filled_bytes) += bytes;
}

// As by memset, read or a constructor.
static bool fills_object(const struct object_line *each)
{
	const struct line_finding *line = each->line;
	const struct amount *actions = line->work.actions;
	return 2 * (line->in_phases[true] + actions[ACTION_INSERT].accesses + actions[ACTION_COPY].accesses) >
	       each->object->length;
}

// The first loop to write an object pays for its pages, unless it is filled outside the loops.
static void charge_first_touches(const struct planner *planner, const struct findings *findings,
                                 const object_lines *lines)
{
	bool *is_touched = ph_calloc(findings->objects.count + 1, sizeof(bool));
	vec_each(each, lines) {
		bool *was_touched = &is_touched[each->object - findings->objects.items];
		if (*was_touched || each->is_in_loop || !fills_object(each))
			continue;
		*was_touched = true;
		notes_of(planner, NULL)->filled_bytes += touched_bytes(each->object, UINT64_MAX);
	}
	vec_each(loop, &planner->loops->loops)
		vec_each(use, &notes_of(planner, loop)->uses) {
			bool *was_touched = &is_touched[use->object - findings->objects.items];
			if (!*was_touched && use->writes)
				charge_touch(planner, innermost_writer(planner, loop, use->object),
				             use->object);
			*was_touched |= use->writes != 0;
		}
	free(is_touched);
}

void find_uses(const struct planner *planner)
{
	const struct findings *findings = planner->findings;
	object_lines lines = { 0 };
	vec_each(object, &findings->objects)
		vec_each(line, &object->lines)
			vec_push(&lines, (struct object_line){ object, line, false });
	vec_sort(&lines, by_place);
	vec_each(loop, &planner->loops->loops) {
		add_own_uses(notes_of(planner, loop), loop, &lines);
		count_folds(planner, loop, &lines);
	}
	charge_first_touches(planner, findings, &lines);
	vec_free(&lines);
	for (size_t at = planner->loops->loops.count; at--;)
		add_callees_uses(planner, &planner->loops->loops.items[at], &planner->loops->loops.items[at]);
}

static double touch_seconds(const struct planner *planner, const struct loop_finding *loop)
{
	const struct machine *machine = &planner->plan->machine;
	return notes_of(planner, loop)->filled_bytes * machine->figures[MACHINE_FIRST_TOUCH] +
	       notes_of(planner, loop)->updated_bytes * update_seconds(machine);
}

static void estimate_loop(const struct planner *planner, struct loop_finding *loop, unsigned depth);

static struct farm sum_inside(const struct planner *planner, const struct loop_finding *loop, unsigned depth)
{
	struct farm sum = { 0 };
	vec_each(inner, &notes_of(planner, loop)->inner) {
		struct loop_finding *child = &planner->loops->loops.items[inner->loop];
		estimate_loop(planner, child, depth + 1);
		// An older trace has only first parents.
		double share = !loop ? inner->share
		                     : fmin(inner->share,
		                            (double)loop->about.cost / fmax(1, (double)child->about.cost));
		sum.stall_seconds += child->farm.stall_seconds * share;
		sum.touch_seconds += child->farm.touch_seconds * share;
		sum.updated_bytes += child->farm.updated_bytes * share;
		sum.memory_bytes += child->farm.memory_bytes * share;
	}
	return sum;
}

static void estimate_loop(const struct planner *planner, struct loop_finding *loop, unsigned depth)
{
	const double *figures = planner->plan->machine.figures;
	if (notes_of(planner, loop)->has_cost || depth > MOST_NESTING)
		return;
	notes_of(planner, loop)->has_cost = true;
	struct farm *farm = &loop->farm, inner = sum_inside(planner, loop, depth);
	double busy = (double)loop->about.cost * figures[MACHINE_CYCLE];
	farm->memory_bytes = fmax(inner.memory_bytes, missed_bytes(planner, loop));
	farm->stall_seconds =
		fmax(inner.stall_seconds, farm->memory_bytes / figures[MACHINE_CORE_BANDWIDTH] - busy);
	farm->touch_seconds = inner.touch_seconds + touch_seconds(planner, loop);
	farm->updated_bytes = inner.updated_bytes + notes_of(planner, loop)->updated_bytes;
	farm->seconds = busy + farm->stall_seconds + farm->touch_seconds;
}

void estimate_costs(const struct planner *planner)
{
	const double *figures = planner->plan->machine.figures;
	double run_cost = 0;
	vec_each(loop, &planner->loops->loops) {
		notes_of(planner, loop)->has_cost = false;
		loop->farm.stall_seconds = loop->farm.touch_seconds = 0; // a recursion may lead back to it
		loop->farm.updated_bytes = loop->farm.memory_bytes = 0;
	}
	for (size_t at = planner->loops->loops.count; at--;) {
		struct loop_finding *loop = &planner->loops->loops.items[at];
		estimate_loop(planner, loop, 0);
		run_cost = fmax(run_cost, (double)ph_max(loop->about.run_cost, loop->about.cost));
	}
	vec_each(recursion, &planner->loops->recursions) {
		struct loop_finding *loop = &(*recursion)->loop;
		loop->farm.seconds = (double)loop->about.cost * figures[MACHINE_CYCLE];
		run_cost = fmax(run_cost, (double)loop->about.run_cost);
	}
	struct farm all = sum_inside(planner, NULL, 0);
	planner->plan->seconds = PROCESS_SECONDS + run_cost * figures[MACHINE_CYCLE] + all.stall_seconds +
	                         all.touch_seconds + touch_seconds(planner, NULL);
}
