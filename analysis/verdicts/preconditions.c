#include "analysis/verdicts/preconditions.h"

enum { LARGEST_COPY = 1 << 20 /* a thread's stack must hold it */ };

static char *why_no_copy(const struct loop_variable *variable)
{
	const struct written *written = variable->written;
	if (written && written->size > LARGEST_COPY)
		return ph_format("a copy of %s for each thread would not fit on its stack", written->name);
	if (written && variable->sharing == SHARING_REDUCTION &&
	    (written->form == WRITTEN_INDIRECT || written->element))
		return ph_format(
			"it folds into %s; fold into a local variable instead, which a clause can name",
			written->element ?: written->name);
	return NULL;
}

void loop_choose_edit(struct loop_finding *loop, const char *obstacle)
{
	loop->why_no_pragma = ph_strdup(obstacle);
	vec_each(variable, &loop->variables)
		loop->why_no_pragma = loop->why_no_pragma ?: why_no_copy(variable);
	loop->pragma = loop->why_no_pragma ? NULL : pragma_for(loop);
	loop->edits.edits[0].is_possible = loop->edits.edits[1].is_possible = loop->pragma;
}

void loop_edits_free(struct loop_finding *loop)
{
	free(loop->pragma);
	free(loop->why_no_pragma);
}
