// What the recorded accesses touch: variables, the cells that they divide them into, and the map of arrays.
#include <inttypes.h>

#include "analysis/whatif/recording.h"
#include "core/text.h"
#include "core/u64_map.h"

struct usage {
	enum reduction fold;
	bool folds_differ, is_written, is_stepped, is_used_in_body, is_unplaced;
	bool is_control; // a counter, or a bound that only headers read
};

static bool is_on_header(const struct recording *recording, const struct source_place *place)
{
	vec_each(facts, &recording->facts)
		if (place->line == facts->finding->about.place.line &&
		    facts->finding->about.last_line > place->line)
			return true;
	return false;
}

static void note_use(struct recording *recording, const struct recorded_access *access, struct usage *usage)
{
	struct recorded_variable *variable = &recording->variables.items[access->variable];
	const struct sample_site *site = &recording->samples->sites.items[access->site];
	variable->begin = ph_min(variable->begin, access->offset);
	variable->end = ph_max(variable->end, access->offset + access->size);
	usage->folds_differ |= access->fold && usage->fold && access->fold != usage->fold;
	usage->fold = usage->fold ?: access->fold;
	usage->is_written |= access->is_write;
	usage->is_unplaced |= (site->flags & SAMPLE_SITE_UNPLACED) != 0;
	usage->is_stepped |= access->is_write && site->flags & SAMPLE_SITE_STEPS;
	usage->is_used_in_body = usage->is_used_in_body || !is_on_header(recording, &site->place);
}

static bool is_scalar(const struct recorded_variable *variable)
{
	return variable->end <= variable->about->element_size && !variable->about->row_length;
}

static bool is_counter_of(const struct loop_finding *loop, const char *name, bool is_stepped)
{
	if (loop->source && !loop->source->unread) {
		vec_each(written, &loop->source->written)
			if (written->role <= ROLE_LINEAR && names_agree(written->name, name))
				return true;
		return false;
	}
	vec_each(carried, &loop->dependences)
		is_stepped &= !names_agree(carried->object, name);
	vec_each(variable, &loop->variables)
		is_stepped &= !names_agree(variable->name, name);
	return is_stepped;
}

static void note_privacy(const struct loop_finding *loop, struct recorded_variable *variable)
{
	vec_each(shared, &loop->variables)
		if (shared->sharing < SHARING_LINEAR && shared->name &&
		    names_agree(shared->name, variable->about->name)) {
			variable->is_private = true;
			variable->is_dead_after |= shared->sharing < SHARING_LAST_PRIVATE;
		}
}

static void classify(struct recording *recording, struct recorded_variable *variable, struct usage *usage)
{
	const char *name = variable->about->name;
	// The compilers name the cursor of a range-for so.
	bool is_counter = name && (starts_with(name, "__for_") || starts_with(name, "__begin"));
	vec_each(facts, &recording->facts) {
		is_counter |=
			name && is_scalar(variable) && is_counter_of(facts->finding, name, usage->is_stepped);
		note_privacy(facts->finding, variable);
		facts->is_blurred |=
			usage->is_unplaced && usage->is_written && facts->finding->about.rewritten;
	}
	usage->is_control =
		is_counter || (is_scalar(variable) && !usage->is_written && !usage->is_used_in_body);
	vec_each(known, &recording->counters)
		is_counter &= *known != name;
	if (is_counter)
		vec_push(&recording->counters, name);
}

static bool lies_in_iteration_of(const struct order *order, const struct row *other, const struct row *row)
{
	return other >= order->rows.items && other < order->rows.items + order->rows.count &&
	       rows_shared_depth(order, other, row) == row->depth;
}

static void drop_control(struct recording *recording, const struct usage *usages)
{
	struct order *order = &recording->order;
	size_t rows = 0, accesses = 0;
	vec_each(row, &order->rows) {
		struct recorded_access *access =
			row->access == NO_ACCESS ? NULL : &recording->accesses.items[row->access];
		row->access = access && !usages[access->variable].is_control ? accesses++ : NO_ACCESS;
		if (row->access != NO_ACCESS) {
			access->fold = usages[access->variable].folds_differ ? REDUCTION_NONE : access->fold;
			recording->accesses.items[row->access] = *access;
		} else if (lies_in_iteration_of(order, row + 1, row) ||
		           (rows && lies_in_iteration_of(order, &order->rows.items[rows - 1], row))) {
			continue;
		}
		order->rows.items[rows++] = *row;
	}
	order->rows.count = rows;
	recording->accesses.count = accesses;
}

static int by_place(const void *left, const void *right)
{
	const struct cell *a = left, *b = right;
	if (a->variable != b->variable)
		return a->variable < b->variable ? -1 : 1;
	return (a->offset > b->offset) - (a->offset < b->offset);
}

enum { RECENT_BITS = 14, RECENT = 1 << RECENT_BITS }; // cells that are remembered, to spare most repeats

static size_t recent_slot(struct cell cell)
{
	return u64_mix(cell.offset ^ (uint64_t)cell.variable << 40) >> (64 - RECENT_BITS);
}

static uint32_t cell_at(const struct recording *recording, uint32_t *recent, struct cell key)
{
	const struct cell *cells = recording->cells.items;
	uint32_t *found = &recent[recent_slot(key)];
	if (by_place(&cells[*found], &key))
		*found = (const struct cell *)bsearch(&key, cells, recording->cells.count, sizeof(key),
		                                      by_place) -
		         cells;
	return *found;
}

static uint64_t find_cells(struct recording *recording)
{
	struct cell *recent = ph_calloc(RECENT, sizeof(*recent));
	size_t count = 0;
	uint64_t touches = 0;
	vec_push(&recording->cells, recent[0]);
	vec_each(access, &recording->accesses)
		for (uint64_t past = 0; past <= access->size; past += access->size) {
			struct cell cell = { access->variable, access->offset + past };
			struct cell *seen = &recent[recent_slot(cell)];
			if (by_place(seen, &cell))
				vec_push(&recording->cells, *seen = cell);
		}
	free(recent);
	vec_sort(&recording->cells, by_place);
	vec_each(cell, &recording->cells)
		if (!count || by_place(cell, &recording->cells.items[count - 1]))
			recording->cells.items[count++] = *cell;
	recording->cells.count = count;
	uint32_t *found = ph_calloc(RECENT, sizeof(*found));
	vec_each(access, &recording->accesses) {
		access->first_cell =
			cell_at(recording, found, (struct cell){ access->variable, access->offset });
		access->end_cell = cell_at(recording, found,
		                           (struct cell){ access->variable, access->offset + access->size });
		touches += access->end_cell - access->first_cell;
	}
	free(found);
	return touches;
}

static void add_to_array(struct recording *recording, struct u64_map *by_name,
                         struct recorded_variable *variable)
{
	static const char *const unnamed[MEDIUM_KINDS] = { "(memory)", "(stack)",   "(static)",
		                                           "(heap)",   "(library)", "(stream)" };
	const struct sample_variable *about = variable->about;
	const char *name = about->name ?: unnamed[about->medium];
	uint64_t key = u64_mix((uintptr_t)name) ^ about->element_size,
		 first = variable->begin / about->element_size;
	if (!u64_map_get(by_name, key)) {
		u64_map_put(by_name, key, ph_memdup(&recording->arrays.count, sizeof(size_t)));
		vec_push(&recording->arrays,
		         (struct nest_array){
				 name, .first_index = first, about->element_size, about->row_length,
				 .is_scalar = true,
				 subscript_form_of(recording->findings->catalog, name, about->row_length) });
	}
	struct nest_array *array =
		&recording->arrays.items[variable->array = *(size_t *)u64_map_get(by_name, key)];
	variable->position = array->count;
	array->count += ph_min((variable->end - 1) / about->element_size + 1 - first, UINT64_C(1) << 36);
	array->is_scalar &= is_scalar(variable);
}

static void map_arrays(struct recording *recording, const struct usage *usages)
{
	struct u64_map by_name = { 0 };
	uint64_t positions = 0;
	vec_each(variable, &recording->variables)
		if (!usages[variable - recording->variables.items].is_control)
			add_to_array(recording, &by_name, variable);
	u64_map_free(&by_name, free);
	vec_each(array, &recording->arrays) {
		array->first = positions;
		positions += array->count;
	}
	vec_each(variable, &recording->variables)
		if (!usages[variable - recording->variables.items].is_control)
			variable->position += recording->arrays.items[variable->array].first;
	vec_each(access, &recording->accesses) {
		struct nest_array *array =
			&recording->arrays.items[recording->variables.items[access->variable].array];
		*(access->is_write ? &array->writes : &array->reads) +=
			(access->size - 1) / array->element_size + 1;
	}
}

uint64_t recording_study_storage(struct recording *recording)
{
	struct usage *usages = ph_calloc(recording->variables.count + 1, sizeof(*usages));
	vec_each(access, &recording->accesses)
		note_use(recording, access, &usages[access->variable]);
	vec_each(variable, &recording->variables)
		classify(recording, variable, &usages[variable - recording->variables.items]);
	drop_control(recording, usages);
	map_arrays(recording, usages);
	free(usages);
	return find_cells(recording);
}

char *element_name(const struct nest_array *array, uint64_t index)
{
	return array->is_scalar ? ph_strdup(array->name) : subscripted_name(array->name, &array->form, index);
}
