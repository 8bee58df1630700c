// Prices a schedule by the cache model. An access misses a level each time that a loop comes round whose
// iteration has more data than the level holds; otherwise it misses once for each block that it reaches.
#include <math.h>

#include "events/cache.h"
#include "source/nests/schedule.h"

// For a core that issues a few instructions in a cycle.
static const double ACCESS_CYCLES = 0.3, OPERATION_CYCLES = 0.2, DIVISION_CYCLES = 4, CALL_CYCLES = 20;
static const double ITERATION_CYCLES = 0.3, ENTRY_CYCLES = 6, STRIDED_CYCLES = 0.2;
// Iterations wait for each other's results, but for the few that overlap with the loop's next entry.
static const double LATENCY_CYCLES = 3.5, OVERLAPPED_ITERATIONS = 24;
enum { VECTOR_BYTES = 16, ROW_HEADER_BYTES = 16, LONGEST_LAG = 4 };

/** How one access of a statement moves with its loops: those of the schedule, and then the fixed ones. */
struct walk {
	const struct spot *spot;
	const struct fixed_loop *fixed; // or NULL; the innermost
	unsigned depth;
	const void *loops[MOST_LEVELS]; // by depth
	const struct variable *array;
	bool is_write;
	double size, offset, runs;
	double strides[MOST_LEVELS], trips[MOST_LEVELS]; // by depth
};

struct pricing {
	struct schedule *schedule;
	struct loop_nest *nest;
	spot_list spots;
	VEC(struct walk) accesses;
	struct u64_map footprints[CACHE_LEVELS]; // of an iteration, by its loop
};

/** Puts each variable half way, and counts the iterations there. */
static void find_typical(const struct loop_nest *nest, const struct route *route, double *point,
                         double *trips)
{
	for (unsigned at = 0; at < route->count; at++) {
		const struct level *level = &route->loops[at]->level;
		double low = -INFINITY, high = INFINITY;
		point[level->symbol] = 0;
		vec_each(side, &level->sides) {
			double factor = (double)coefficient_of(side, level->symbol),
			       end = -value_at(nest, side, point) / factor;
			*(factor > 0 ? &low : &high) = factor > 0 ? fmax(low, end) : fmin(high, end);
		}
		point[level->symbol] = (low + high) / 2;
		trips[at] = fmax((high - low + (level->strips ? 0 : 1)) / (double)level->stride, 1);
	}
}

static double element_bytes(const struct touch *touch)
{
	const struct node *node = touch->at.node;
	while (node->kind == NODE_MEMBER && node_is_object(kid(node, 0)))
		node = kid(node, 0);
	return (double)((node->kind == NODE_ELEMENT || node->kind == NODE_POINTEE ? node->type.size
	                                                                          : touch->type.size)
	                        ?: sizeof(double));
}

/** A row is at least as long as the nest uses it, at the sizes that are priced. */
static void find_step_bytes(const struct loop_nest *nest, const struct part *statement,
                            const struct touch *touch, const struct fixed_loop *fixed, double *ret)
{
	double bytes = element_bytes(touch), *ends[] = { point_at_share(nest, statement->loop, 0),
		                                         point_at_share(nest, statement->loop, 1) };
	fixed_loop_move(fixed, 1, ends[1]);
	for (unsigned at = touch->path.count; at--;) {
		const struct step *step = &touch->path.steps[at];
		ret[at] = step->kind == STEP_FIELD ? 0 : bytes;
		double used = 1 + fmax(fabs(value_at(nest, &touch->subscripts[at], ends[0])),
		                       fabs(value_at(nest, &touch->subscripts[at], ends[1])));
		if (step->kind != STEP_FIELD)
			bytes = bytes * fmax((double)step->length, round(used - nest->is_fortran)) +
			        (step->kind >= STEP_OWNED) * ROW_HEADER_BYTES;
	}
	free(ends[0]);
	free(ends[1]);
}

static double address_at(const struct loop_nest *nest, const struct walk *access, const struct touch *touch,
                         const double *step_bytes, const double *variables)
{
	const struct item *item = access->spot->item;
	const struct part *path[MOST_NEST_DEPTH];
	unsigned count = part_path(item->part, path);
	double *point = point_at_share(nest, NULL, 0), address = 0;
	for (unsigned at = 0; at < count; at++) {
		const struct counted *counted = path[at]->counted;
		point[counted->symbol] = value_at(nest, &item->values[at], variables);
		point[counted->counter->symbol] =
			(point[counted->symbol] - value_at(nest, &counted->start, point)) /
			(double)(counted->header.counts_down ? -counted->stride : counted->stride);
	}
	for (const struct fixed_loop *loop = access->fixed; loop; loop = loop->outer)
		point[loop->counter->symbol] = variables[loop->counter->symbol];
	for (unsigned at = 0; at < touch->path.count; at++)
		address += value_at(nest, &touch->subscripts[at], point) * step_bytes[at];
	free(point);
	return address;
}

static void add_access(struct pricing *pricing, struct walk access, const struct touch *touch, double *point)
{
	const struct spot *spot = access.spot;
	double step_bytes[MOST_STEPS];
	find_step_bytes(pricing->nest, spot->item->part, touch, access.fixed, step_bytes);
	access.array = path_variable(&touch->path);
	access.size = (double)ph_min(touch->type.size ?: sizeof(double), CACHE_LINE_BYTES);
	fixed_loop_move(access.fixed, 0.5, point);
	access.offset = address_at(pricing->nest, &access, touch, step_bytes, point);
	for (unsigned at = 0; at < access.depth; at++) {
		const struct level *level = at < spot->route.count ? &spot->route.loops[at]->level : NULL;
		symbol_id symbol = level ? level->strips ?: level->symbol
		                         : ((const struct fixed_loop *)access.loops[at])->counter->symbol;
		double *moving = &point[symbol], own = *moving;
		*moving += level ? (double)level->stride : 1;
		access.strides[at] = round(
			fabs(address_at(pricing->nest, &access, touch, step_bytes, point) - access.offset));
		*moving = own;
	}
	vec_push(&pricing->accesses, access);
}

/** Loops that are too deep count only by their trips. */
static struct walk walk_into(struct walk walk, const struct fixed_loop *loop)
{
	if (!loop)
		return walk;
	walk = walk_into(walk, loop->outer);
	walk.fixed = loop;
	walk.runs *= loop->trips;
	walk.depth += walk.depth < MOST_LEVELS;
	walk.loops[walk.depth - 1] = loop;
	walk.trips[walk.depth - 1] = loop->trips;
	return walk;
}

static void add_accesses(struct pricing *pricing, const struct spot *spot)
{
	const struct part *part = spot->item->part;
	struct walk like = { spot, .depth = spot->route.count, .runs = runs_of(pricing->nest, part->loop) };
	double *point = point_at_share(pricing->nest, NULL, 0), runs = 1;
	find_typical(pricing->nest, &spot->route, point, like.trips);
	for (unsigned at = 0; at < spot->route.count; at++) {
		runs *= like.trips[at];
		like.loops[at] = spot->route.loops[at];
	}
	like.runs = part->is_definition ? runs : like.runs;
	for (size_t at = 0; at <= part->fixed_loops.count; at++) {
		const struct fixed_loop *loop = at ? part->fixed_loops.items[at - 1] : NULL;
		struct walk inner = walk_into(like, loop);
		vec_push(&pricing->accesses, inner); // with no size, for the operations
		vec_each(touch, &part->touches) {
			inner.is_write = (*touch)->is_write;
			if ((*touch)->path.count && fixed_loop_at(part, (*touch)->context) == loop)
				add_access(pricing, inner, *touch, point);
		}
	}
	vec_each(web, &pricing->schedule->promotions)
		for (int is_write = 0; is_write <= 1 && part_mentions(part, (*web)->variable) &&
		                       part_is_within(part, (*web)->home);
		     is_write++) {
			like.is_write = is_write;
			add_access(pricing, like, (*web)->destination, point);
		}
	free(point);
}

struct footprint {
	double blocks;
	double gap; // the least distance between its pieces, or 0 if it is one
};

/** In the loops from depth `first` inwards. */
static struct footprint footprint_of(const struct walk *access, unsigned first, double block_bytes)
{
	double extent = access->size, pieces = 1, gap = 0, span = 0;
	for (uint32_t done = 0;;) {
		unsigned least = MOST_LEVELS;
		for (unsigned at = first; at < access->depth; at++)
			if (!(done >> at & 1) && access->strides[at] &&
			    (least == MOST_LEVELS || access->strides[at] < access->strides[least]))
				least = at;
		if (least == MOST_LEVELS)
			return (struct footprint){ pieces * ((extent - access->size) / block_bytes + 1),
				                   gap };
		double stride = access->strides[least], added = stride * (access->trips[least] - 1);
		done |= 1U << least;
		if (!gap && stride <= fmax(extent, block_bytes))
			extent += added;
		else
			pieces *= stride < span ? (span + added) / span : access->trips[least],
				gap = gap ?: stride;
		span += added;
	}
}

/** Whether an earlier access has brought its data in, in the iteration of its loop at `depth` - 1. */
static bool follows_twin(const struct pricing *pricing, const struct walk *access, unsigned depth)
{
	double blocks = footprint_of(access, depth, CACHE_LINE_BYTES).blocks;
	for (const struct walk *other = pricing->accesses.items; other < access; other++) {
		bool is_twin = other->size && other->array == access->array && other->depth >= depth;
		for (unsigned at = 0; is_twin && at < depth; at++)
			is_twin = other->loops[at] == access->loops[at] &&
			          other->strides[at] == access->strides[at];
		if (is_twin && 2 * footprint_of(other, depth, CACHE_LINE_BYTES).blocks >= blocks)
			return true;
	}
	return false;
}

/** Of the data of one iteration of the access's loop at `depth` - 1; with 0, of the whole nest. */
static double missed_share(struct pricing *pricing, enum cache_name name, const struct walk *access,
                           unsigned depth)
{
	const void *loop = depth ? access->loops[depth - 1] : NULL;
	double *bytes = u64_map_get(&pricing->footprints[name], (uintptr_t)loop);
	if (bytes)
		return cache_missed_share(name, *bytes);
	u64_map_put(&pricing->footprints[name], (uintptr_t)loop, bytes = ph_new(double));
	vec_each(other, &pricing->accesses) {
		if (!other->size || other->depth < depth || (depth && other->loops[depth - 1] != loop) ||
		    follows_twin(pricing, other, depth))
			continue;
		double block_bytes = cache_level(name).block_bytes;
		struct footprint footprint = footprint_of(other, depth, block_bytes);
		double width = footprint.blocks /
		               footprint_of(other, depth, fmax(footprint.gap - 1, block_bytes)).blocks;
		*bytes += footprint.blocks *
		          fmax(cache_room(name, (uint64_t)fmin(footprint.gap, INT32_MAX)) / fmax(width, 1),
		               block_bytes);
	}
	return cache_missed_share(name, *bytes);
}

/** A walk along a row is prefetched, once it is under way. */
static double miss_cycles(const struct walk *access, struct cache_level level)
{
	unsigned depth = access->depth;
	while (depth && !access->strides[depth - 1])
		depth--;
	if (!depth || access->strides[depth - 1] > CACHE_LINE_BYTES)
		return level.miss_cycles;
	double blocks = fmax(access->strides[depth - 1] * access->trips[depth - 1] / level.block_bytes, 1);
	return level.stream_cycles + (level.miss_cycles - level.stream_cycles) / blocks;
}

/** For each run. */
static double memory_cycles(struct pricing *pricing, const struct walk *access)
{
	double cycles = 0;
	for (enum cache_name name = 0; name < CACHE_LEVELS; name++) {
		struct cache_level level = cache_level(name);
		double misses = 1;
		for (unsigned depth = access->depth; depth && misses; depth--) {
			double share = missed_share(pricing, name, access, depth),
			       trips = access->trips[depth - 1];
			double growth = footprint_of(access, depth - 1, level.block_bytes).blocks /
			                footprint_of(access, depth, level.block_bytes).blocks;
			misses *= (follows_twin(pricing, access, depth) ? share : 1) *
			          (growth + (trips - growth) * share) / trips;
		}
		cycles += misses * missed_share(pricing, name, access, 0) * miss_cycles(access, level);
	}
	return cycles;
}

/** A compiler makes an instruction or two of these. */
static double call_cycles(const struct node *call)
{
	if (is_listed(call->name, " sqrt sqrtf dsqrt mod modulo "))
		return DIVISION_CYCLES;
	return call->op == CALL_CONTAINER ||
	                       is_listed(call->name, " min max fmin fmax fminf fmaxf abs fabs fabsf dabs "
	                                             "sign merge real dble "
	                                             "float int iand ior ieor ishft size lbound ubound move ")
	               ? OPERATION_CYCLES
	               : CALL_CYCLES;
}

/** But for its loops, which are priced as fixed ones. */
static double operation_cycles(const struct node *node, unsigned depth)
{
	if (node->kind == NODE_LOOP)
		return 0;
	bool is_operation =
		(node->kind == NODE_BINARY || (node->kind == NODE_ASSIGN && node->op != OP_ASSIGN));
	double cycles = 0;
	if (is_operation)
		cycles = node->op == OP_DIVIDE || node->op == OP_REMAINDER ? DIVISION_CYCLES
		                                                           : OPERATION_CYCLES;
	else if (node->kind == NODE_CALL)
		cycles = node->op == CALL_VISIBLE && depth < 3
		                 ? operation_cycles(function_body(node->callee), depth + 1)
		                 : call_cycles(node);
	for (size_t at = 0; !node_is_object(node) && at < node->kids.count; at++)
		cycles += operation_cycles(kid(node, at), depth);
	return cycles;
}

/** Of a statement or a fixed loop, for each run. */
static double own_cycles(const struct walk *own)
{
	const struct part *part = own->spot->item->part;
	double cycles = 0;
	vec_each(node, own->fixed ? &own->fixed->context->at.node->kids : &part->nodes)
		cycles += operation_cycles(*node, 0);
	return fmax(cycles, part->traced_cycles);
}

static double inner_stride(const struct walk *access)
{
	return access->depth ? access->strides[access->depth - 1] : 0;
}

static const struct item *loop_of(const struct walk *access)
{
	return access->spot->route.count ? access->spot->route.loops[access->spot->route.count - 1] : NULL;
}

/** Before the conflicts are known, any scalar may be, if the innermost loop gives it new values. */
static bool may_be_promoted(const struct loop_nest *nest, const struct walk *own,
                            const struct variable *scalar)
{
	bool may = false;
	vec_each(web, &nest->webs)
		may |= (*web)->variable == scalar && part_is_within(own->spot->item->part, (*web)->home) &&
		       part_is_within((*web)->home, loop_of(own)->level.loop);
	return may && !nest->has_conflicts;
}

/** As `sum += term` and `*sum = *sum + term` do, for an object that the loop's counter does not choose. */
static bool folds_floats(const struct node *node, const void *loop)
{
	if (node->kind != NODE_ASSIGN || node->type.class != TYPE_FLOATING)
		return false;
	const struct variable *counter = header_of(loop).counter;
	const struct node *value = kid(node, 1);
	return !(counter && node_mentions(kid(node, 0), counter)) &&
	       (node->op != OP_ASSIGN ||
	        (value->kind == NODE_BINARY && nodes_are_equal(kid(node, 0), kid(value, 0))));
}

/** Whether the innermost loop passes a floating-point value on through this statement. */
static bool is_in_chain(const struct pricing *pricing, const struct walk *own)
{
	const struct part *part = own->spot->item->part;
	struct node *node = own->fixed ? own->fixed->context->at.node : part_node(part);
	if (own->fixed)
		return node_find(node, folds_floats, node);
	if (!loop_of(own) || node->kind != NODE_ASSIGN || node->type.class != TYPE_FLOATING)
		return false;
	const struct variable *scalar = kid(node, 0)->variable;
	bool is_promoted = false, is = false;
	vec_each(web, &pricing->schedule->promotions)
		is_promoted |= (*web)->variable == scalar;
	if (scalar && !is_promoted)
		return (node->op != OP_ASSIGN || node_mentions(kid(node, 1), scalar)) &&
		       !may_be_promoted(pricing->nest, own, scalar);
	vec_each(write, &pricing->accesses)
		for (const struct walk *read = own;
		     write->spot == own->spot && write->is_write &&
		     read < &vec_last(&pricing->accesses) + 1 && read->spot == own->spot;
		     read++) {
			double lag = fabs(write->offset - read->offset), stride = inner_stride(write);
			is |= read->size && !read->is_write && read->array == write->array &&
			      inner_stride(read) == stride &&
			      (stride ? lag > 0 && lag <= LONGEST_LAG * stride &&
			                        fmod(round(lag), stride) == 0
			              : lag < 1);
		}
	return is;
}

/** Of what lies directly in one loop: `fixed`, or if that is NULL, `loop`. */
static double body_cycles(struct pricing *pricing, const struct item *loop, const struct fixed_loop *fixed)
{
	double work = 0, memory = 0, chain = 0, runs = 0, trips = 1, widest = 1;
	bool can_vectorise = pricing->nest->is_vectorised;
	vec_each(access, &pricing->accesses) {
		if (loop_of(access) != loop || access->fixed != fixed)
			continue;
		double stride = inner_stride(access);
		runs = fmax(runs, access->runs);
		trips = access->depth ? access->trips[access->depth - 1] : 1;
		if (access->size) {
			work += access->runs * ((stride || access->is_write) * ACCESS_CYCLES +
			                        (stride > access->size) * STRIDED_CYCLES);
			memory += access->runs * memory_cycles(pricing, access);
			can_vectorise &= stride <= access->size;
			widest = fmax(widest, access->size);
			continue;
		}
		work += access->runs * own_cycles(access);
		can_vectorise &= fixed || (!access->spot->item->part->fixed_loops.count &&
		                           !access->spot->item->part->traced_cycles);
		chain = fmax(chain, is_in_chain(pricing, access) * LATENCY_CYCLES);
	}
	work += runs * ITERATION_CYCLES / (loop && !fixed && loop->level.copies ? loop->level.copies : 1);
	work /= can_vectorise && !chain ? fmax(VECTOR_BYTES / widest, 1) : 1;
	return fmax(work + memory, runs * chain * fmax(1 - OVERLAPPED_ITERATIONS / trips, 0)) +
	       runs / trips * ENTRY_CYCLES;
}

static double statement_cycles(struct pricing *pricing, const struct item *loop)
{
	double cycles = body_cycles(pricing, loop, NULL);
	vec_each(access, &pricing->accesses)
		if (access->fixed && !access->size && loop_of(access) == loop)
			cycles += body_cycles(pricing, loop, access->fixed);
	return cycles;
}

static void price_items(struct pricing *pricing, const item_list *items)
{
	vec_each(item, items)
		if ((*item)->kind == ITEM_LOOP) {
			(*item)->cycles = statement_cycles(pricing, *item);
			price_items(pricing, &(*item)->body);
		}
}

double entries_of(const struct schedule *schedule, const struct item *loop)
{
	struct route route = route_to(schedule, loop);
	double *point = point_at_share(schedule->nest, NULL, 0), trips[MOST_LEVELS], entries = 1;
	find_typical(schedule->nest, &route, point, trips);
	for (unsigned at = 0; at + 1 < route.count; at++)
		entries *= trips[at];
	free(point);
	return entries;
}

double item_cycles(const struct item *item)
{
	double cycles = item->cycles;
	vec_each(inner, &item->body)
		cycles += item_cycles(*inner);
	return cycles;
}

double schedule_price(struct schedule *schedule)
{
	struct pricing pricing = { schedule, schedule->nest, .spots = schedule_spots(schedule) };
	vec_each(spot, &pricing.spots)
		add_accesses(&pricing, spot);
	price_items(&pricing, &schedule->items);
	double cycles = item_cycles(
		&(struct item){ .body = schedule->items, .cycles = statement_cycles(&pricing, NULL) });
	for (enum cache_name name = 0; name < CACHE_LEVELS; name++)
		u64_map_free(&pricing.footprints[name], free);
	vec_free(&pricing.accesses);
	vec_free(&pricing.spots);
	return isfinite(cycles) ? fmax(cycles, 1) : 1;
}
