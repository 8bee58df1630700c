#include "analysis/verdicts/nest_doubts.h"

static struct reordering *reordering_of(const struct nest_answer *answer, const struct nest_variant *variant,
                                        struct catalog *catalog)
{
	struct reordering *reordering = ph_new(struct reordering);
	char *sizes = nest_sizes_text(&answer->sizes);
	reordering->cycles = answer->cycles;
	reordering->change =
		(struct nest_change){ catalog_string(catalog, variant->steps),
		                      catalog_string(catalog, sizes),
		                      variant->edit,
		                      answer->digest,
		                      variant->serial_cycles / answer->cycles,
		                      .threaded_share =
		                              (variant->cycles - variant->serial_cycles) / answer->cycles };
	reordering->change.edit.lines = catalog_string(catalog, variant->edit.lines);
	vec_each(doubt, &variant->doubts)
		vec_push(&reordering->doubts, *doubt)->assumption =
			catalog_string(catalog, doubt->assumption);
	char *assumptions = nest_assumptions_text(variant);
	reordering->change.assumptions = catalog_string(catalog, assumptions);
	free(assumptions);
	free(sizes);
	return reordering;
}

static bool is_plausible(const struct nest_answer *answer, const struct nest_variant *variant)
{
	static const double MOST_GAIN = 1e6;
	return variant->edit.lines && variant->is_proved && variant->cycles >= 1 &&
	       answer->cycles >= variant->cycles && answer->cycles / variant->cycles < MOST_GAIN &&
	       variant->serial_cycles >= 0 && variant->serial_cycles <= variant->cycles;
}

struct reordering *reordering_decode(struct byte_reader *in, struct catalog *catalog)
{
	struct nest_answer answer;
	struct reordering *first = NULL, **end = &first;
	if (nest_answer_decode(in, &answer))
		vec_each(variant, &answer.variants)
			if (is_plausible(&answer, variant))
				end = &(*end = reordering_of(&answer, variant, catalog))->next;
	nest_answer_free(&answer);
	return first;
}

void reordering_destroy(struct reordering *reordering)
{
	for (struct reordering *next; reordering; reordering = next) {
		next = reordering->next;
		vec_free(&reordering->doubts);
		free(reordering);
	}
}

// A copy for each thread would hide a dependence through memory, and so would two folds that share it.
static bool shares_no_memory(const struct loop_finding *loop, bool may_fold)
{
	unsigned folds = 0;
	vec_each(variable, &loop->variables) {
		bool is_scalar = variable->written && variable->written->form == WRITTEN_SCALAR &&
		                 !variable->written->is_reachable;
		if (!is_scalar && (variable->sharing != SHARING_REDUCTION || !may_fold || folds++))
			return false;
	}
	return verdict_is_safe(loop->verdict);
}

static bool loop_settles(const struct loop_finding *loop, enum nest_doubt_kind kind)
{
	if (kind == NEST_DOUBT_OVERLAP)
		return shares_no_memory(loop, true);
	return shares_no_memory(loop, false) && !loop->conditions.count &&
	       (kind != NEST_DOUBT_THREADS || loop->pragma);
}

static bool loops_settle(const struct loop_findings *loops, const struct loop_finding *nest,
                         const struct nest_doubt *doubt)
{
	bool has_run = false;
	vec_each(loop, &loops->loops) {
		if (loop->about.place.file != nest->about.place.file || loop->about.place.line != doubt->line)
			continue;
		if (!loop_settles(loop, doubt->kind))
			return false;
		has_run = true;
	}
	return has_run;
}

static bool is_used_on(const struct object_finding *object, const char *file, uint32_t line)
{
	vec_each(cost, &object->costs)
		if (cost->place.file == file && cost->place.line == line && cost->accesses)
			return true;
	return false;
}

static bool lines_keep_apart(const struct findings *findings, const char *file,
                             const struct nest_doubt *doubt)
{
	bool has_writer = false, has_reader = false;
	vec_each(object, &findings->objects) {
		bool is_written = object->writes && is_used_on(object, file, doubt->line),
		     is_read = is_used_on(object, file, doubt->other_line);
		if (is_written && is_read)
			return false;
		has_writer |= is_written;
		has_reader |= is_read;
	}
	return has_writer && has_reader && findings->complete;
}

bool run_settles(const struct findings *findings, const struct loop_finding *nest,
                 const struct nest_doubt *doubt)
{
	if (!doubt->line)
		return false;
	return doubt->kind == NEST_DOUBT_APART ? lines_keep_apart(findings, nest->about.place.file, doubt)
	                                       : loops_settle(findings->loops, nest, doubt);
}
