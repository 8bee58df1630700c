#include "tui/words.h"

#include "report/words.h"

static const file_findings *run_files;

void places_use_files(const file_findings *files)
{
	run_files = files;
}

struct place_words short_place(const struct source_place *place)
{
	struct place_words words;
	const char *name = place->file ? file_short_name(run_files, place->file) : place->function ?: "?";
	if (place->file && place->line)
		snprintf(words.text, sizeof(words.text), "%.100s:%u", name, place->line);
	else
		snprintf(words.text, sizeof(words.text), "%.100s", name);
	return words;
}

char *phase_words(const struct phase_finding *phase)
{
	const struct phase_totals *all = &phase->all;
	bool is_linear = phase_is_linear(phase->kind), has_stride = is_linear && all->stride > 1;
	return ph_format("%s, %s, %s%s%s", phase->strict ? "strict" : "relaxed",
	                 figure_counted(all->repeats, "time", "times").text,
	                 figure_counted(all->accesses, is_linear ? "access" : "element",
	                                is_linear ? "accesses" : "elements")
	                         .text,
	                 has_stride ? ", stride " : "", has_stride ? figure_exact(all->stride).text : "");
}

char *work_words(const struct work *work)
{
	char *words = ph_strdup("");
	for (enum action action = 0; action < ACTION_KINDS; action++) {
		if (!work->actions[action].times)
			continue;
		char *longer = ph_format("%s%s%s %s", words, *words ? ", " : "", action_name(action),
		                         figure_count(work->actions[action].times).text);
		free(words);
		words = longer;
	}
	return words;
}

char *dependence_words(const struct carried_record *dependence)
{
	return ph_format("%s on %s, from %s to %s%s%s", dependence_kind_name(dependence->kind),
	                 dependence->object ?: "a value with no name", short_place(&dependence->source).text,
	                 short_place(&dependence->sink).text, dependence->distance ? ", distance " : "",
	                 dependence->distance ? figure_exact(dependence->distance).text : "");
}

void word_hint(const struct hint *hint, struct text *out)
{
	char *place = figure_place(&hint->place);
	text_add(out, STYLE_STRONG, "%s %s", hint->object->about.name ?: "?", hint->reason);
	text_add_labelled(out, STYLE_GOOD, "Advice  ", "%s", hint->advice);
	if (place)
		text_add_labelled(out, STYLE_FAINT, "Where   ", "%s%s%s", place,
		                  hint->place.function ? ", in " : "", hint->place.function ?: "");
	char *gain = gain_words(hint);
	text_add_labelled(out, STYLE_FAINT, "Gain    ", "%s", gain);
	free(gain);
	text_add_labelled(out, STYLE_FAINT, "Rule    ", "%s", hint->kind->summary);
	free(place);
}

static void word_identity(const struct object_finding *object, struct text *out)
{
	const struct event_object *about = &object->about;
	char *place = figure_place(&about->place), *work = work_words(&object->work);
	text_add_labelled(out, STYLE_FAINT, "Type        ", "%s; %s %s", about->type ?: "not known",
	                  storage_name(about->storage), object_kind_name(about->kind));
	if (place)
		text_add_labelled(out, STYLE_FAINT, "Where       ", "%s%s%s", place,
		                  about->place.function ? ", in " : "", about->place.function ?: "");
	text_add_labelled(out, STYLE_FAINT, "Size        ", "%s%s of %s; %s",
	                  about->length_is_bound ? "at most " : "",
	                  figure_counted(object->length, "element", "elements").text,
	                  figure_counted(about->element_size, "byte", "bytes").text,
	                  figure_counted(object->instances, "instance", "instances").text);
	text_add_labelled(out, STYLE_FAINT, "Accesses    ", "%s read, %s written",
	                  figure_exact(object->reads).text, figure_exact(object->writes).text);
	text_add_labelled(out, STYLE_FAINT, "Operations  ", "%s", work);
	free(work);
	free(place);
}

void word_object(const struct findings *findings, const struct object_finding *object, struct text *out)
{
	word_identity(object, out);
	if (object->phases.count)
		text_add_heading(out, "Phases");
	vec_each(phase, &object->phases) {
		char *label = ph_format("%-23s", phase_kind_name(phase->kind)), *totals = phase_words(phase);
		text_add_labelled(out, STYLE_STRONG, label, "%s  %s%s%s%s", short_place(&phase->place).text,
		                  totals, phase->via ? ", by " : "", phase->via ?: "",
		                  phase_is_telling(object, phase) ? "" : "; short enough to be chance");
		free(totals);
		free(label);
	}
	vec_each(hint, &findings->hints)
		if (hint->object == object) {
			text_add_heading(out, hint->kind->id);
			word_hint(hint, out);
		}
}
