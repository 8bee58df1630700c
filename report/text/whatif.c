#include "report/whatif.h"
#include "analysis/plans/words.h"
#include "core/utf8.h"
#include "events/figures.h"
#include "report/text/page.h"

enum {
	INDENT = 2,
	VERDICT_COLUMN = 28,
	FIGURE_COLUMN = 32,
	FIGURE_WIDTH = 14,
	MOST_LOOPS = 16,
	MOST_CANDIDATES = 6
};

static const char *const legalities[] = { "legal", "legal as recorded", "unknown", "illegal" };

static enum ink ink_for(enum legality legality)
{
	return legality == LEGALITY_ILLEGAL   ? INK_WRITE
	       : legality == LEGALITY_UNKNOWN ? INK_WARNING
	                                      : INK_READ;
}

static void put_detail(struct page *page, enum ink ink, const char *lead, const char *text)
{
	page_tab(page, INDENT);
	page_put(page, ink, "%s", lead);
	page_put_wrapped(page, ink, text, INDENT + strlen(lead), SIZE_MAX);
	page_end_line(page);
}

static void put_heading(struct page *page, const struct whatif *whatif)
{
	const struct source_place *place = &whatif->loop->about.place;
	char *where = figure_place(place), *part = coverage_words(&whatif->coverage);
	char *words =
		!whatif->before
			? ph_strdup("the recorded loops do not take these steps, so this is from the text")
			: ph_format("recorded %s, with %s", part,
	                            figure_counted(whatif->coverage.accesses, "access", "accesses").text);
	page_put_whole(page, INK_STRONG, "%s: ", where ?: "loop");
	page_put_wrapped(page, INK_PLAIN, words, INDENT, SIZE_MAX);
	page_end_line(page);
	free(where);
	free(part);
	free(words);
}

static void put_steps(struct page *page, const struct whatif *whatif)
{
	page_end_line(page);
	vec_each(step, &whatif->steps) {
		const char *earlier = step > whatif->steps.items ? step[-1].ruling.reason : NULL;
		page_put(page, INK_STRONG, "%s%s: ", step > whatif->steps.items ? "then " : "", step->text);
		page_put_whole(page, ink_for(step->ruling.legality), "%s", legalities[step->ruling.legality]);
		page_end_line(page);
		if (step->ruling.reason && !(earlier && strcmp(earlier, step->ruling.reason) == 0))
			put_detail(page, INK_PLAIN, "", step->ruling.reason);
	}
	vec_each(condition, &whatif->conditions)
		put_detail(page, INK_PLAIN, "note: ", *condition);
}

static void put_loop(struct page *page, const struct nest_loop *loop, const struct whatif_loop *judged)
{
	page_tab(page, INDENT * (1 + ph_min(loop->depth, 8)));
	page_put(page, INK_PLAIN, "%s ", loop->name);
	page_put(page, INK_FAINT, "line %u ", loop->finding->about.place.line);
	page_tab(page, VERDICT_COLUMN);
	page_put(page, verdict_is_safe(judged->after) ? INK_READ : INK_WARNING, "%s",
	         verdict_name(judged->after));
	if (judged->object && judged->after != VERDICT_PARALLEL)
		page_put(page, INK_PLAIN, " (%s)", judged->object);
	if (judged->after != judged->before)
		page_put(page, INK_STRONG, ", was %s", verdict_name(judged->before));
	page_end_line(page);
}

static void put_loops(struct page *page, const struct whatif *whatif)
{
	size_t count = whatif->loops.count, shown = page->style.all ? count : ph_min(count, MOST_LOOPS);
	page_end_line(page);
	page_put_paragraph(page, INK_STRONG, whatif->steps.count ? "Loops afterwards" : "Loops");
	for (size_t at = 0; at < shown; at++)
		put_loop(page, &whatif->after->loops.items[at], &whatif->loops.items[at]);
	if (shown < count)
		put_detail(page, INK_FAINT, "", "-all shows the rest.");
}

static void put_column(struct page *page, enum ink ink, size_t start, unsigned column, const char *text)
{
	page_tab(page, start + column * FIGURE_WIDTH);
	page_put(page, ink, "%*s", FIGURE_WIDTH, text);
}

static void put_cut(struct page *page, const struct whatif *whatif, const char *label, uint64_t before,
                    uint64_t after)
{
	page_tab(page, INDENT);
	page_put(page, INK_PLAIN, "%s", label);
	put_column(page, INK_PLAIN, FIGURE_COLUMN, 0, figure_exact(before).text);
	if (whatif->steps.count)
		put_column(page,
		           after < before   ? INK_READ
		           : after > before ? INK_WARNING
		                            : INK_PLAIN,
		           FIGURE_COLUMN, 1, figure_exact(after).text);
	page_end_line(page);
}

static void put_cuts(struct page *page, const struct whatif *whatif)
{
	const struct cuts *before = &whatif->cuts_before, *after = &whatif->cuts_after;
	char *label = ph_format("bytes between %u processors", whatif->processors);
	const struct coverage *coverage = &whatif->before->coverage;
	char *part = coverage_words(coverage);
	char *caveat =
		ph_format("These count only %s%s.", part,
	                  coverage->is_cut && coverage->iterations < whatif->processors
	                          ? ", which is too few to compare orders by; trace with a larger -sample"
	                          : "");
	page_end_line(page);
	page_put(page, INK_STRONG, "Cuts");
	if (whatif->steps.count) {
		put_column(page, INK_FAINT, FIGURE_COLUMN, 0, "before");
		put_column(page, INK_FAINT, FIGURE_COLUMN, 1, "after");
	}
	page_end_line(page);
	put_cut(page, whatif, label, before->between_processors, after->between_processors);
	put_cut(page, whatif, "peak live bytes", before->peak_live, after->peak_live);
	put_cut(page, whatif, "jumps to another cache line", before->jumps, after->jumps);
	if (!coverage->is_whole)
		put_detail(page, INK_FAINT, "", caveat);
	free(caveat);
	free(label);
	free(part);
}

static char *prediction_words(const struct text_answer *text, bool has_steps)
{
	char *sizes = nest_sizes_text(&text->sizes);
	char *change = ph_format(" now and %s afterwards, %s", figure_estimate(text->seconds_after).text,
	                         figure_speedup(text->seconds_before / text->seconds_after).text);
	char *words = ph_format("%s%s%s%s", figure_estimate(text->seconds_before).text,
	                        has_steps ? change : "", *sizes ? ", for " : "", sizes);
	free(change);
	free(sizes);
	return words;
}

static void put_prediction(struct page *page, const struct whatif *whatif)
{
	char *words = prediction_words(&whatif->text, whatif->steps.count);
	page_end_line(page);
	page_put_paragraph(page, INK_STRONG, "Predicted time of one entry, on one core");
	put_detail(page, INK_PLAIN, "", words);
	free(words);
}

static void put_ending(struct page *page, const struct whatif *whatif)
{
	const struct text_answer *text = &whatif->text;
	char *words = ph_format(
		"%s%s%s%s",
		whatif->ruling.legality < LEGALITY_UNKNOWN ? "This holds for the input that was run. " : "",
		text->why_no_edit  ? "-patch cannot write it: "
		: text->edit.lines ? "-patch prints it as a diff"
				   : "The nest stays as it is",
		text->why_no_edit ?: "", ".");
	page_end_line(page);
	page_put_paragraph(page, INK_FAINT, words);
	free(words);
}

static void put_candidate(struct page *page, const struct whatif_candidate *candidate)
{
	enum { LEGALITY_COLUMN = 18, FIGURES_COLUMN = 36, WIDTH = 11 };
	bool is_recorded = !candidate->is_unrecorded;
	page_tab(page, INDENT);
	page_put_wrapped(page, INK_PLAIN, candidate->text, INDENT, SIZE_MAX);
	if (INDENT + strlen(candidate->text) >= LEGALITY_COLUMN)
		page_end_line(page);
	page_tab(page, LEGALITY_COLUMN);
	page_put(page, ink_for(candidate->legality), "%s",
	         candidate->is_refused && candidate->legality < LEGALITY_UNKNOWN
	                 ? "legal, no diff"
	                 : legalities[candidate->legality]);
	if (candidate->legality != LEGALITY_ILLEGAL) {
		page_tab(page, FIGURES_COLUMN);
		page_put(page, INK_PLAIN, "%*s%*s%*s%*s", WIDTH,
		         candidate->seconds ? figure_estimate(candidate->seconds).text : "-", WIDTH,
		         !is_recorded                ? "-"
		         : candidate->parallel_depth ? figure_exact(candidate->parallel_depth).text
		                                     : "none",
		         WIDTH, is_recorded ? figure_exact(candidate->cuts.between_processors).text : "-",
		         WIDTH, is_recorded ? figure_exact(candidate->cuts.jumps).text : "-");
	}
	page_end_line(page);
}

static void put_candidates(struct page *page, const struct whatif *whatif)
{
	size_t count = whatif->candidates.count,
	       shown = page->style.all ? count : ph_min(count, MOST_CANDIDATES);
	page_end_line(page);
	page_put(page, INK_STRONG, "%-36s", "Orders, best first");
	page_put(page, INK_FAINT, "%11s%11s%11s%11s", "time", "parallel", "bytes", "jumps");
	page_end_line(page);
	for (size_t at = 0; at < shown; at++)
		put_candidate(page, &whatif->candidates.items[at]);
	if (shown < count)
		put_detail(page, INK_FAINT, "", "-all shows the rest.");
}

struct ph_error *whatif_text(const struct whatif *whatif, const struct text_style *style, FILE *out)
{
	struct page page = page_begin(style);
	put_heading(&page, whatif);
	if (whatif->candidates.count)
		put_candidates(&page, whatif);
	if (whatif->steps.count)
		put_steps(&page, whatif);
	if (whatif->ruling.legality == LEGALITY_ILLEGAL)
		return page_finish(&page, out);
	if (whatif->after) {
		put_loops(&page, whatif);
		put_cuts(&page, whatif);
	}
	if (whatif->text.seconds_before)
		put_prediction(&page, whatif);
	if (whatif->steps.count)
		put_ending(&page, whatif);
	return page_finish(&page, out);
}

static void print_note(const char *lead, const char *text, FILE *notes)
{
	char *printable = utf8_printable(text, true);
	fprintf(notes, "phtrace: %s%s\n", lead, printable);
	free(printable);
}

void whatif_print_edit(const struct whatif *whatif, FILE *notes)
{
	if (!whatif->text.edit.lines)
		return print_note("",
		                  whatif->candidates.count ? "no order that can be written is predicted to "
		                                             "be faster, so the diff is empty"
		                                           : "the steps change nothing, so the diff is empty",
		                  notes);
	char *words = prediction_words(&whatif->text, true);
	vec_each(step, &whatif->steps)
		print_note(step == whatif->steps.items ? "" : "then ", step->text, notes);
	print_note("predicted: ", words, notes);
	free(words);
}
