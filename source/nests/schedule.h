// source/nests/schedule.h: an order of a nest's statements, as the tree of loops that would run them.
// A *side* is an affine value that is not negative where its loop or statement runs. A list of sides is
// never changed, so copies of a tree share them.
#pragma once

#include "source/nest_steps.h"
#include "source/nests/nest.h"

enum { MOST_LEVELS = 2 * MOST_NEST_DEPTH };

/** A loop's header. It can move to another place in the tree. */
struct level {
	const struct part *loop; // that it comes from
	const char *name;        // as steps name it
	const char *variable;    // or NULL; a new one, in place of the counter
	symbol_id symbol;
	symbol_id strips; // of a loop over tiles: the variable that runs within one
	uint32_t axes;    // a bit for each counted loop whose iterations it tells apart
	unsigned copies;  // of the body, if it is unrolled
	bool is_down, has_remarks, is_fused, is_skewed;
	int64_t stride;
	struct polynomial origin; // its values are a multiple of the stride away from this
	polynomial_list sides;
};

enum item_kind {
	ITEM_LOOP,
	ITEM_STATEMENT,
	ITEM_BINDING, // gives a counter its value, where no header does
};

typedef VEC(struct item *) item_list;

struct item {
	enum item_kind kind;
	const struct part *part; // the statement, the counter's loop, or the loop whose braces it has
	struct level level;
	item_list body;
	struct polynomial
		values[MOST_NEST_DEPTH]; // of the counters around the statement; a binding's is first
	polynomial_list guard;
	unsigned block;               // or 0; neighbours with the same one are a scope of their own
	bool has_before, has_tail;    // the part's remarks
	const struct part *inherited; // or NULL; a loop that is gone, whose remarks stand before it
	bool is_threaded;
	double cycles; // of its own statements, once it is priced
};

struct schedule {
	struct loop_nest *nest;
	item_list items;
	string_list names;     // of all the loops that there have been
	string_list variables; // that its steps have made
	const char *steps;     // so far
	const char *focus;     // the loop that was asked about
	unsigned blocks;
	part_list moved;                    // definitions that are worked out again
	VEC(const struct web *) promotions; // those that are kept in their destinations
	bool is_changed;                    // by some step
	bool lacks_follower;
};

/** The loops around an item, from the outermost. */
struct route {
	struct item *loops[MOST_LEVELS];
	unsigned count;
};

/** A statement in its place. */
struct spot {
	struct item *item;
	struct route route;
};

typedef VEC(struct spot) spot_list;

static inline bool item_is_definition(const struct item *item)
{
	return item->kind == ITEM_BINDING || (item->kind == ITEM_STATEMENT && item->part->is_definition);
}

static inline bool side_has(const struct polynomial *side, symbol_id symbol)
{
	return coefficient_of(side, symbol) != 0;
}

static inline item_list *body_at(struct schedule *schedule, const struct route *route, unsigned depth)
{
	return depth ? &route->loops[depth - 1]->body : &schedule->items;
}

// schedule.c
struct schedule schedule_of(struct loop_nest *nest, const struct nest_question *question);
struct schedule schedule_copy(const struct schedule *schedule);
struct item *item_copy(const struct item *item);
struct level level_of(const struct part *loop);
bool level_is_unsigned(const struct level *level);
/** Whether the loop's own header would do. */
bool level_is_original(const struct level *level);
/** Made unique as the recorded loops' names are. */
const char *schedule_name(struct schedule *schedule, const char *name, const struct part *loop);
/** In all the sides and values of the item and below it. */
void item_substitute(struct item *item, symbol_id symbol, struct polynomial by);
/** In their order. The caller frees the list. */
spot_list schedule_spots(const struct schedule *schedule);
/** Ends with the loop itself. */
struct route route_to(const struct schedule *schedule, const struct item *loop);
/** The first item, parents before their bodies, for which `matches` holds; or NULL. */
struct item *item_find(const item_list *items, bool (*matches)(const struct item *item, const void *context),
                       const void *context);
size_t item_index(const item_list *items, const struct item *item);
/** Whether a statement in it uses what the definition sets. */
bool item_uses(const struct loop_nest *nest, const struct item *item, const struct item *definition);
bool item_has_word(const struct loop_nest *nest, const struct item *item, const char *word);
/** The names that it declares or binds for the items after it. */
string_list item_declarations(const struct loop_nest *nest, const struct item *item);

// sides.c
bool sides_have(polynomial_list sides, const struct polynomial *wanted);
polynomial_list sides_joined(polynomial_list a, polynomial_list b);
polynomial_list sides_with(polynomial_list sides, struct polynomial side);
bool sides_are_equal(polynomial_list a, polynomial_list b);
/** Those of its first `count` loops. */
polynomial_list route_sides(const struct route *route, unsigned count);
isl_set *set_of_sides(struct loop_nest *nest, polynomial_list sides);
bool sides_imply(struct loop_nest *nest, polynomial_list sides, struct polynomial side);
/** Without those that follow from the others and the context. */
polynomial_list sides_pruned(struct loop_nest *nest, polynomial_list sides, polynomial_list context);
/** What they say of the other symbols. */
polynomial_list sides_projected(struct loop_nest *nest, polynomial_list sides, const symbol_id *symbols,
                                size_t count);
/** Deals the sides of perfectly nested loops out again for their new order. False if one has no end. */
bool levels_bound(struct loop_nest *nest, struct level *levels, unsigned count, polynomial_list context);

// Each of the following returns why it does not apply, or NULL. A route ends with the loop concerned.
// steps.c
/** Fills in the loops that the step left out. A search is not for this. */
const char *schedule_apply(struct schedule *schedule, struct nest_step step);
/** NULL gives the outermost. */
const char *schedule_find_loop(const struct schedule *schedule, const char *name, struct route *ret);

const char *explain_shallow_nest(const struct item *loop);

// reorder.c
/** The route's last `count` loops get the headers of `wanted`. */
const char *schedule_permute(struct schedule *schedule, struct route route, struct item *const *wanted,
                             unsigned count);
const char *schedule_tile(struct schedule *schedule, struct route route, const uint32_t *sizes,
                          unsigned count);
const char *schedule_skew(struct schedule *schedule, struct item *outer, struct item *inner, uint32_t factor);
struct item *binding_new(const struct part *loop, struct polynomial value);

// regroup.c
/** `lines` may be empty, and then each statement that writes ends a loop. */
const char *schedule_distribute(struct schedule *schedule, struct route route, const uint32_t *lines,
                                unsigned count);
/** Leaves nothing in `outer` but `inner`. */
const char *schedule_make_perfect(struct schedule *schedule, struct item *outer, struct item *inner);
const char *schedule_fuse(struct schedule *schedule, struct route route, struct item *second);
const char *schedule_unroll(struct schedule *schedule, struct item *loop, uint32_t copies);

// legality.c
/** Promotes the scalars that need it, or sets the variant's refusal. */
void schedule_promote(struct schedule *schedule, struct nest_variant *variant);
/** After that: sets the variant's ruling and doubts. */
void schedule_judge(const struct schedule *schedule, const struct nest_question *question,
                    struct nest_variant *variant);
/** Whether no two iterations of one entry conflict. Adds the doubts of that to the variant. */
bool loop_carries_nothing(const struct schedule *schedule, const struct item *loop,
                          struct nest_variant *variant);

bool web_is_promoted(const struct schedule *schedule, const struct web *web);

// cost.c
/** In cycles, for one entry. */
double schedule_price(struct schedule *schedule);
/** In one entry of the nest. */
double entries_of(const struct schedule *schedule, const struct item *loop);
/** Of a loop that has been priced, with all that is in it. */
double item_cycles(const struct item *item);

// search.c
typedef VEC(struct trial {
	struct schedule schedule;
	struct nest_variant variant;
	bool is_judged;
}) trial_list;

/** Judges and prices a copy. */
struct trial trial_of(const struct schedule *schedule, const struct nest_question *question);
/** The orders of the costliest loops in that one, and the best that more steps make of them; fastest first.
 */
trial_list search_trials(const struct schedule *schedule, const struct item *loop,
                         const struct nest_question *question);

// expressions.c
/** The greater or the lesser, as an atom. NULL unless both are fixed and signed. */
const char *extreme_text(struct loop_nest *nest, struct polynomial a, struct polynomial b, bool is_greater);

// statement_text.c
/** Drops the copies and loops that the promoted scalars leave with nothing to do. It can then be judged no
 * more. */
void schedule_drop_empty(struct schedule *schedule);

// threads.c
/** Of a schedule that has been judged and priced. `only` lists the loops, or is NULL for those that pay.
 * Returns the cycles that threads share. */
double schedule_thread(struct schedule *schedule, const char *only, struct nest_variant *variant);

// write.c
/** Of a schedule that has been judged. Returns why the text does not allow it, or NULL. */
const char *schedule_write(const struct schedule *schedule, struct nest_edit *ret);
