#include "dwarf/select/selector_advice.h"

#include <ctype.h>
#include <errno.h>

enum { MAX_OFFERED = 8, MAX_COMPARED = 64, FAR = MAX_COMPARED };

/** The first few of some names, separated by commas. */
struct offer {
	char *text;
	size_t count;
};

static void offer_name(struct offer *offer, const char *name)
{
	if (offer->count++ >= MAX_OFFERED)
		return;
	char *longer = offer->text ? ph_format("%s, %s", offer->text, name) : ph_strdup(name);
	free(offer->text);
	offer->text = longer;
}

static void offer_variable(struct offer *offer, const variable_copies *list, size_t index)
{
	char *spelling = offer->count < MAX_OFFERED ? variable_spelling(list, index) : NULL;
	offer_name(offer, spelling);
	free(spelling);
}

/** Frees the offer, which must not be empty. */
static struct ph_error *hint_offer(struct ph_error *err, const char *lead, struct offer *offer)
{
	if (offer->count > MAX_OFFERED)
		ph_error_hint(err, "%s: %s, and %zu more", lead, offer->text, offer->count - MAX_OFFERED);
	else
		ph_error_hint(err, "%s: %s", lead, offer->text);
	free(offer->text);
	return err;
}

static bool same_letter(char a, char b)
{
	return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/** Insertions, deletions, replacements and swaps of neighbours, whatever the case. */
static unsigned edit_distance(const char *a, size_t length_a, const char *b, size_t length_b)
{
	uint8_t cost[MAX_COMPARED + 1][MAX_COMPARED + 1];
	for (size_t i = 0; i <= length_a; i++)
		for (size_t j = 0; j <= length_b; j++) {
			unsigned best = i + j;
			if (i && j) {
				best = ph_min(cost[i - 1][j], cost[i][j - 1]) + 1U;
				best = ph_min(best, cost[i - 1][j - 1] +
				                            (unsigned)!same_letter(a[i - 1], b[j - 1]));
			}
			if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
			    same_letter(a[i - 2], b[j - 1]))
				best = ph_min(best, cost[i - 2][j - 2] + 1U);
			cost[i][j] = best;
		}
	return cost[length_a][length_b];
}

/** FAR if nobody would have meant `name`. One that contains `wanted` comes after the near misses. */
static unsigned nearness(const char *wanted, const char *name)
{
	size_t wanted_length = strlen(wanted), length = strlen(name);
	if (wanted_length > MAX_COMPARED || length > MAX_COMPARED)
		return strcmp(wanted, name) == 0 ? 0 : FAR;
	unsigned allowed = (wanted_length + 2) / 3,
		 distance = edit_distance(wanted, wanted_length, name, length);
	if (distance <= allowed)
		return distance;
	return wanted_length >= 3 && strcasestr(name, wanted) ? allowed + 1 : FAR;
}

static void offer_nearest_variables(const variable_copies *list, const char *wanted, struct offer *offer)
{
	unsigned best = FAR, distance = FAR;
	VEC(size_t) nearest = { 0 };
	for (size_t i = 0; i < list->count; i = variables_next_declaration(list, i)) {
		if (!i || strcmp(list->items[i].name, list->items[i - 1].name) != 0)
			distance = nearness(wanted, list->items[i].name);
		if (distance < best)
			nearest.count = 0;
		best = ph_min(best, distance);
		if (distance == best && distance != FAR)
			vec_push(&nearest, i);
	}
	vec_each(index, &nearest)
		offer_variable(offer, list, *index);
	vec_free(&nearest);
}

static struct ph_error *no_such_variable(const struct name_query *query)
{
	if (query->line)
		return ph_error_new("no variable %s is declared at %s:%u", query->path, query->file,
		                    query->line);
	if (query->file)
		return ph_error_new("no variable is named %s in %s", query->path, query->file);
	return ph_error_new("no %svariable is named %s", query->only_global ? "global " : "", query->path);
}

struct ph_error *advise_unknown_variable(const struct name_query *query, struct module *const *modules,
                                         size_t module_count)
{
	variable_copies list = { 0 };
	struct offer offer = { 0 };
	variables_list(modules, module_count, &list);
	offer_nearest_variables(&list, query->name, &offer);
	vec_free(&list);
	struct ph_error *err = no_such_variable(query);
	err->os_error = ENOENT;
	for (size_t i = 0; i < module_count; i++) {
		struct ph_error *missing = module_missing_debug_info(modules[i]);
		if (!missing && module_is_damaged(modules[i]))
			missing = ph_error_new("the debug information of %s is damaged; build it again",
			                       module_info(modules[i])->path);
		if (!missing)
			continue;
		ph_error_hint(err, "%s", missing->message);
		ph_error_free(missing);
		free(offer.text);
		return err;
	}
	if (offer.count)
		return hint_offer(err, "the nearest names", &offer);
	return ph_error_hint(err, "`phtrace vars PROG` lists what can be traced; the compiler may have "
	                          "removed an unused variable");
}

static void offer_matches(const struct name_query *query, const variable_copies *list, struct offer *offer)
{
	variable_copies found = { 0 };
	variables_filter(query, list->items, list->count, &found);
	// The filter keeps the list's order, so one pass finds each match in it.
	size_t match = 0;
	for (size_t first = 0, next; first < list->count && match < found.count; first = next) {
		size_t matches_before = match;
		next = variables_next_declaration(list, first);
		for (size_t i = first; i < next && match < found.count; i++)
			match += found.items[match].variable == list->items[i].variable;
		if (match > matches_before)
			offer_variable(offer, list, first);
	}
	vec_free(&found);
}

struct ph_error *advise_ambiguous_variable(const struct name_query *query, struct module *const *modules,
                                           size_t module_count)
{
	variable_copies list = { 0 };
	struct offer offer = { 0 };
	variables_list(modules, module_count, &list);
	offer_matches(query, &list, &offer);
	vec_free(&list);
	struct ph_error *err = ph_error_new("%s is ambiguous: several variables have that name", query->path);
	if (offer.count)
		return hint_offer(err, "name one of these", &offer);
	return ph_error_hint(err, "add the place of its declaration, as in 'file.c:12'::%s", query->path);
}

struct ph_error *advise_unknown_member(const char *owner, const struct type *type, const char *wanted,
                                       const name_list *members)
{
	unsigned best = FAR;
	for (size_t i = 0; i < members->count; i++) {
		unsigned distance = nearness(wanted, members->items[i]);
		best = ph_min(best, distance);
	}
	struct offer offer = { 0 };
	for (size_t i = 0; i < members->count; i++)
		if (nearness(wanted, members->items[i]) == best)
			offer_name(&offer, members->items[i]);
	struct ph_error *err =
		ph_error_new("%s (%s) has no member %s that can be traced", owner, type_name(type), wanted);
	if (offer.count)
		return hint_offer(err, best == FAR ? "its members" : "the nearest members", &offer);
	return ph_error_hint(err, "trace all of it: -var '%s'", owner);
}
