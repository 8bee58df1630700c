// A C or C++ loop that needs more than a pragma. From the outside in, it may get a guard, local variables, a
// region for copies on the heap, a loop over blocks and a fresh counter. Without OpenMP it means the same.
#include <inttypes.h>

#include "patch/edits/handlers.h"
#include "patch/edits/order.h"

struct loop_writer {
	struct rewriter rewriter;
	const struct loop_finding *loop;
	const struct edit *edit;
	const char *const *texts;
	VEC(struct handler) handlers;
	const char *trip, *block; // the counters of iterations and of blocks, or NULL
	const char *block_length;
};

static bool has(const struct loop_writer *writer, uint32_t hazards)
{
	return writer->rewriter.facts->hazards & hazards;
}

static void run_handlers(struct loop_writer *writer, enum stage_of_loop stage)
{
	vec_each(handler, &writer->handlers)
		handler_run(handler, stage);
}

static void put_directive(struct loop_writer *writer)
{
	const char **locals = ph_calloc(writer->handlers.count + 1, sizeof(*locals));
	vec_each(handler, &writer->handlers)
		locals[handler - writer->handlers.items] = handler->last ?: handler->local;
	char *directive = edit_directive(writer->loop, writer->edit, locals),
	     *assumption = assumption_comment(writer->loop);
	if (assumption)
		put_line(&writer->rewriter, "%s", assumption);
	put_line(&writer->rewriter, "%s", directive);
	free(assumption);
	free(directive);
	free(locals);
}

// For a counter in a loop's header.
static const char *counter_type(const struct loop_writer *writer)
{
	return has(writer, HAZARD_OLD_C) ? "" : "long ";
}

static const char *setter_for(struct loop_writer *writer, const char *trip)
{
	const char *setter = writer->texts[TEXT_SETTER];
	return *setter ? rewriter_format(&writer->rewriter, "%s%s%s", setter, trip,
	                                 writer->texts[TEXT_SETTER_END])
	               : "";
}

// What each iteration starts with. `trip` may be NULL.
static const char *prologue_for(struct loop_writer *writer, const char *trip)
{
	const char *all = NULL, *setter = trip ? setter_for(writer, trip) : "";
	vec_each(handler, &writer->handlers)
		if (handler->prologue)
			all = rewriter_format(&writer->rewriter, "%s%s%s", all ?: "", all ? ", " : "",
			                      handler->prologue);
	return all ? rewriter_format(&writer->rewriter, "%s%s%s;", setter, *setter ? " " : "", all) : setter;
}

static void put_fresh_loop(struct loop_writer *writer)
{
	const char *trip = writer->trip;
	put_comment(&writer->rewriter, "OpenMP cannot count with the original header.");
	put_directive(writer);
	put_line(&writer->rewriter, "for (%s%s = 0; %s < %s; %s++)", counter_type(writer), trip, trip,
	         writer->texts[TEXT_TRIPS], trip);
	put_body(&writer->rewriter, prologue_for(writer, trip));
}

static void put_downward_loop(struct loop_writer *writer)
{
	const struct edit_facts *facts = writer->rewriter.facts;
	put_comment(&writer->rewriter, DOWNWARD_COMMENT);
	put_directive(writer);
	rewriter_change(&writer->rewriter, (struct text_range){ facts->whole.begin, facts->header_end },
	                facts->downward);
	put_loop(&writer->rewriter);
}

static void put_blocks(struct loop_writer *writer)
{
	struct rewriter *rewriter = &writer->rewriter;
	const char *trip = writer->trip, *block = writer->block, *trips = writer->texts[TEXT_TRIPS];
	size_t folds = edit_handles(writer->edit, HANDLING_LOG) ? 2 : 0; // statements, or at least as many
	vec_each(handled, &writer->edit->variables)
		folds += handled->handling == HANDLING_PARTS ||
		         (handled->handling == HANDLING_BEST &&
		          strcmp(handled->object->leader, handled->object->name) == 0) ||
		         handled->handling == HANDLING_TERMS || handled->handling == HANDLING_SCATTER;
	put_comment(rewriter, "Blocks are folded in order, so every bit of the result stays the same.");
	put_directive(writer);
	put_line(rewriter, "for (%s%s = 0; %s < %s; %s += %s)", counter_type(writer), block, block, trips,
	         block, writer->block_length);
	open_block(rewriter, false);
	bool is_flat = rewriter_keep_indentation(rewriter);
	run_handlers(writer, AT_BLOCK_DECLARATIONS);
	if (has(writer, HAZARD_OLD_C))
		put_line(rewriter, "long %s;", trip);
	put_line(rewriter, "for (%s%s = %s; %s < %s + %s && %s < %s; %s++)", counter_type(writer), trip,
	         block, trip, block, writer->block_length, trip, trips, trip);
	put_body(rewriter, prologue_for(writer, trip));
	put_line(rewriter, "#pragma omp ordered");
	if (folds > 1)
		open_block(rewriter, true);
	run_handlers(writer, AT_BLOCK_END);
	if (folds > 1)
		close_block(rewriter);
	rewriter->depth += is_flat;
	close_block(rewriter);
}

static void put_parallel_loop(struct loop_writer *writer)
{
	if (writer->block) {
		put_blocks(writer);
	} else if (writer->trip) {
		put_fresh_loop(writer);
	} else if (writer->loop->farm.goes_down) {
		put_downward_loop(writer);
	} else if (*prologue_for(writer, NULL)) {
		put_directive(writer);
		put_header(&writer->rewriter);
		put_body(&writer->rewriter, prologue_for(writer, NULL));
	} else {
		put_directive(writer);
		put_loop(&writer->rewriter);
	}
}

static void put_region(struct loop_writer *writer)
{
	char *condition = loop_if_clause(writer->loop);
	char *clauses = own_copy_clauses(writer->edit);
	put_line(&writer->rewriter, "#pragma omp parallel%s%s", condition, clauses);
	free(clauses);
	free(condition);
	open_block(&writer->rewriter, true);
	bool is_flat = rewriter_keep_indentation(&writer->rewriter);
	run_handlers(writer, AT_THREAD_DECLARATIONS);
	run_handlers(writer, AT_THREAD_START);
	put_parallel_loop(writer);
	run_handlers(writer, AT_THREAD_END);
	writer->rewriter.depth += is_flat;
	close_block(&writer->rewriter);
}

static void put_guard(struct loop_writer *writer)
{
	struct rewriter *rewriter = &writer->rewriter;
	bool keeps_counter = edit_handles(writer->edit, HANDLING_COUNTER);
	if (keeps_counter) {
		put_comment(rewriter,
		            rewriter_format(rewriter, "OpenMP does not set %s if there is no iteration.",
		                            writer->texts[TEXT_COUNTER]));
		put_line(rewriter, "%s = %s;", writer->texts[TEXT_COUNTER], writer->texts[TEXT_FIRST]);
	} else if (has(writer, writer->trip ? HAZARD_FALSE_TRIPS : HAZARD_FALSE_ENTRY)) {
		put_comment(rewriter, "OpenMP may miscount this loop if it has no iteration.");
	}
	put_line(rewriter, "if (%s)", writer->texts[TEXT_ENTRY_TEST]);
	open_block(rewriter, false);
}

static bool needs_braces(const struct loop_writer *writer, bool declares)
{
	bool sets_counter = writer->trip && edit_handles(writer->edit, HANDLING_COUNTER);
	if (writer->edit->has_guard)
		return has(writer, HAZARD_LONE_STATEMENT);
	return (declares && has(writer, HAZARD_NO_DECLARATION)) ||
	       (sets_counter && has(writer, HAZARD_LONE_STATEMENT));
}

static bool declares_copies(const struct loop_writer *writer)
{
	vec_each(handler, &writer->handlers)
		if (handler->size)
			return true;
	return false;
}

static void put_copy_comment(struct loop_writer *writer)
{
	char *names = own_copy_names(writer->edit);
	if (names)
		put_comment(&writer->rewriter,
		            rewriter_format(&writer->rewriter, "Each thread has its own %s%s.", names,
		                            *prologue_for(writer, NULL)
		                                    ? "; what the last iteration leaves is kept"
		                                    : ""));
	free(names);
}

static void put_block_length(struct loop_writer *writer)
{
	const struct farm *farm = &writer->loop->farm;
	const char *trips = writer->texts[TEXT_TRIPS];
	put_line(&writer->rewriter,
	         "long %s = %s < %" PRIu64 " ? %" PRIu64 " : %s < %" PRIu64 " ? %s%s%s / %" PRIu64
	         " : %" PRIu64 ";",
	         writer->block_length, trips, farm->chunk * farm->blocks, farm->chunk, trips,
	         farm->long_chunk * farm->blocks, strchr(trips, ' ') ? "(" : "", trips,
	         strchr(trips, ' ') ? ")" : "", farm->blocks, farm->long_chunk);
}

static void put_whole(struct loop_writer *writer)
{
	struct rewriter *rewriter = &writer->rewriter;
	const struct edit *edit = writer->edit;
	const struct farm *farm = &writer->loop->farm;
	bool declares_counter = writer->trip && has(writer, HAZARD_OLD_C);
	bool declares = declares_counter || edit_handles(edit, HANDLING_ACCUMULATOR) ||
	                edit_handles(edit, HANDLING_ALIAS) || edit_handles(edit, HANDLING_BEST) ||
	                declares_copies(writer) || farm->long_chunk;
	if (needs_braces(writer, declares))
		open_block_around(rewriter);
	if (edit->has_guard)
		put_guard(writer);
	if (declares && !rewriter->depth)
		rewriter_keep_names(rewriter);
	unsigned depth = rewriter->depth;
	while (rewriter_keep_indentation(&writer->rewriter))
		continue;
	unsigned flat_blocks = depth - rewriter->depth;
	put_copy_comment(writer);
	run_handlers(writer, AT_DECLARATIONS);
	if (farm->long_chunk)
		put_block_length(writer);
	if (declares_counter)
		put_line(rewriter, "long %s;", writer->block ?: writer->trip);
	if (edit_needs_region(edit))
		put_region(writer);
	else
		put_parallel_loop(writer);
	run_handlers(writer, AT_END);
	if (writer->trip && edit_handles(edit, HANDLING_COUNTER))
		put_line(rewriter, "%s",
		         setter_for(writer, rewriter_format(rewriter, "(%s)", writer->texts[TEXT_TRIPS])));
	for (; flat_blocks; flat_blocks--) {
		rewriter->depth++;
		close_block(rewriter);
	}
	while (rewriter->depth)
		close_block(rewriter);
}

const char *edit_rewrite(const struct edit_site *site, struct insertion *ret)
{
	const struct loop_finding *loop = site->loop;
	struct loop_writer writer = { .loop = loop,
		                      .edit = loop_edit(loop),
		                      .texts = loop->edits.facts.texts };
	struct rewriter *rewriter = &writer.rewriter;
	const char *why_not = rewriter_begin(rewriter, site);
	if (why_not)
		return why_not;
	vec_each(handled, &writer.edit->variables)
		vec_push(&writer.handlers,
		         (struct handler){ rewriter, handled, .block = farm_longest_chunk(&loop->farm) });
	vec_each(handler, &writer.handlers)
		handler->first = writer.handlers.items, handler->end = handler->first + writer.handlers.count;
	run_handlers(&writer, AT_START);
	if (site->ordering)
		order_tail(rewriter, site->ordering);
	else if (edit_handles(writer.edit, HANDLING_IN_TURN))
		rewriter_wrap(rewriter, rewriter->facts->folding,
		              &(struct wrapping){ .directive = "#pragma omp ordered" });
	writer.trip = writer.edit->has_fresh_counter ? rewriter_name(rewriter, "", "trip") : NULL;
	writer.block = edit_has_blocks(writer.edit) ? rewriter_name(rewriter, "", "block") : NULL;
	writer.block_length = loop->farm.long_chunk
	                              ? rewriter_name(rewriter, "block", "length")
	                              : rewriter_format(rewriter, "%" PRIu64, ph_max(loop->farm.chunk, 1));
	put_whole(&writer);
	vec_each(handler, &writer.handlers)
		handler_free(handler);
	vec_free(&writer.handlers);
	*ret = rewriter_finish(rewriter);
	return NULL;
}
