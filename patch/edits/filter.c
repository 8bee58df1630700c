// Rewrites a plain filter as a farm that keeps the order: each packet of iterations collects what it keeps on
// its thread's stack, and an ordered region appends that to the output. Without OpenMP it means the same.
#include <inttypes.h>

#include "patch/edits/rewriter.h"

static void redirect_append(struct rewriter *rewriter, const struct packing *packing)
{
	rewriter_change(rewriter, packing->target,
	                packing->is_container ? "packet_kept"
	                : packing->step.end   ? "packet_kept[packet_count]"
	                                      : "packet_kept[packet_count++]");
	if (packing->step.end)
		rewriter_change(rewriter, packing->step, "packet_count++");
}

static void put_handing_over(struct rewriter *rewriter, const struct packing *packing, bool is_old)
{
	const char *target = rewriter_text(rewriter, packing->target),
		   *step = rewriter_text(rewriter, packing->step);
	put_line(rewriter, "#pragma omp ordered");
	if (packing->is_container) {
		put_line(rewriter, "for (auto &&packet_at : packet_kept)");
		put_inner_line(rewriter, "%s.push_back(std::move(packet_at));", target);
		return;
	}
	put_line(rewriter, "for (%spacket_at = 0; packet_at < packet_count; packet_at++%s%s)",
	         is_old ? "" : "int ", *step ? ", " : "", step);
	put_inner_line(rewriter, "%s = packet_kept[packet_at];", target);
}

static void put_farm(struct rewriter *rewriter, const struct packing *packing, const struct farm *farm)
{
	const char *bound = packing->bound, *counter = packing->counter;
	bool is_old = rewriter->facts->hazards & HAZARD_OLD_C && !packing->is_container;
	if (is_old) {
		open_block(rewriter, true);
		put_line(rewriter, "long packet;");
	}
	put_line(rewriter, "%s", farm->packet_pragma);
	put_line(rewriter, "for (%spacket = %s; packet < (long)(%s); packet += %" PRIu64 ")",
	         is_old ? "" : "long ", packing->start, bound, farm->chunk);
	open_block(rewriter, false);
	put_line(rewriter,
	         "long packet_end = packet + %" PRIu64 " < (long)(%s) ? packet + %" PRIu64 " : (long)(%s);",
	         farm->chunk, bound, farm->chunk, bound);
	if (packing->is_container) {
		put_line(rewriter, "__typeof__(%s) packet_kept;", packing->element);
	} else {
		put_line(rewriter, "__typeof__(%s) packet_kept[%" PRIu64 "];", packing->element, farm->chunk);
		put_line(rewriter, "int packet_count = 0%s;", is_old ? ", packet_at" : "");
	}
	// A counter from outside stays in use, and each thread has its own.
	bool declares = !rewriter->facts->texts[TEXT_COUNTER];
	put_line(rewriter, "for (%s%s%s = packet; (long)%s < packet_end; %s++)",
	         declares ? packing->counter_type : "", declares ? " " : "", counter, counter, counter);
	put_body(rewriter, packing->prologue ?: "");
	put_handing_over(rewriter, packing, is_old);
	while (rewriter->depth)
		close_block(rewriter);
}

static bool has_directive(const byte_buffer *text, struct text_range range)
{
	for (size_t at = range.begin; at < ph_min(range.end, text->count); at = line_end(text, at))
		if (skip_all(text, at, " \t#") > skip_all(text, at, " \t"))
			return true;
	return false;
}

const char *edit_filter(const struct edit_site *site, struct insertion *ret)
{
	const struct packing *packing = &site->loop->source->shape.packing;
	struct text_range body = site->loop->edits.facts.body;
	if (packing->target.begin < body.begin || packing->target.end > body.end ||
	    (packing->step.end &&
	     (packing->step.begin < packing->target.end || packing->step.end > body.end)))
		return "the trace does not fit its text";
	if (has_directive(site->text, body))
		return "it holds a preprocessor directive";
	struct rewriter rewriter;
	const char *why_not = rewriter_begin(&rewriter, site);
	if (why_not)
		return why_not;
	redirect_append(&rewriter, packing);
	if (site->loop->source->may_alias || site->loop->source->hides_writes) {
		char *comment = comment_for(site->loop, "Assumes, as in the traced run, that iterations "
		                                        "share nothing but the end of the output.");
		put_line(&rewriter, "%s", comment);
		free(comment);
	}
	put_farm(&rewriter, packing, &site->loop->farm);
	*ret = rewriter_finish(&rewriter);
	return NULL;
}
