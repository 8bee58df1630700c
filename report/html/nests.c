// The dependence views: each array is a patch of cells on the floor, and planes are stacked in layers above.
// A nest that is too large to draw access by access gets a binned view, and an exact one of its beginning.
#include "core/u64_map.h"
#include "report/digits.h"
#include "report/html/parts.h"

enum {
	MOST_NESTS = 48,
	MOST_ARRAYS = 24,
	MOST_MARKS = 7000,
	MOST_POLES = 3000,
	EXACT = 256, // layers, and cells on a side
	EXACT_ACCESSES = 2500,
	BINNED = 48,
	LEAST_SIDE = 2,
	PAGE_ACCESSES = 300000, // that the nests share, so that a page is written quickly

	FIELD_BITS = 10,
};

struct extent {
	uint64_t low, high, bin; // the first two are inclusive
};

struct patch {
	bool is_used;
	struct extent columns, rows;
};

/** Its items, in the order of their first appearance, each with the union of its bits. */
struct item_set {
	struct u64_map by_key;
	VEC(struct item {
		uint64_t key;
		unsigned bits;
	} *) items;
};

struct view {
	const struct nest *nest;
	uint64_t planes, planes_in_layer;
	struct patch patches[MOST_ARRAYS];
	struct item_set marks, poles;
};

static void add_item(struct item_set *set, uint64_t key, unsigned bits)
{
	struct item *item = u64_map_get(&set->by_key, key);
	if (!item)
		u64_map_put(
			&set->by_key, key,
			item = *vec_push(&set->items, ph_memdup(&(struct item){ key, 0 }, sizeof(*item))));
	item->bits |= bits;
}

static void item_set_free(struct item_set *set)
{
	u64_map_free(&set->by_key, free);
	vec_free(&set->items);
}

struct spot {
	uint64_t column, row;
};

static struct spot spot_of(const struct nest_array *array, uint64_t position)
{
	uint64_t index = array->first_index + position - array->first;
	return array->row_length ? (struct spot){ index % array->row_length, index / array->row_length }
	                         : (struct spot){ index, 0 };
}

static void widen(struct extent *extent, bool is_first, uint64_t low, uint64_t high)
{
	extent->low = is_first ? low : ph_min(extent->low, low);
	extent->high = is_first ? high : ph_max(extent->high, high);
}

/** The corners of the rectangle around some elements. */
static void find_corners(const struct nest_array *array, uint64_t position, uint64_t count,
                         struct spot ret[2])
{
	ret[0] = spot_of(array, position);
	ret[1] = spot_of(array, position + count - 1);
	if (ret[0].row != ret[1].row) {
		ret[0].column = 0;
		ret[1].column = array->row_length - 1;
	}
}

static void find_patches(struct view *view, unsigned side)
{
	const struct nest *nest = view->nest;
	for (uint32_t at = 0; at < nest_plane_end(nest, view->planes - 1); at++) {
		const struct nest_access *access = &nest->accesses.items[at];
		struct spot corners[2];
		if (access->array >= MOST_ARRAYS)
			continue;
		struct patch *patch = &view->patches[access->array];
		find_corners(&nest->arrays.items[access->array], access->position, access->count, corners);
		widen(&patch->columns, !patch->is_used, corners[0].column, corners[1].column);
		widen(&patch->rows, !patch->is_used, corners[0].row, corners[1].row);
		patch->is_used = true;
	}
	for (struct patch *patch = view->patches; patch < view->patches + MOST_ARRAYS; patch++) {
		patch->columns.bin = (patch->columns.high - patch->columns.low) / side + 1;
		patch->rows.bin = (patch->rows.high - patch->rows.low) / side + 1;
	}
}

static uint64_t bin_of(const struct extent *extent, uint64_t value)
{
	return (ph_max(ph_min(value, extent->high), extent->low) - extent->low) / extent->bin;
}

/** A key has the array, the column and the row, and then `rest`, which takes two fields. */
static void add_cells(struct view *view, struct item_set *set, uint64_t position, uint64_t count,
                      uint64_t rest, unsigned bits)
{
	const struct nest_array *array = nest_array_at(view->nest, position);
	uint64_t index = array - view->nest->arrays.items;
	struct spot corners[2];
	if (index >= MOST_ARRAYS)
		return;
	const struct patch *patch = &view->patches[index];
	find_corners(array, position, count, corners);
	for (uint64_t row = bin_of(&patch->rows, corners[0].row); row <= bin_of(&patch->rows, corners[1].row);
	     row++)
		for (uint64_t column = bin_of(&patch->columns, corners[0].column);
		     column <= bin_of(&patch->columns, corners[1].column); column++)
			add_item(set,
			         ((index << FIELD_BITS | column) << FIELD_BITS | row) << 2 * FIELD_BITS |
			                 rest,
			         bits);
}

/** False if it has too much to draw. */
static bool fill(struct view *view)
{
	const struct nest *nest = view->nest;
	for (uint64_t plane = 0; plane < view->planes && view->marks.items.count <= MOST_MARKS; plane++)
		for (uint32_t at = nest->planes.items[plane].first_access; at < nest_plane_end(nest, plane);
		     at++) {
			const struct nest_access *access = &nest->accesses.items[at];
			add_cells(view, &view->marks, access->position, access->count,
			          plane / view->planes_in_layer, access->is_write ? GRID_WRITE : GRID_READ);
		}
	vec_each(pole, &nest->poles) {
		uint64_t from = pole->from / view->planes_in_layer,
			 to = pole->to < view->planes ? pole->to / view->planes_in_layer
		                                      : (view->planes - 1) / view->planes_in_layer + 1;
		if (pole->kind != POLE_INPUT && pole->from < view->planes && from < to &&
		    view->poles.items.count <= MOST_POLES)
			add_cells(view, &view->poles, pole->position, pole->count, to << FIELD_BITS | from,
			          1U << pole->kind);
	}
	return view->marks.items.count <= MOST_MARKS && view->poles.items.count <= MOST_POLES;
}

/** Each item as its array, column, row, last layer, first layer and bits. Text is much quicker than a list.
 */
static json_t *items_json(const struct item_set *set)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		ph_out_of_memory();
	vec_each(item, &set->items) {
		for (int field = 4; field >= 0; field--)
			put_number((*item)->key >> field * FIELD_BITS & ((1U << FIELD_BITS) - 1), ' ', out);
		put_number((*item)->bits, ' ', out);
	}
	if (fclose(out))
		ph_out_of_memory();
	return json_taken_text(text);
}

static json_t *extent_json(const struct extent *extent)
{
	return json_pack("{sI sI sI}", "low", (json_int_t)extent->low, "high", (json_int_t)extent->high,
	                 "bin", (json_int_t)extent->bin);
}

/** [lower bound, length] for each dimension. */
static json_t *dimensions_json(const struct nest_array *array)
{
	json_t *list = json_array();
	for (unsigned at = 0; !array->is_scalar && at < array->form.rank; at++)
		json_append(list, json_pack("[II]", (json_int_t)array->form.lower[at],
		                            (json_int_t)array->form.length[at]));
	return list;
}

static json_t *patches_json(const struct view *view)
{
	json_t *list = json_array();
	for (size_t at = 0; at < ph_min(view->nest->arrays.count, MOST_ARRAYS); at++) {
		const struct nest_array *array = &view->nest->arrays.items[at];
		const struct patch *patch = &view->patches[at];
		json_append(list, !patch->is_used ? json_null()
		                                  : json_pack("{so so sb so so}", "name",
		                                              json_text_or_null(array->name), "dimensions",
		                                              dimensions_json(array), "isFortran",
		                                              array->form.is_fortran, "columns",
		                                              extent_json(&patch->columns), "rows",
		                                              extent_json(&patch->rows)));
	}
	return list;
}

static json_t *layer_json(const struct view *view, uint64_t first)
{
	const struct nest *nest = view->nest;
	uint64_t end = ph_min(first + view->planes_in_layer, view->planes);
	struct crossing crossing = nest_crossing(nest, first);
	unsigned begins = NEST_NO_BEGINNING;

	// The grid marks where an inner loop begins afresh.
	for (const struct nest_plane *plane = nest->planes.items + first; plane < nest->planes.items + end;
	     plane++)
		if (plane->loop != NO_LOOP && (plane->begins < nest->loops.items[plane->loop].depth ||
		                               (!plane->begins && nest->loops.count > 1)))
			begins = ph_min(begins, plane->begins);
	return json_pack("{so so sI sI}", "name", json_taken_text(nest_iteration_name(nest, first)), "begins",
	                 begins == NEST_NO_BEGINNING ? json_null() : json_integer(begins), "written",
	                 (json_int_t)crossing.written, "inputs", (json_int_t)crossing.inputs);
}

/** Of the first `planes`, as finely as fits, up to `side` layers and cells on a side. */
static json_t *view_json(const struct nest *nest, uint64_t planes, unsigned side)
{
	for (;; side = side * 3 / 4) {
		struct view view = { nest, planes, .planes_in_layer = (planes - 1) / side + 1 };
		json_t *json = NULL;
		find_patches(&view, side);
		if (fill(&view) || side <= LEAST_SIDE) {
			json_t *layers = json_array();
			for (uint64_t first = 0; first < planes; first += view.planes_in_layer)
				json_append(layers, layer_json(&view, first));
			json = json_pack("{sI sI so so so so}", "planes", (json_int_t)planes, "planesInLayer",
			                 (json_int_t)view.planes_in_layer, "layers", layers, "patches",
			                 patches_json(&view), "marks", items_json(&view.marks), "poles",
			                 items_json(&view.poles));
		}
		item_set_free(&view.marks);
		item_set_free(&view.poles);
		if (json)
			return json;
	}
}

static json_t *nest_json(const struct nest *nest)
{
	json_t *views = json_array();
	uint64_t planes = 1;
	while (planes < ph_min(nest->planes.count, EXACT) && nest_plane_end(nest, planes) <= EXACT_ACCESSES)
		planes++;
	if (planes < nest->planes.count) {
		json_append(views, view_json(nest, nest->planes.count, BINNED));
		planes = ph_min(planes, EXACT / 4);
	}
	json_append(views, view_json(nest, planes, EXACT));
	return json_pack("{so sI sI so}", "recorded", json_taken_text(coverage_words(&nest->coverage)),
	                 "planes", (json_int_t)nest->planes.count, "hiddenArrays",
	                 (json_int_t)(nest->arrays.count - ph_min(nest->arrays.count, MOST_ARRAYS)), "views",
	                 views);
}

/** False if there was no room for it. */
static bool add_nest(const struct exhibit *exhibit, uint32_t index, json_t *nests, size_t *budget,
                     size_t *accesses_left)
{
	size_t enough = index == exhibit->loop ? 0 : ph_max(*accesses_left / 4, 2 * EXACT_ACCESSES);
	struct nest *nest = NULL;
	char key[16];
	snprintf(key, sizeof(key), "%u", index);
	if (!json_object_get(nests, key))
		ph_error_free(nest_open(exhibit->samples, exhibit->findings->loops, index, enough, &nest));
	*accesses_left -= nest && enough ? ph_min(*accesses_left, nest->accesses.count) : 0;
	json_t *json = nest ? json_if_affordable(nest_json(nest), budget) : NULL;
	bool fits = json || !nest;
	if (json)
		json_put(nests, key, json);
	nest_destroy(nest);
	return fits;
}

json_t *nests_part(const struct exhibit *exhibit, size_t *budget)
{
	json_t *nests = json_object();
	if (!exhibit->findings->loops)
		return nests;
	loop_records loops = loops_by_cost(exhibit->findings->loops);
	size_t accesses_left = PAGE_ACCESSES;
	if (exhibit->loop != NO_LOOP)
		add_nest(exhibit, exhibit->loop, nests, budget, &accesses_left);
	for (size_t at = 0; at < loops.count && json_object_size(nests) < MOST_NESTS; at++)
		if (!add_nest(exhibit, loops.items[at].id, nests, budget, &accesses_left))
			break;
	vec_free(&loops);
	return nests;
}
