// What is known of one loop.
#include "analysis/plans/words.h"
#include "events/figures.h"
#include "tui/words.h"

enum { LABEL_COLUMNS = 12 };

enum style verdict_style(enum verdict verdict)
{
	return verdict_is_safe(verdict)       ? STYLE_GOOD
	       : verdict == VERDICT_DEPENDENT ? STYLE_BAD
	                                      : STYLE_WARNING;
}

uint64_t loop_parallelism(const struct loop_finding *loop)
{
	const struct loop_record *about = &loop->about;
	if (loop->verdict == VERDICT_UNKNOWN || !about->entries || !about->iterations)
		return 0;
	uint64_t degree = ph_max((about->iterations + about->entries / 2) / about->entries, 1);
	if (verdict_is_safe(loop->verdict))
		return degree;
	// Iterations that are closer than every distance do not depend on each other.
	vec_each(dependence, &loop->dependences)
		degree = ph_min(degree, dependence->distance ?: 1);
	return loop->dependences.count ? degree : 1;
}

__attribute__((format(printf, 4, 5))) static void add_row(struct text *out, enum style style,
                                                          const char *label, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	vec_push(&out->lines, (struct text_line){ ph_format("%-*s", LABEL_COLUMNS, label), style,
	                                          .text = ph_vformat(format, args) });
	va_end(args);
}

static void word_verdict(const struct loop_finding *loop, struct text *out)
{
	const char *safe = loop->verdict == VERDICT_REDUCTION
	                           ? "its iterations shared only what they fold into"
	                           : "no iteration depended on another";
	add_row(out, verdict_style(loop->verdict), verdict_name(loop->verdict), "%s%s", loop->reason ?: safe,
	        loop->reason ? "" : ", for the input that was run");
}

static void word_pragma(const struct loop_finding *loop, struct text *out)
{
	if (loop->pragma)
		add_row(out, STYLE_FAINT, "Pragma", "%s%s", loop->pragma,
		        loop->is_in_parallel_loop ? "  (an outer loop has one already)" : "");
	else if (loop->why_no_pragma)
		add_row(out, STYLE_FAINT, "No pragma", "%s", loop->why_no_pragma);
}

static void word_counts(const struct loop_finding *loop, struct text *out)
{
	const struct loop_record *about = &loop->about;
	if (!about->iterations)
		return;
	add_row(out, STYLE_FAINT, "Ran", "%s in %s; %s of the time; read %s%s and wrote %s",
	        figure_counted(about->iterations, "iteration", "iterations").text,
	        figure_counted(about->entries, "entry", "entries").text,
	        figure_share(loop_cycles(loop), loop->run_cycles).text,
	        about->doubts & DOUBT_SETTLED ? "at least " : "", figure_count(about->bytes_read).text,
	        figure_counted(about->bytes_written, "byte", "bytes").text);
}

static void word_dependences(const struct loop_finding *loop, struct text *out)
{
	vec_each(dependence, &loop->dependences) {
		char *words = dependence_words(dependence);
		add_row(out, STYLE_FAINT, dependence == loop->dependences.items ? "Carries" : "", "%s",
		        words);
		free(words);
	}
	if (loop->about.doubts & DOUBT_SETTLED)
		add_row(out, STYLE_FAINT, "", "%s", SETTLED_WORDS);
}

static void word_variables(const struct loop_finding *loop, struct text *out)
{
	vec_each(variable, &loop->variables) {
		bool folds = variable->sharing == SHARING_REDUCTION;
		add_row(out, STYLE_FAINT, variable == loop->variables.items ? "Per thread" : "", "%s: %s %s",
		        variable->name ?: "a value with no name", sharing_name(variable->sharing),
		        folds ? reduction_operator(variable->reduction) : "");
	}
}

static void word_storage(const struct loop_finding *loop, struct text *out)
{
	char *rows = storage_summary(loop->storage.items, loop->storage.count);
	if (verdict_is_safe(loop->verdict))
		add_row(out, STYLE_FAINT, "Evidence", "%s%s%s", evidence_name(!loop->assumption),
		        loop->assumption ? ": " : "", loop->assumption ?: "");
	if (rows)
		add_row(out, STYLE_FAINT, "Writes", "%s", rows);
	free(rows);
}

static void word_farm(const struct plan *plan, const struct loop_finding *loop, struct text *out)
{
	char *summary = farm_summary(plan, loop);
	if (summary)
		add_row(out, STYLE_FAINT, "Skeleton", "%s", summary);
	free(summary);
}

void word_loop(const struct plan *plan, const struct loop_finding *loop, struct text *out)
{
	word_verdict(loop, out);
	word_pragma(loop, out);
	word_dependences(loop, out);
	word_farm(plan, loop, out);
	word_counts(loop, out);
	word_variables(loop, out);
	word_storage(loop, out);
}
