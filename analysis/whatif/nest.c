// Lays an order out as planes and poles.

#include "analysis/whatif/recording.h"
#include "events/figures.h"

enum { NO_PLANE = UINT32_MAX };

struct plane_origin {
	uint32_t row, first_number;
};

struct nest_details {
	unsigned sharers; // besides the first owner
	struct recording *recording;
	struct order order;
	VEC(struct plane_origin) origins; // by plane
	VEC(uint32_t) numbers;
	struct crossing *crossings;
};

/** The planes in which a cell's present value was written, and first and last read. */
struct value {
	uint32_t written, first_read, last_read;
};

static struct nest_access place_bytes(const struct recording *recording, uint32_t index, uint64_t offset,
                                      uint64_t size)
{
	const struct recorded_variable *variable = &recording->variables.items[index];
	const struct nest_array *array = &recording->arrays.items[variable->array];
	uint64_t first = offset / array->element_size, last = (offset + size - 1) / array->element_size;
	uint64_t end = array->first + array->count;
	uint64_t position =
		ph_min(variable->position + first - variable->begin / array->element_size, end - 1);
	return (struct nest_access){ position, ph_min(last - first + 1, end - position),
		                     .array = variable->array };
}

/** `known` has the nest's index for each loop of the order. */
static uint32_t add_loops(struct nest *nest, const struct row *row, uint32_t *known)
{
	const struct order *order = &nest->details->order;
	uint32_t parent = NO_LOOP;
	for (unsigned depth = 0; depth < row->depth; depth++) {
		uint32_t index = row_path(order, row)[depth].loop;
		const struct order_loop *loop = &order->loops.items[index];
		if (known[index] == NO_LOOP) {
			known[index] = nest->loops.count;
			vec_push(&nest->loops,
			         (struct nest_loop){ loop->name, loop->finding, parent, depth });
		}
		parent = known[index];
	}
	return parent;
}

static void add_plane(struct nest *nest, const struct row *row, unsigned shared, uint32_t *known)
{
	struct nest_details *details = nest->details;
	bool goes_on = nest->planes.count && rows_share_entry(&details->order, row - 1, row, shared);
	uint32_t before = nest->planes.count ? vec_last(&details->origins).first_number : 0;
	vec_push(&details->origins,
	         (struct plane_origin){ row - details->order.rows.items, details->numbers.count });
	for (unsigned depth = 0; depth < row->depth; depth++)
		vec_push(&details->numbers,
		         depth < shared + goes_on ? details->numbers.items[before + depth] + (depth == shared)
		                                  : 0);
	vec_push(&nest->planes, (struct nest_plane){ nest->accesses.count, add_loops(nest, row, known),
	                                             shared < row->depth ? shared : NEST_NO_BEGINNING });
}

static void add_pole(struct nest *nest, uint32_t index, enum pole_kind kind, uint32_t from, uint32_t to)
{
	const struct recording *recording = nest->details->recording;
	if (from == NO_PLANE || to == NO_PLANE || from == to)
		return;
	const struct cell *cell = &recording->cells.items[index];
	uint64_t bytes = cell_size(recording, index);
	struct nest_access place = place_bytes(recording, cell->variable, cell->offset, bytes);
	// A long copy ends the values of many cells in turn, each with up to two poles.
	for (size_t back = 1; back <= ph_min(nest->poles.count, 2); back++) {
		struct pole *last = &nest->poles.items[nest->poles.count - back];
		if (last->kind == kind && last->from == from && last->to == to &&
		    last->position + last->count == place.position &&
		    place.position != nest->arrays.items[place.array].first) {
			last->count += place.count;
			last->bytes += bytes;
			return;
		}
	}
	vec_push(&nest->poles, (struct pole){ place.position, place.count, bytes, from, to, kind });
}

static void end_value(struct nest *nest, uint32_t cell, const struct value *value)
{
	if (value->written == NO_PLANE)
		add_pole(nest, cell, POLE_INPUT, value->first_read, value->last_read);
	else
		add_pole(nest, cell, POLE_LIFETIME, value->written, value->last_read);
}

static void add_access(struct nest *nest, const struct recorded_access *access, struct value *values)
{
	uint32_t plane = nest->planes.count - 1;
	struct nest_access *added =
		vec_push(&nest->accesses, place_bytes(nest->details->recording, access->variable,
	                                              access->offset, access->size));
	added->site = access->site;
	added->is_write = access->is_write;
	for (uint32_t cell = access->first_cell; cell < access->end_cell; cell++) {
		struct value *value = &values[cell];
		if (access->is_write) {
			end_value(nest, cell, value);
			add_pole(nest, cell, POLE_ANTI, value->last_read, plane);
			*value = (struct value){ plane, NO_PLANE, NO_PLANE };
		} else {
			value->first_read = ph_min(value->first_read, plane);
			value->last_read = plane;
		}
	}
}

static void *filled_with_ones(size_t count, size_t size)
{
	return memset(ph_calloc(count + 1, size), 0xff, (count + 1) * size);
}

static void lay_out(struct nest *nest)
{
	const struct recording *recording = nest->details->recording;
	const struct order *order = &nest->details->order;
	struct value *values = filled_with_ones(recording->cells.count, sizeof(*values));
	uint32_t *known = filled_with_ones(order->loops.count, sizeof(*known));
	vec_each(row, &order->rows) {
		unsigned shared = nest->planes.count ? rows_shared_depth(order, row - 1, row) : 0;
		if (!nest->planes.count || shared < ph_max(row->depth, row[-1].depth))
			add_plane(nest, row, shared, known);
		if (row->access != NO_ACCESS)
			add_access(nest, &recording->accesses.items[row->access], values);
	}
	for (uint32_t cell = 0; cell < recording->cells.count; cell++)
		end_value(nest, cell, &values[cell]);
	free(values);
	free(known);
}

static struct crossing *sum_crossings(const struct nest *nest)
{
	struct crossing *crossings = ph_calloc(nest->planes.count + 1, sizeof(*crossings));
	vec_each(pole, &nest->poles) {
		struct crossing rise = { pole->kind == POLE_LIFETIME ? pole->bytes : 0,
			                 pole->kind == POLE_INPUT ? pole->bytes : 0 };
		crossings[pole->from + 1].written += rise.written;
		crossings[pole->from + 1].inputs += rise.inputs;
		crossings[pole->to + 1].written -= rise.written;
		crossings[pole->to + 1].inputs -= rise.inputs;
	}
	for (size_t plane = 1; plane <= nest->planes.count; plane++) {
		crossings[plane].written += crossings[plane - 1].written;
		crossings[plane].inputs += crossings[plane - 1].inputs;
	}
	return crossings;
}

struct nest *nest_create(struct recording *recording, struct order order)
{
	struct nest *nest = ph_new(struct nest);
	*nest = (struct nest){ recording->samples, recording->root, recording->coverage,
		               .details = ph_new(struct nest_details) };
	recording->references++;
	nest->details->recording = recording;
	nest->details->order = order;
	vec_each(array, &recording->arrays)
		nest->positions += vec_push(&nest->arrays, *array)->count;
	vec_reserve(&nest->accesses, recording->accesses.count);
	lay_out(nest);
	nest->details->crossings = sum_crossings(nest);
	return nest;
}

struct ph_error *nest_open(const struct samples *samples, const struct loop_findings *loops, uint32_t index,
                           size_t enough, struct nest **ret)
{
	struct recording *recording;
	struct ph_error *err = recording_create(
		&(struct recording_request){ samples, loops, .index = index, .enough = enough }, &recording);
	if (err)
		return err;
	*ret = nest_create(recording, order_copy(&recording->order));
	recording_release(recording);
	return NULL;
}

struct nest *nest_share(struct nest *nest)
{
	nest->details->sharers++;
	return nest;
}

void nest_destroy(struct nest *nest)
{
	if (!nest || nest->details->sharers--)
		return;
	recording_release(nest->details->recording);
	order_free(&nest->details->order);
	vec_free(&nest->details->origins);
	vec_free(&nest->details->numbers);
	free(nest->details->crossings);
	free(nest->details);
	vec_free(&nest->arrays);
	vec_free(&nest->loops);
	vec_free(&nest->accesses);
	vec_free(&nest->planes);
	vec_free(&nest->poles);
	free(nest);
}

struct crossing nest_crossing(const struct nest *nest, uint64_t plane)
{
	return nest->details->crossings[ph_min(plane, nest->planes.count)];
}

static int by_position(const void *key, const void *item)
{
	uint64_t position = *(const uint64_t *)key;
	const struct nest_array *array = item;
	return position < array->first ? -1 : position - array->first >= array->count;
}

const struct nest_array *nest_array_at(const struct nest *nest, uint64_t position)
{
	return position < nest->positions ? bsearch(&position, nest->arrays.items, nest->arrays.count,
	                                            sizeof(struct nest_array), by_position)
	                                  : NULL;
}

static const struct row *row_of(const struct nest *nest, uint64_t plane)
{
	return &nest->details->order.rows.items[nest->details->origins.items[plane].row];
}

unsigned nest_iteration(const struct nest *nest, uint64_t plane, uint32_t ret[static SAMPLES_MAX_DEPTH])
{
	unsigned count = plane < nest->planes.count ? row_of(nest, plane)->depth : 0;
	for (unsigned depth = 0; depth < count; depth++)
		ret[depth] = nest->details->numbers
		                     .items[nest->details->origins.items[plane].first_number + depth];
	return count;
}

char *nest_iteration_name(const struct nest *nest, uint64_t plane)
{
	uint32_t numbers[SAMPLES_MAX_DEPTH];
	nest_iteration(nest, plane, numbers);
	return plane < nest->planes.count
	               ? order_iteration_name(&nest->details->order, row_of(nest, plane), numbers)
	               : ph_strdup("");
}

uint64_t nest_element_index(const struct nest *nest, uint64_t position)
{
	const struct nest_array *array = nest_array_at(nest, position);
	return array ? array->first_index + position - array->first : 0;
}

char *nest_element_name(const struct nest *nest, uint64_t position)
{
	const struct nest_array *array = nest_array_at(nest, position);
	return array ? element_name(array, nest_element_index(nest, position)) : ph_strdup("");
}

char *coverage_words(const struct coverage *coverage)
{
	uint64_t iterations = ph_max(coverage->iterations, coverage->run_iterations);
	struct figure all = figure_exact(iterations), some = figure_exact(coverage->iterations);
	if (coverage->is_whole)
		return iterations == 1 ? ph_strdup("its one iteration")
		                       : ph_format("all %s iterations", all.text);
	const char *cut = coverage->is_cut ? ", the last in part" : "";
	if (coverage->run_entries <= 1)
		return ph_format("the first %s of %s iterations%s", some.text, all.text,
		                 coverage->iterations == iterations ? cut : "");
	return ph_format("%s of %s iterations, in %s of %s entries", some.text, all.text,
	                 figure_exact(coverage->entries).text, figure_exact(coverage->run_entries).text);
}
