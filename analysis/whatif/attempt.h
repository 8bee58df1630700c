// analysis/whatif/attempt.h: an order that steps are being applied to, and what speaks against it.
// Private. As NaraView's authors proposed, transformations reorder, merge and split planes.
#pragma once

#include "analysis/whatif/recording.h"
#include "analysis/whatif/whatif.h"
#include "source/nest_steps.h"

typedef VEC(uint32_t) line_list;

/** What one loop of an order carries on the storage of one name. */
struct carrying {
	uint32_t loop;
	const char *name; // or NULL
	bool is_plain;    // a dependence that no clause removes
	bool is_folded;
	bool is_mixed; // in one entry it is both folded into and used in another way
};

typedef VEC(struct carrying) carryings;

struct attempt {
	struct recording *recording;
	const carryings *original; // those of the program's own order
	struct order order;
	unsigned steps;         // so far
	struct ruling evidence; // the worst that the findings have had to say of a step
	VEC(char *) conditions;
	bool rests_on_record; // the findings alone do not confirm some step
	bool guesses_lines;   // a distribution had accesses of callees to place
	bool lacks_follower;  // a fusion failed that the next loop might have served
};

/** Loops that each lie directly in the one before. */
struct band {
	uint32_t loops[SAMPLES_MAX_DEPTH];
	unsigned count;
};

static inline struct order_loop *attempt_loop(const struct attempt *attempt, uint32_t loop)
{
	return &attempt->order.loops.items[loop];
}

// attempt.c
struct attempt attempt_copy(const struct attempt *attempt);
void attempt_free(struct attempt *attempt);
/** Keeps the first of the worst. `carried` may be NULL. */
__attribute__((format(printf, 4, 5))) void attempt_object(struct attempt *attempt, enum legality legality,
                                                          const struct carried_record *carried,
                                                          const char *format, ...);
/** Adds a condition, unless it is there. */
__attribute__((format(printf, 2, 3))) void attempt_require(struct attempt *attempt, const char *format, ...);
/** A loop in the nest whose recorded iterations may not be the source's, or NULL. */
const struct loop_facts *find_blurred(const struct recording *recording);
/** Of the order as it is now. The caller frees the reason. */
struct ruling attempt_rule(struct attempt *attempt);

// apply.c
/** Fills in the loops that the step left out. A search is not for this. */
struct ph_error *attempt_apply(struct attempt *attempt, struct nest_step *step);
/** NULL gives the outermost. */
struct ph_error *attempt_find_loop(const struct attempt *attempt, const char *name, uint32_t *ret);
/** The loop and its main inner loops in the same function, at most `most` in all. */
struct band attempt_main_band(const struct attempt *attempt, uint32_t loop, unsigned most);

/** A source loop in it that the compiler left no machine loop for, or NULL. */
const struct loop_finding *vanished_inside(const struct attempt *attempt, uint32_t loop);
struct ph_error *explain_shallow_nest(const struct attempt *attempt, uint32_t loop);

// reorder.c
void reverse_loop(struct attempt *attempt, uint32_t loop);
/** `wanted` has the same loops in their new order. */
struct ph_error *permute_band(struct attempt *attempt, const struct band *band, const struct band *wanted);
/** `inner` then counts from its own value plus `factor` times that of `outer`. */
struct ph_error *skew_loop(struct attempt *attempt, uint32_t outer, uint32_t inner, uint32_t factor);
struct ph_error *tile_band(struct attempt *attempt, const struct band *band, const uint32_t *sizes);

// regroup.c
void unroll_loop(struct attempt *attempt, uint32_t index, uint32_t factor);
struct ph_error *reroll_loop(struct attempt *attempt, uint32_t index, uint32_t factor);
/** The loop that runs next after it in the same iteration, or NO_LOOP. */
uint32_t loop_following(const struct attempt *attempt, uint32_t loop);
void fuse_loops(struct attempt *attempt, uint32_t first, uint32_t second);

// distribute.c
/** Where each statement but the first may begin. */
line_list statement_cuts(const struct attempt *attempt, uint32_t index);
/** A new loop begins at each of these lines, which rise. */
struct ph_error *distribute_loop(struct attempt *attempt, uint32_t index, const line_list *cuts);
/** Gives what `outer` does before and after `inner` loops of its own. */
struct ph_error *make_perfect(struct attempt *attempt, uint32_t outer, uint32_t inner);

// evidence.c: each weighs what the findings say against one change, before it is made.
void weigh_reversal(struct attempt *attempt, uint32_t index);
/** `inner` is to move outside `outer`. */
void weigh_overtaking(struct attempt *attempt, uint32_t outer, uint32_t inner);
void weigh_split(struct attempt *attempt, uint32_t index, const line_list *cuts);

/** The samples cannot show it. */
bool is_off_the_record(const struct carried_record *carried);
/** False if a distribution gave the dependence's end to another part. */
bool loop_keeps(const struct order_loop *loop, const struct carried_record *carried);
/** Whether the original order shows a dependence of the whole run. */
bool attempt_has_seen(const struct attempt *attempt, const struct loop_finding *loop,
                      const struct carried_record *carried);

/** Early exits, and whatever else keeps the loop from being followed. */
void weigh_course(struct attempt *attempt, const struct loop_finding *loop);
/** `flags` are the kinds of forwarding that could hide a dependence from this change. */
void weigh_forwarding(struct attempt *attempt, const struct loop_finding *loop, uint32_t flags);
/** Only the recorded iterations can show that the change is legal. */
void rest_on_record(struct attempt *attempt);
void object_to(struct attempt *attempt, enum legality legality, const struct loop_finding *loop,
               const struct carried_record *carried);
// These two may give NULL.
const struct loop_variable *variable_named(const struct loop_finding *loop, const char *name);
const struct carried_record *find_twin(const struct loop_finding *loop, const struct carried_record *like);

static inline uint32_t line_of(const struct loop_finding *loop)
{
	return loop->about.place.line;
}

// fusion_evidence.c
void weigh_fusion(struct attempt *attempt, uint32_t first, uint32_t second);

// equivalence.c
/** Illegal if the recorded accesses show it; else legal. */
struct ruling compare_with_original(struct attempt *attempt);

// carried.c
carryings find_carryings(const struct recording *recording, const struct order *order);
struct whatif_loop judge_loop(const struct attempt *attempt, const carryings *carried, uint32_t index);

// cuts.c
struct cuts measure_cuts(const struct recording *recording, const struct order *order,
                         const struct nest *nest, unsigned processors);

// search.c
/** Ranks the orders of the step's band into `whatif`, and makes the step the best of them. */
struct ph_error *search_orders(const struct attempt *shown, const struct attempt *checked,
                               struct nest_step *step, struct whatif *whatif);
