#include "source/nest_steps.h"

#include <string.h>

#include "core/sizes.h"

enum { LARGEST_NUMBER = 1 << 24, MOST_STEPS = 32, MOST_WORDS = 2 * STEP_MAX_OPERANDS + 1 };

static const struct form {
	const char *verb, *operands;
	unsigned least_loops, most_loops;
	unsigned most_factors; // its last word has them, with an x between
} forms[VERB_COUNT] = {
	[VERB_INTERCHANGE] = { "interchange", "[LOOP [LOOP]]", 0, 2, 0 },
	[VERB_ORDER] = { "order", "LOOP LOOP...", 2, STEP_MAX_OPERANDS, 0 },
	[VERB_REVERSE] = { "reverse", "[LOOP]", 0, 1, 0 },
	[VERB_TILE] = { "tile", "[LOOP] SIZE[xSIZE...]", 0, 1, STEP_MAX_OPERANDS / 2 },
	[VERB_UNROLL] = { "unroll", "[LOOP] N", 0, 1, 1 },
	[VERB_REROLL] = { "reroll", "[LOOP] N", 0, 1, 1 },
	[VERB_FUSE] = { "fuse", "[LOOP [LOOP]]", 0, 2, 0 },
	[VERB_DISTRIBUTE] = { "distribute", "[LOOP] [at LINE...]", 0, 1, 0 },
	[VERB_SKEW] = { "skew", "[LOOP [LOOP]] [N]", 0, 2, 1 },
	[VERB_SEARCH] = { "search", "[LOOP]", 0, 1, 0 },
};

const char *step_verb(size_t at)
{
	return at < VERB_COUNT ? forms[at].verb : NULL;
}

static enum verb find_verb(const char *word)
{
	enum verb verb = 0;
	while (verb < VERB_COUNT && strcmp(word, forms[verb].verb) != 0)
		verb++;
	return verb;
}

static bool add_numbers(struct nest_step *step, const char *word, unsigned most)
{
	uint64_t numbers[STEP_MAX_OPERANDS];
	size_t count = sizes_parse(word, LARGEST_NUMBER, numbers, most - step->number_count);
	for (size_t at = 0; at < count; at++)
		if (!(step->numbers[step->number_count++] = numbers[at]))
			return false;
	return count;
}

static bool fill(struct nest_step *step, char *const *words, unsigned count)
{
	const struct form *form = &forms[step->verb];
	if (step->verb == VERB_SKEW && (!count || words[count - 1][strspn(words[count - 1], "0123456789")]))
		step->numbers[step->number_count++] = 1;
	else if (form->most_factors && (!count || !add_numbers(step, words[--count], form->most_factors)))
		return false;
	for (unsigned at = 0; at < count; at++) {
		if (step->verb == VERB_DISTRIBUTE && strcmp(words[at], "at") == 0) {
			while (++at < count)
				if (!add_numbers(step, words[at],
				                 ph_min(step->number_count + 1, STEP_MAX_OPERANDS)))
					return false;
			return step->number_count;
		}
		if (step->loop_count == form->most_loops)
			return false;
		step->loops[step->loop_count++] = words[at];
	}
	return step->loop_count >= form->least_loops;
}

static struct ph_error *add_step(struct nest_steps *steps, char *const *words, unsigned count)
{
	struct nest_step step = { .verb = find_verb(words[0]) };
	if (step.verb == VERB_COUNT)
		return ph_error_hint(ph_error_new("there is no transformation named \"%s\"", words[0]),
		                     "they are: interchange, order, reverse, tile, unroll, reroll, fuse, "
		                     "distribute, skew, search");
	if (count == MOST_WORDS || !fill(&step, words + 1, count - 1))
		return ph_error_hint(ph_error_new("the operands of %s are wrong", words[0]),
		                     "its form is: %s %s", words[0], forms[step.verb].operands);
	if (steps->list.count == MOST_STEPS)
		return ph_error_new("there are more than %d steps", MOST_STEPS);
	vec_push(&steps->list, step);
	return NULL;
}

struct ph_error *steps_parse(const char *text, struct nest_steps *ret)
{
	static const char separators[] = " \t\n,;";
	char *words[MOST_WORDS], *rest;
	unsigned count = 0;
	*ret = (struct nest_steps){ .words = ph_strdup(text) };
	for (char *word = strtok_r(ret->words, separators, &rest); word;
	     word = strtok_r(NULL, separators, &rest)) {
		if (count && (find_verb(word) != VERB_COUNT || count == MOST_WORDS)) {
			struct ph_error *err = add_step(ret, words, count);
			if (err)
				return err;
			count = 0;
		}
		words[count++] = word;
	}
	return count ? add_step(ret, words, count) : NULL;
}

void steps_free(struct nest_steps *steps)
{
	free(steps->words);
	vec_free(&steps->list);
}

char *step_text(const struct nest_step *step)
{
	char *text = ph_strdup(forms[step->verb].verb);
	for (unsigned at = 0; at < step->loop_count + step->number_count; at++) {
		unsigned number = at - step->loop_count;
		const char *between = step->verb == VERB_DISTRIBUTE ? number ? " " : " at "
		                      : number                      ? "x"
		                                                    : " ";
		char *longer = at < step->loop_count
		                       ? ph_format("%s %s", text, step->loops[at])
		                       : ph_format("%s%s%u", text, between, step->numbers[number]);
		free(text);
		text = longer;
	}
	return text;
}
