// Searches, and what they share with pipelines and wavefronts. Without OpenMP each means the same.
#include "patch/edits/order.h"

#include <inttypes.h>

void put_assuming(struct rewriter *rewriter, char *directive)
{
	char *assumption = assumption_comment(rewriter->site->loop);
	if (assumption)
		put_line(rewriter, "%s", assumption);
	put_line(rewriter, "%s", directive);
	free(assumption);
	free(directive);
}

void prepare_declarations(struct rewriter *rewriter)
{
	if (rewriter->facts->hazards & HAZARD_NO_DECLARATION)
		open_block_around(rewriter);
	else
		rewriter_keep_names(rewriter);
}

static void note_exit(struct rewriter *rewriter, struct text_range exit, const char *noting, bool is_last)
{
	const char *line = rewriter_line_break(rewriter, exit.begin), *unit = rewriter->unit;
	if (rewriter->site->text->items[exit.begin] != '{')
		noting = is_last ? noting : rewriter_format(rewriter, "{ %s continue; }", noting);
	else if (is_last)
		noting = rewriter_format(rewriter, "{%s%s%s%s}", line, unit, noting, line);
	else
		noting = rewriter_format(rewriter, "{%s%s%s%s%scontinue;%s}", line, unit, noting, line, unit,
		                         line);
	rewriter_change(rewriter, exit, noting);
}

static const char *setter_for(struct rewriter *rewriter, const char *trip)
{
	const char *const *texts = rewriter->facts->texts;
	return rewriter_format(rewriter, "%s%s%s", texts[TEXT_SETTER], trip, texts[TEXT_SETTER_END]);
}

static void put_probe(struct rewriter *rewriter, const struct ordering *ordering, const char *first,
                      const char *block, uint64_t length)
{
	const struct search_facts *search = &ordering->facts.search;
	const struct loop_finding *rest = &ordering->rest;
	bool is_old = rewriter->facts->hazards & HAZARD_OLD_C;
	const char *trip = rewriter_name(rewriter, "", "trip"), *end = rewriter_name(rewriter, block, "end");
	vec_each(exit, &search->exits)
		note_exit(
			rewriter, *exit,
			rewriter_format(rewriter, "%s = %s < %s ? %s : %s;", first, trip, first, trip, first),
			search->ends_with_exit && exit == &vec_last(&search->exits));
	put_line(rewriter, "for (%s%s = 0; %s < %s; %s += %" PRIu64 ")", is_old ? "" : "long ", block, block,
	         first, block, length);
	open_block(rewriter, false);
	put_line(rewriter, "long %s%s%s = %s - %s > %" PRIu64 " ? %s + %" PRIu64 " : %s;", is_old ? trip : "",
	         is_old ? ", " : "", end, first, block, length, block, length, first);
	put_assuming(rewriter,
	             directive_ending_with(rest, loop_edit(rest), true,
	                                   rewriter_format(rewriter, "reduction(min:%s) schedule(%s)", first,
	                                                   loop_dynamic_chunk(rest) ? "guided" : "static")));
	put_line(rewriter, "for (%s%s = %s; %s < %s; %s++)", is_old ? "" : "long ", trip, block, trip, end,
	         trip);
	put_body(rewriter, setter_for(rewriter, trip));
	close_block(rewriter);
	rewriter->changes.count = 0;
}

void put_search(struct rewriter *rewriter, const struct ordering *ordering, uint64_t block_length)
{
	const struct search_facts *search = &ordering->facts.search;
	uint32_t hazards = rewriter->facts->hazards;
	const char *trips = rewriter->facts->texts[TEXT_TRIPS], *first = rewriter_name(rewriter, "", "first");
	prepare_declarations(rewriter);
	const char *block = rewriter_name(rewriter, "", "block");
	put_comment(rewriter, SEARCH_COMMENT);
	if (hazards & HAZARD_NO_ITERATION)
		trips = rewriter_format(rewriter, "%s > 0 ? %s : 0", trips, trips);
	put_line(rewriter, "long %s = %s%s%s;", first, trips, hazards & HAZARD_OLD_C ? ", " : "",
	         hazards & HAZARD_OLD_C ? block : "");
	put_probe(rewriter, ordering, first, block, block_length);
	put_line(rewriter, "%s%s%s", search->before_start, setter_for(rewriter, first), search->after_start);
	put_body(rewriter, "");
}

static bool is_in(struct text_range inner, struct text_range outer)
{
	return inner.begin >= outer.begin && inner.begin < inner.end && inner.end <= outer.end;
}

static bool ranges_fit(const struct ordering *ordering)
{
	const struct order_facts *facts = &ordering->facts;
	struct text_range body = ordering->rest.edits.facts.body;
	bool fits =
		ordering->kind != ORDER_WAVEFRONT || (is_in(facts->wavefront.whole, body) &&
	                                              is_in(facts->wavefront.header, facts->wavefront.whole));
	vec_each(exit, &facts->search.exits)
		fits &= is_in(*exit, body);
	for (size_t at = 1; at < facts->statements.count; at++)
		fits &= is_in(facts->statements.items[at].range, body) &&
		        (facts->statements.items[at - 1].type
		                 ? is_in(facts->statements.items[at - 1].range,
		                         facts->statements.items[at].range)
		                 : facts->statements.items[at].range.begin >=
		                           facts->statements.items[at - 1].range.end);
	if (ordering->kind <= ORDER_TASKS)
		fits &= !vec_last(&facts->statements).type;
	return fits;
}

const char *edit_ordering(const struct edit_site *site, struct insertion *ret)
{
	struct ordering copy = *site->loop->ordering, *ordering = &copy;
	struct edit_site rest = *site;
	struct rewriter rewriter;
	copy.rest.conditions = site->loop->conditions;
	copy.rest.farm.chunk = site->loop->farm.chunk;
	copy.rest.farm.has_strips = site->loop->farm.has_strips;
	rest.loop = &ordering->rest;
	rest.ordering = ordering;
	if (!ranges_fit(ordering))
		return "the trace does not fit its text";
	if (ordering->kind == ORDER_BANDS)
		return edit_bands(&rest, ret);
	if (site->loop->about.is_fortran)
		return edit_fortran(&rest, ret);
	if (ordering->kind == ORDER_REGION)
		return edit_rewrite(&rest, ret);
	const char *why_not = rewriter_begin(&rewriter, &rest);
	if (why_not)
		return why_not;
	if (ordering->kind == ORDER_TASKS)
		put_pipeline(&rewriter, ordering);
	else if (ordering->kind == ORDER_SEARCH)
		put_search(&rewriter, ordering, site->loop->farm.chunk);
	else
		put_wavefront(&rewriter, ordering);
	while (rewriter.depth)
		close_block(&rewriter);
	*ret = rewriter_finish(&rewriter);
	return NULL;
}
