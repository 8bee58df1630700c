#include <inttypes.h>
#include <math.h>

#include "analysis/verdicts/preconditions.h"

// Costs are in cycles.
static const double EVEN_SPREAD = 0.25, EVEN_TREND = 0.1, CHEAP_ITERATION = 100, CHUNK_COST = 20000,
		    CHUNKS_IN_ENTRY = 64;

uint64_t loop_dynamic_chunk(const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	if (!about->iterations || !about->entries || loop->cost_spread <= EVEN_SPREAD)
		return 0;
	double mean = (double)about->cost / (double)about->iterations;
	// Among many cheap iterations, differences that have no trend even out.
	if (mean < CHEAP_ITERATION && fabs(about->cost_trend) <= EVEN_TREND * (double)about->cost)
		return 0;
	return (uint64_t)fmax(1, fmin(CHUNK_COST / mean,
	                              (double)about->iterations / (double)about->entries / CHUNKS_IN_ENTRY));
}

static bool takes(const struct loop_variable *variable, enum sharing clause, enum reduction reduction)
{
	if (variable->sharing == SHARING_FIRST_AND_LAST)
		return clause == SHARING_FIRST_PRIVATE || clause == SHARING_LAST_PRIVATE;
	return variable->sharing == clause &&
	       (clause != SHARING_REDUCTION || variable->reduction == reduction);
}

static const char *operator_in(const struct loop_finding *loop, enum reduction reduction)
{
	static const char *const fortran[] = { "iand", "ior", "ieor", ".and.", ".or." };
	return loop->about.is_fortran && reduction >= REDUCTION_AND ? fortran[reduction - REDUCTION_AND]
	                                                            : reduction_operator(reduction);
}

static void put_clause(FILE *out, const struct loop_finding *loop, enum sharing clause,
                       enum reduction reduction)
{
	bool is_open = false;
	vec_each(variable, &loop->variables) {
		if (!takes(variable, clause, reduction))
			continue;
		if (is_open)
			fputs(", ", out);
		else
			fprintf(out, " %s(%s%s", sharing_name(clause), operator_in(loop, reduction),
			        reduction ? ":" : "");
		fputs(variable->name, out);
		is_open = true;
	}
	if (is_open)
		fputc(')', out);
}

const char *sharing_name(enum sharing sharing)
{
	static const char *const names[] = { "private",     "firstprivate",
		                             "lastprivate", "firstprivate and lastprivate",
		                             "linear",      "reduction" };
	return names[sharing];
}

char *loop_directive(const struct loop_finding *loop, const char *ending)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (!out)
		ph_out_of_memory();
	fputs(loop->about.is_fortran ? "!$omp parallel do" : "#pragma omp parallel for", out);
	for (enum sharing clause = SHARING_PRIVATE; clause <= SHARING_LAST_PRIVATE; clause++)
		put_clause(out, loop, clause, REDUCTION_NONE);
	vec_each(variable, &loop->variables)
		if (variable->sharing == SHARING_LINEAR)
			fprintf(out, " linear(%s:%s)", variable->name, variable->step ?: "1");
	for (enum reduction reduction = REDUCTION_SUM; reduction < REDUCTION_KINDS; reduction++)
		put_clause(out, loop, SHARING_REDUCTION, reduction);
	fprintf(out, " %s", ending);
	if (fclose(out) != 0)
		ph_out_of_memory();
	return text;
}

char *pragma_for(const struct loop_finding *loop)
{
	uint64_t chunk = loop_dynamic_chunk(loop);
	char *schedule =
		chunk ? ph_format("schedule(dynamic, %" PRIu64 ")", chunk) : ph_strdup("schedule(static)");
	char *pragma = loop_directive(loop, schedule);
	free(schedule);
	return pragma;
}
