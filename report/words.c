#include "report/words.h"

#include <math.h>

char *short_place_words(const file_findings *files, const struct source_place *place)
{
	struct source_place shorter = *place;
	shorter.file = place->file ? file_short_name(files, place->file) : NULL;
	return figure_place(&shorter);
}

const char *medium_name(enum medium medium)
{
	static const char *const names[MEDIUM_KINDS] = { "register", "stack",   "static",
		                                         "heap",     "library", "io" };
	return names[medium];
}

struct figure figure_part(double part, double whole)
{
	enum { PARTS = 1 << 30 };
	return figure_share(whole > 0 ? (uint64_t)ceil(fmin(1, part / whole) * PARTS) : 0, PARTS);
}

char *gain_words(const struct hint *hint)
{
	if (!hint->gain)
		return ph_strdup("no gain expected");
	struct figure share = figure_part(hint->gain, 1);
	const char *whole = hint->is_of_part ? "the traced part" : "the run";
	return hint->cores ? ph_format("could save %s of %s on %u cores", share.text, whole, hint->cores)
	                   : ph_format("could save %s of %s", share.text, whole);
}

static bool is_named_earlier(const struct function_finding *function, const struct object_share *share)
{
	for (const struct object_share *earlier = function->objects.items; earlier < share; earlier++)
		if (earlier->object->about.name == share->object->about.name)
			return true;
	return false;
}

char *function_objects_words(const struct function_finding *function, size_t most)
{
	char *words = ph_strdup("");
	size_t listed = 0;
	vec_each(share, &function->objects) {
		if (is_named_earlier(function, share))
			continue;
		char *longer = listed == most ? ph_format("%s and more", words)
		                              : ph_format("%s%s%s", words, listed ? ", " : "",
		                                          share->object->about.name ?: "?");
		free(words);
		words = longer;
		if (listed++ == most)
			break;
	}
	return words;
}

char *caller_words(const struct caller *caller)
{
	return ph_format("%s %s", caller->is_inlined ? "inlined into" : "called by", caller->place.function);
}
