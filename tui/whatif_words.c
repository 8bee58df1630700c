#include "events/figures.h"
#include "tui/dependence.h"
#include "tui/words.h"

static enum style legality_style(enum legality legality)
{
	return legality == LEGALITY_LEGAL     ? STYLE_GOOD
	       : legality == LEGALITY_ILLEGAL ? STYLE_BAD
	                                      : STYLE_WARNING;
}

static void add_ruling(struct text *out, const struct ruling *ruling, const char *step)
{
	char *label = ph_format("%s  ", legality_name(ruling->legality));
	text_add_labelled(out, legality_style(ruling->legality), label, "%s%s%s", step,
	                  *step && ruling->reason ? ": " : "", ruling->reason ?: "");
	free(label);
}

static void word_loops(const struct whatif *whatif, struct text *out)
{
	char *words = ph_strdup("");
	for (size_t at = 0; at < whatif->loops.count; at++) {
		const struct whatif_loop *loop = &whatif->loops.items[at];
		bool has_changed = loop->before != loop->after;
		char *longer =
			ph_format("%s%s%s %s %s%s%s", words, at ? "; " : "",
		                  whatif->after->loops.items[at].name, has_changed ? "becomes" : "stays",
		                  verdict_name(loop->after), loop->object ? " on " : "", loop->object ?: "");
		free(words);
		words = longer;
	}
	text_add_labelled(out, STYLE_FAINT, "Loops  ", "%s", words);
	free(words);
}

static void word_cuts(const struct whatif *whatif, struct text *out)
{
	const struct cuts *before = &whatif->cuts_before, *after = &whatif->cuts_after;
	const char *to = glyph("→", "->");
	text_add_labelled(out, STYLE_FAINT, "Bytes  ",
	                  "between %u processors %s %s %s; live at the peak %s %s %s", whatif->processors,
	                  figure_count(before->between_processors).text, to,
	                  figure_count(after->between_processors).text, figure_count(before->peak_live).text,
	                  to, figure_count(after->peak_live).text);
	text_add_labelled(out, STYLE_FAINT, "Jumps  ", "%s %s %s accesses land far from their line's last",
	                  figure_count(before->jumps).text, to, figure_count(after->jumps).text);
}

static void word_candidates(const struct whatif *whatif, struct text *out)
{
	if (whatif->candidates.count)
		text_add_heading(out, "Orders, best first");
	vec_each(candidate, &whatif->candidates) {
		char *label = ph_format("%-19s", legality_name(candidate->legality));
		text_add_labelled(out, legality_style(candidate->legality), label,
		                  "%s: %s%s; %s bytes between processors, %s live", candidate->text,
		                  candidate->parallel_depth ? "parallel at depth " : "no parallel loop",
		                  candidate->parallel_depth ? figure_exact(candidate->parallel_depth).text
		                                            : "",
		                  figure_count(candidate->cuts.between_processors).text,
		                  figure_count(candidate->cuts.peak_live).text);
		free(label);
	}
}

void word_whatif(const struct whatif *whatif, struct text *out)
{
	add_ruling(out, &whatif->ruling, whatif->ruling.reason ? "" : "no dependence turns round");
	// What an illegal order would gain is of no use.
	if (whatif->ruling.legality != LEGALITY_ILLEGAL) {
		word_loops(whatif, out);
		word_cuts(whatif, out);
	}
	vec_each(condition, &whatif->conditions)
		text_add_labelled(out, STYLE_WARNING, "But    ", "%s", *condition);
	char *coverage = coverage_words(&whatif->coverage);
	text_add_labelled(out, STYLE_FAINT, "Tried  ", "on %s", coverage);
	free(coverage);
	if (whatif->steps.count > 1) {
		text_add_heading(out, "Step by step");
		vec_each(step, &whatif->steps)
			add_ruling(out, &step->ruling, step->text);
	}
	word_candidates(whatif, out);
}
