#include "analysis/verdicts/nest_doubts.h"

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
