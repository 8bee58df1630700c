#include <inttypes.h>

#include "source/facts/describe.h"

static void print_written(const struct written *written, FILE *out)
{
	static const char *const forms[WRITTEN_FORMS] = { "", "[]", "*" };
	static const char *const roles[ROLE_KINDS] = { "counter", "linear",    "private",  "reduction",
		                                       "carried", "sometimes", "disjoint", "shifted",
		                                       "reused",  "obscure" };
	fprintf(out, " %s%s=%s", written->name, forms[written->form], roles[written->role]);
	if (written->role == ROLE_LINEAR)
		fprintf(out, "(%s)", written->step);
	if (written->role == ROLE_REDUCTION)
		fprintf(out, "(%s%s%s)", reduction_operator(written->reduction), written->element ? ":" : "",
		        written->element ? written->element : "");
	if (written->role == ROLE_SHIFTED)
		fprintf(out, "(%s,%" PRIu64 ")", dependence_kind_name(written->kind), written->distance);
	if (written->apart_if && written->role == ROLE_OBSCURE)
		fprintf(out, ",unless(%s)", written->apart_if);
	// Only where a clause depends on them.
	bool is_copied = written->role <= ROLE_PRIVATE || written->role == ROLE_REUSED;
	if (written->form != WRITTEN_INDIRECT && is_copied && written->read_later)
		fputs(",later", out);
	if (written->form != WRITTEN_INDIRECT && written->role != ROLE_DISJOINT && written->is_reachable)
		fputs(written->role != ROLE_OBSCURE && written->role != ROLE_CARRIED && written->is_bypassed
		              ? ",bypassed"
		              : ",reachable",
		      out);
}

void print_loop_source(const struct loop_place *place, const struct loop_source *source, FILE *out)
{
	fprintf(out, "%s:%u:%u:", place->path, place->line, place->column);
	if (source->unread && !source->is_tentative) {
		fprintf(out, " unread: %s\n", source->unread);
		return;
	}
	vec_each(written, &source->written)
		print_written(written, out);
	fputs(source->hides_writes ? " hides" : "", out);
	fputs(source->may_alias ? " aliases" : "", out);
	fputs(source->is_tentative ? " tentative" : "", out);
	if (source->obstacle)
		fprintf(out, " obstacle: %s", source->obstacle);
	fputc('\n', out);
}
