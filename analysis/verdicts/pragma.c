#include <inttypes.h>
#include <math.h>

#include "analysis/verdicts/preconditions.h"

// Costs are in cycles.
static const double EVEN_SPREAD = 0.25, EVEN_TREND = 0.1, CHEAP_ITERATION = 100, CHUNK_COST = 20000,
		    CHUNKS_IN_ENTRY = 64, DEAL_COST = 150;
// A shorter chunk may keep in step with a pattern of the costs, such as that of odd and even iterations.
static const double LEAST_CYCLIC_CHUNK = 16;

uint64_t loop_dynamic_chunk(const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	if (!about->iterations || !about->entries || loop->cost_spread <= EVEN_SPREAD)
		return 0;
	double mean = (double)about->cost / (double)about->iterations;
	// Among many cheap iterations, differences that have no trend even out.
	if (mean < CHEAP_ITERATION && fabs(about->cost_trend) <= EVEN_TREND * (double)about->cost)
		return 0;
	double in_entry = (double)about->iterations / (double)about->entries;
	double chunk = floor(fmax(1, fmin(CHUNK_COST / mean, in_entry / CHUNKS_IN_ENTRY)));
	// As shares of the work: what dealing costs, and what the slowest of equal blocks may take longer.
	double dealing = DEAL_COST / (chunk * mean), imbalance = fmin(loop->cost_spread, 1) / 2;
	return dealing < imbalance ? (uint64_t)chunk : 0;
}

bool loop_is_cyclic(const struct loop_finding *loop)
{
	double chunk = (double)loop_dynamic_chunk(loop), iterations = (double)loop->about.iterations;
	// As shares of the work: what dealing on demand costs, and how far chance sets two threads apart.
	return chunk >= LEAST_CYCLIC_CHUNK &&
	       DEAL_COST * iterations / (chunk * (double)loop->about.cost) >
	               loop->cost_spread * sqrt((double)loop->about.entries / iterations);
}

const char *sharing_name(enum sharing sharing)
{
	static const char *const names[] = { "private",     "firstprivate",
		                             "lastprivate", "firstprivate and lastprivate",
		                             "linear",      "reduction" };
	return names[sharing];
}

typedef VEC(struct loop_variable) variable_list;

static bool takes(const struct loop_variable *variable, enum sharing clause, enum reduction reduction)
{
	if (variable->sharing == SHARING_FIRST_AND_LAST)
		return clause == SHARING_FIRST_PRIVATE || clause == SHARING_LAST_PRIVATE;
	return variable->sharing == clause &&
	       (clause != SHARING_REDUCTION || variable->reduction == reduction);
}

const char *operator_in(bool is_fortran, enum reduction reduction)
{
	static const char *const fortran[] = { "iand", "ior", "ieor", ".and.", ".or.", ".neqv." };
	return is_fortran && reduction >= REDUCTION_AND ? fortran[reduction - REDUCTION_AND]
	                                                : reduction_operator(reduction);
}

static void put_clause(FILE *out, const variable_list *variables, enum sharing clause, const char *sign,
                       enum reduction reduction)
{
	bool is_open = false;
	vec_each(variable, variables) {
		if (!takes(variable, clause, reduction))
			continue;
		const char *colon = variable->name[0] == ':' ? ": " : ":"; // before ::total
		if (is_open)
			fputs(", ", out);
		else
			fprintf(out, " %s(%s%s", sharing_name(clause), sign, reduction ? colon : "");
		fputs(variable->name, out);
		is_open = true;
	}
	if (is_open)
		fputc(')', out);
}

char *loop_if_clause(const struct loop_finding *loop)
{
	char *all = NULL;
	vec_each(condition, &loop->conditions) {
		bool is_choice = loop->conditions.count > 1 &&
		                 (strstr(*condition, "||") || strstr(*condition, ".or."));
		char *more = ph_format("%s%s%s%s%s", all ?: "",
		                       !all                     ? ""
		                       : loop->about.is_fortran ? " .and. "
		                                                : " && ",
		                       is_choice ? "(" : "", *condition, is_choice ? ")" : "");
		free(all);
		all = more;
	}
	char *clause = all ? ph_format(" if(%s)", all) : ph_strdup("");
	free(all);
	return clause;
}

enum construct { CONSTRUCT_PARALLEL = 1, CONSTRUCT_FOR = 2, CONSTRUCT_PARALLEL_FOR = 3 };

// Frees the list.
static char *directive(const struct loop_finding *loop, enum construct construct, variable_list variables,
                       const char *ending)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		ph_out_of_memory();
	fputs(loop->about.is_fortran ? "!$omp" : "#pragma omp", out);
	fputs(construct & CONSTRUCT_PARALLEL ? " parallel" : "", out);
	fputs(!(construct & CONSTRUCT_FOR) ? "" : loop->about.is_fortran ? " do" : " for", out);
	char *condition = loop_if_clause(loop);
	fputs(construct & CONSTRUCT_PARALLEL ? condition : "", out);
	free(condition);
	for (enum sharing clause = SHARING_PRIVATE; clause <= SHARING_LAST_PRIVATE; clause++)
		put_clause(out, &variables, clause, "", REDUCTION_NONE);
	vec_each(variable, &variables)
		if (variable->sharing == SHARING_LINEAR)
			fprintf(out, " linear(%s:%s)", variable->name, variable->step ?: "1");
	for (enum reduction reduction = REDUCTION_SUM; reduction < REDUCTION_KINDS; reduction++)
		put_clause(out, &variables, SHARING_REDUCTION, operator_in(loop->about.is_fortran, reduction),
		           reduction);
	fprintf(out, "%s%s", *ending ? " " : "", ending);
	if (fclose(out) != 0)
		ph_out_of_memory();
	vec_free(&variables);
	return text;
}

static variable_list clauses_of(const struct edit *edit, const char *const *locals)
{
	variable_list variables = { 0 };
	vec_each(handled, &edit->variables) {
		enum handling handling = handled->handling;
		bool marks_last = handled->copy && !handled->copy->home && handling != HANDLING_CLAUSE &&
		                  handled->sharing == SHARING_FIRST_AND_LAST;
		if (!marks_last && handling != HANDLING_CLAUSE && handling != HANDLING_ACCUMULATOR &&
		    handling != HANDLING_ALLOCATABLE &&
		    (handling != HANDLING_COUNTER || edit->has_fresh_counter))
			continue;
		struct loop_variable *variable = vec_push(&variables, *handled->variable);
		variable->sharing = handled->sharing;
		if ((handling == HANDLING_ACCUMULATOR || marks_last) && locals)
			variable->name = locals[handled - edit->variables.items];
	}
	return variables;
}

static char *schedule_of(const struct loop_finding *loop, const struct edit *edit)
{
	// Under a dynamic schedule, clang loses the last value of a linear variable.
	bool is_static = loop->edits.facts.hazards & HAZARD_MISDEALT && !edit->has_fresh_counter;
	// LLVM's runtime lets the thread that ran the last iteration go on with earlier ones, unless told not
	// to.
	const char *dynamic = "dynamic";
	vec_each(handled, &edit->variables) {
		is_static |= handled->sharing == SHARING_LINEAR;
		if (handled->sharing == SHARING_LAST_PRIVATE || handled->sharing == SHARING_FIRST_AND_LAST)
			dynamic = "monotonic: dynamic";
	}
	if (edit_has_blocks(edit) || edit_handles(edit, HANDLING_IN_TURN))
		return ph_format("ordered schedule(%s)", is_static ? "static, 1" : "dynamic");
	struct loop_finding dealt = loop_as_dealt(loop);
	const char *depth = loop->collapsed ? "collapse(2) " : "";
	uint64_t chunk = loop_dynamic_chunk(&dealt);
	is_static |= loop_is_cyclic(&dealt);
	return chunk ? ph_format("%sschedule(%s, %" PRIu64 ")", depth, is_static ? "static" : dynamic, chunk)
	             : ph_format("%sschedule(static)", depth);
}

// For one that is no longer in the header that has the pragma.
static void add_counter(const struct loop_finding *loop, variable_list *variables)
{
	const char *counter = loop->edits.facts.texts[TEXT_COUNTER];
	if (counter)
		vec_insert(variables, 0,
		           (struct loop_variable){ .name = counter, .sharing = SHARING_PRIVATE });
}

char *edit_directive(const struct loop_finding *loop, const struct edit *edit, const char *const *locals)
{
	variable_list variables = clauses_of(edit, locals);
	if (edit->has_fresh_counter)
		add_counter(loop, &variables);
	char *schedule = schedule_of(loop, edit);
	char *own = own_copy_clauses(edit),
	     *ending = ph_format("%s%s", schedule, edit_needs_region(edit) ? "" : own);
	char *text = directive(loop, edit_needs_region(edit) ? CONSTRUCT_FOR : CONSTRUCT_PARALLEL_FOR,
	                       variables, ending);
	free(own);
	free(ending);
	free(schedule);
	return text;
}

char *directive_ending_with(const struct loop_finding *loop, const struct edit *edit, bool is_recounted,
                            const char *ending)
{
	variable_list variables = clauses_of(edit, NULL);
	if (is_recounted)
		add_counter(loop, &variables);
	return directive(loop, CONSTRUCT_PARALLEL_FOR, variables, ending);
}

char *shared_loop_directive(const struct loop_finding *loop)
{
	char *schedule = schedule_of(loop, loop_edit(loop)),
	     *text = directive(loop, CONSTRUCT_FOR, clauses_of(loop_edit(loop), NULL), schedule);
	free(schedule);
	return text;
}

char *region_directive(const struct loop_finding *loop, bool is_counting, const char *ending)
{
	variable_list variables = clauses_of(loop_edit(loop), NULL);
	if (is_counting)
		add_counter(loop, &variables);
	return directive(loop, CONSTRUCT_PARALLEL, variables, ending);
}

char *task_loop_directive(const struct loop_finding *loop)
{
	char *shared_out = directive(loop, CONSTRUCT_FOR, clauses_of(loop_edit(loop), NULL), "grainsize(1)");
	const char *lead = loop->about.is_fortran ? "!$omp" : "#pragma omp";
	char *text =
		ph_format("%s taskloop default(shared)%s", lead, strchr(shared_out + strlen(lead) + 1, ' '));
	free(shared_out);
	return text;
}
