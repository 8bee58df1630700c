// A small input must give the patch for the real one. Where a loop's work grows with lengths that its source
// names, its edit tests those, and so uses threads just when they pay.
#include <math.h>

#include "analysis/plans/planner.h"

// In cycles.
static const double LEAST_ENTRY = 20000;              // that is worth waking other threads for
static const double LEAST_ENTRY_AMONG_THREADS = 8000; // which are awake, and have its data in their caches
static const double LEAST_SLICE_ENTRY = 80000;        // what it reads has just been written by one thread
static const double SURE_ENTRY = 20 * LEAST_ENTRY, FAILED_TEST = 700, FORK = 3000, COSTLY_ITERATION = 500;
static const double MOST_SLICE_GROWTH = 16;
static const double MOST_TESTING_SHARE = 0.05, MOST_TESTING = 3e6;

static const double LEAST_SHARE = 0.005, LEAST_SHARE_AMONG_THREADS = 0.001;
// For each byte that passes to or from serial loops, until a core's own cache no longer holds them anyway.
static const double MOVING_CYCLES = 1.5, OWN_CACHE_BYTES = 1 << 20;

enum { MOST_FACTORS_TESTED = 3, FEW_ITERATIONS = 8 };

struct size {
	const char *factors[MOST_FACTORS_TESTED];
	unsigned count;
	double value;    // in the run's average entry
	bool is_partial; // an inner loop has a length that no code before the loop can name
};

static double entry_cycles(const struct loop_finding *loop)
{
	return (double)loop->about.cost / (double)ph_max(loop->about.entries, 1);
}

bool loop_is_tiny(const struct loop_finding *loop)
{
	return loop->about.parent != NO_LOOP && loop->about.longest <= FEW_ITERATIONS &&
	       entry_cycles(loop) < LEAST_ENTRY && !may_get_longer(loop);
}

static bool names_its_length(const struct loop_finding *loop)
{
	return loop->source && loop->source->lengths.count &&
	       loop->source->lengths.items->line == loop->about.place.line;
}

// A few iterations may be a constant of the problem, but not if they are costly and their number varies, as
// that of the tiles on a diagonal does.
bool may_get_longer(const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	bool varies = (double)about->longest >= iterations_of_entry(loop) + 1 &&
	              entry_cycles(loop) >= COSTLY_ITERATION * iterations_of_entry(loop);
	return (about->longest > FEW_ITERATIONS || varies) && names_its_length(loop);
}

bool is_worth_waking(const struct loop_finding *loop)
{
	return entry_cycles(loop) >= LEAST_ENTRY;
}

bool is_far_too_small(const struct loop_finding *loop)
{
	return entry_cycles(loop) < FORK;
}

static const struct loop_finding *costliest_child(const struct planner *planner,
                                                  const struct loop_finding *loop)
{
	const struct loop_finding *found = NULL;
	vec_each(child, &notes_of(planner, loop)->children)
		found = !found || (*child)->about.cost > found->about.cost ? *child : found;
	return found;
}

// An unsure count moves the threshold by a few times at most, and a missing length by any factor.
static struct size size_of(const struct planner *planner, const struct loop_finding *loop)
{
	struct size size = { .value = 1 };
	for (const struct loop_finding *inner = loop; inner && size.count < MOST_FACTORS_TESTED;
	     inner = costliest_child(planner, inner)) {
		unsigned known = size.count;
		vec_each(length, &loop->source->lengths)
			if (length->line == inner->about.place.line) {
				size.factors[size.count++] = length->text;
				size.value *= iterations_of_entry(inner);
				break;
			}
		size.is_partial |= size.count == known && names_its_length(inner);
	}
	return size;
}

/** To two digits, as a person would write it. */
static double rounded(double number)
{
	double unit = pow(10, fmax(0, floor(log10(fmax(number, 1))) - 1));
	return floor(number / unit) * unit;
}

static char *product_text(const struct size *size, bool is_fortran)
{
	char *text = NULL;
	for (unsigned at = 0; at < size->count; at++) {
		bool is_sum = strchr(size->factors[at], ' ') || (!at && is_fortran);
		char *more =
			ph_format("%s%s%s%s%s",
		                  text
		                          ?: is_fortran ? "dble"
		                                        : "(double)",
		                  at ? " * " : "", is_sum ? "(" : "", size->factors[at], is_sum ? ")" : "");
		free(text);
		text = more;
	}
	return text;
}

static char *test_text(const struct size *size, double least, bool is_fortran)
{
	bool is_power = true;
	for (unsigned at = 1; at < size->count; at++)
		is_power &= size->factors[at] == size->factors[0];
	char *product = is_power ? ph_strdup(size->factors[0]) : product_text(size, is_fortran);
	char *test =
		ph_format("%s > %.0f", product, rounded(is_power ? pow(least, 1.0 / size->count) : least));
	free(product);
	return test;
}

// A serial loop between parallel ones pulls all their data to one core, and so costs several times its share.
static bool is_notable(const struct planner *planner, const struct loop_finding *loop)
{
	return loop->time_share >=
	       (is_among_threads(planner, loop) ? LEAST_SHARE_AMONG_THREADS : LEAST_SHARE);
}

static double testing_cycles(const struct loop_finding *loop)
{
	return FAILED_TEST * (double)loop->about.entries;
}

// On a larger input, a loop that works on slices has more entries too.
static bool is_cheap_to_test(const struct planner *planner, const struct loop_finding *loop)
{
	return testing_cycles(loop) <= MOST_TESTING_SHARE * (double)loop->about.cost ||
	       (testing_cycles(loop) <= MOST_TESTING && !works_on_slices(planner, loop));
}

/** What an entry reads of objects that other code fills anew for each. */
static double handed_bytes(const struct planner *planner, const struct loop_finding *loop)
{
	double bytes = 0, entries = (double)ph_max(loop->about.entries, 1);
	vec_each(use, &notes_of(planner, loop)->uses)
		if (!use->writes && (double)use->object->writes >= entries * (double)use->object->length / 2)
			bytes += fmin((double)use->reads / entries, (double)use->object->length) *
			         (double)use->object->about.element_size;
	return bytes;
}

static double least_cycles_alone(const struct planner *planner, const struct loop_finding *loop)
{
	double bytes_in_cycle = (written_bytes(planner, loop) + handed_bytes(planner, loop)) /
	                        fmax(entry_cycles(loop), 1),
	       kept = 1 - 2 * MOVING_CYCLES * bytes_in_cycle; // of what a second thread saves
	if (!planner->knows_threads || loop->about.entries < LEAST_STEPS)
		return LEAST_ENTRY;
	double least = works_on_slices(planner, loop) ? LEAST_SLICE_ENTRY : LEAST_ENTRY;
	if (!bytes_in_cycle || !walks_an_array(loop))
		return least;
	return fmin(kept > 0 ? least / kept : INFINITY, fmax(least, OWN_CACHE_BYTES / bytes_in_cycle));
}

static double least_cycles(const struct planner *planner, const struct loop_finding *loop)
{
	double least = is_among_threads(planner, loop) ? LEAST_ENTRY_AMONG_THREADS
	                                               : least_cycles_alone(planner, loop);
	// One block has no use for a second thread.
	return edit_has_blocks(farm_edit(loop)) ? fmax(least, entry_cycles(loop) / iterations_of_entry(loop) *
	                                                              (double)loop->farm.chunk)
	                                        : least;
}

/** Or NULL. */
static char *size_test_of(const struct planner *planner, const struct loop_finding *loop)
{
	double cycles = entry_cycles(loop);
	if (!shape_of(loop) || !loop->farm.skeleton || loop->farm.is_threaded || cycles >= SURE_ENTRY)
		return NULL;
	struct size size = size_of(planner, loop);
	double least = size.value / fmax(cycles, 1) * least_cycles(planner, loop);
	// A few boxes may get larger rather than more, so the test asks only for as many as the run had.
	if (size.is_partial && size.value <= 2 * FEW_ITERATIONS && cycles >= FORK &&
	    (double)loop->about.longest == iterations_of_entry(loop))
		least = fmin(least, size.value / 2);
	// A slice grows far more slowly than the input, and a loop whose test fails is slower than it was.
	if (least > MOST_SLICE_GROWTH * size.value && works_on_slices(planner, loop))
		return NULL;
	return size.count && least < INT32_MAX ? test_text(&size, least, loop->about.is_fortran) : NULL;
}

void find_size_tests(const struct planner *planner)
{
	vec_each(loop, &planner->loops->loops) {
		free(loop->farm.size_test);
		loop->farm.size_test = is_cheap_to_test(planner, loop) ? size_test_of(planner, loop) : NULL;
		loop->farm.is_brief = loop->farm.size_test && loop->about.entries >= LEAST_STEPS &&
		                      entry_cycles(loop) > least_cycles(planner, loop);
	}
}

static bool runs_in_patched_loop(const struct planner *planner, const struct loop_finding *loop)
{
	while (loop && !loop->farm.is_patched)
		loop = loop_parent(planner->loops, loop);
	return loop;
}

static int by_entry_cycles(const void *left, const void *right)
{
	const struct loop_finding *a = *(struct loop_finding *const *)left,
				  *b = *(struct loop_finding *const *)right;
	return (entry_cycles(a) < entry_cycles(b)) - (entry_cycles(a) > entry_cycles(b)) ?: (a > b) - (a < b);
}

// Tests that fail may cost what the other edits gain, so the patch does not lose on the traced input either.
static void spend_on_tests(const struct planner *planner, double gain)
{
	VEC(struct loop_finding *) untested = { 0 };
	vec_each(loop, &planner->loops->loops)
		if (!is_cheap_to_test(planner, loop) && is_among_threads(planner, loop) &&
		    farm_edit(loop)->is_possible && !loop_is_tiny(loop) && is_notable(planner, loop) &&
		    !runs_in_patched_loop(planner, loop))
			vec_push(&untested, loop);
	vec_sort(&untested, by_entry_cycles);
	vec_each(loop, &untested)
		if (testing_cycles(*loop) <= gain && ((*loop)->farm.size_test = size_test_of(planner, *loop)))
			gain -= testing_cycles(*loop);
	vec_free(&untested);
}

void find_size_tests_among_threads(struct planner *planner)
{
	double gain = 0;
	vec_each(loop, &planner->loops->loops)
		if (loop->farm.is_patched)
			gain += entry_cycles(loop) < LEAST_ENTRY_AMONG_THREADS
			                ? -testing_cycles(loop)
			                : (double)loop->about.cost / 2 - FORK * (double)loop->about.entries;
	find_threaded_cycles(planner);
	planner->knows_threads = true;
	find_size_tests(planner);
	spend_on_tests(planner, gain);
}

bool pays_when_larger(const struct planner *planner, const struct loop_finding *loop)
{
	const struct farm *farm = &loop->farm;
	bool is_held_back =
		farm->limit == LIMIT_MEMORY || farm->limit == LIMIT_SERIAL_STAGE || loop_is_tiny(loop);
	bool is_guarded = farm->size_test ||
	                  (shape_of(loop) && loop->source->lengths.count && entry_cycles(loop) >= SURE_ENTRY);
	// The length of a search says nothing of where it ends.
	return is_guarded && !loop->about.early_exits && !(loop->source && loop->source->leaving_line) &&
	       !farm->is_threaded && !is_held_back && is_notable(planner, loop);
}
