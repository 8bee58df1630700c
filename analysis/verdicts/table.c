// The one place where what the text shows and what the run shows are weighed.
#include <stdio.h>

#include "analysis/verdicts/storage.h"

enum {
	NEVER_RAN = 1 << RUN_NEVER_RAN,
	UNSEEN = 1 << RUN_UNSEEN,
	DISJOINT = 1 << RUN_DISJOINT,
	INDUCTION = 1 << RUN_INDUCTION,
	FOLD = 1 << RUN_FOLD,
	PRIVATE = 1 << RUN_PRIVATE,
	OVERWRITTEN = 1 << RUN_OVERWRITTEN,
	SUSPECT = 1 << RUN_SUSPECT,
	REGISTER = 1 << RUN_REGISTER,
	OWN_FLOW = 1 << RUN_OWN_FLOW,
	// What the text proves needs no help from the run, and an optimiser may keep anything in a register.
	SILENT = NEVER_RAN | UNSEEN | DISJOINT | SUSPECT | REGISTER,
	NO_FLOW = PRIVATE | OVERWRITTEN,
};

static const struct rule {
	enum text_class text;
	unsigned runs;
	struct resolution resolution;
} rules[] = {
	{ TEXT_DISJOINT, SILENT, { REMEDY_SHARED, true } },
	{ TEXT_INDUCTION, SILENT | NO_FLOW | INDUCTION | FOLD | OWN_FLOW, { REMEDY_INDUCTION, true } },
	{ TEXT_PRIVATE, SILENT | NO_FLOW, { REMEDY_PRIVATE, true } },
	// The text knows forms of a fold that the machine code hides, such as a call of std::max.
	{ TEXT_FOLD, SILENT | NO_FLOW | INDUCTION | FOLD | OWN_FLOW, { REMEDY_REDUCTION, true } },
	{ TEXT_SCATTER, DISJOINT, { REMEDY_SHARED, false } },
	{ TEXT_SCATTER, SILENT | NO_FLOW | INDUCTION | FOLD | OWN_FLOW, { REMEDY_REDUCTION, true } },
	{ TEXT_ALIASED_FOLD, NO_FLOW | FOLD | OWN_FLOW, { REMEDY_REDUCTION, false } },
	{ TEXT_APART, DISJOINT, { REMEDY_SHARED, false } },
	{ TEXT_REUSED, UNSEEN | DISJOINT | PRIVATE, { REMEDY_PRIVATE, false } },
	{ TEXT_COPYABLE, PRIVATE, { REMEDY_PRIVATE, false } },
	{ TEXT_COPYABLE, DISJOINT, { REMEDY_SHARED, false } },
	{ TEXT_UNKNOWN, DISJOINT, { REMEDY_SHARED, false } },
	// A fold in a form that the text does not know, which no clause would match.
	{ TEXT_ABSENT, FOLD, { REMEDY_REDUCTION, false } },
	{ TEXT_REUSED, FOLD, { REMEDY_REDUCTION, false } },
	{ TEXT_COPYABLE, FOLD, { REMEDY_REDUCTION, false } },
	{ TEXT_UNKNOWN, FOLD, { REMEDY_REDUCTION, false } },
	// The text also uses it in another way, perhaps in a branch that did not run.
	{ TEXT_CARRIED, FOLD, { REMEDY_DOUBTED, false } },
	// Only the text could say whether a clause removes these.
	{ TEXT_UNREAD, INDUCTION | FOLD | PRIVATE, { REMEDY_DOUBTED, false } },
};

struct resolution remedy_for(enum text_class text, enum run_class run)
{
	if (run == RUN_PER_THREAD)
		return (struct resolution){ REMEDY_HAND_OVER, false };
	if (run == RUN_SWITCHED_OFF)
		return (struct resolution){ REMEDY_SWITCH, true };
	for (size_t at = 0; at < ARRAY_LENGTH(rules); at++)
		if (rules[at].text == text && rules[at].runs >> run & 1)
			return rules[at].resolution;
	bool shows_none = (NEVER_RAN | UNSEEN | DISJOINT | SUSPECT) >> run & 1;
	return (struct resolution){ shows_none ? REMEDY_DOUBTED : REMEDY_BLOCKED, false };
}

const char *remedy_name(enum remedy remedy)
{
	static const char *const names[REMEDIES] = { "shared",    "induction", "private",
		                                     "reduction", "condition", "hand-over" };
	return names[remedy];
}

const char *storage_role_name(const struct storage_row *row)
{
	static const char *const names[REMEDIES] = { "disjoint",     "induction",  "private", "fold",
		                                     "switched-off", "per-thread", "unknown", "carried" };
	// Scratch that no copy can be made of is private all the same.
	return names[row->resolution.remedy == REMEDY_BLOCKED && row->run == RUN_PRIVATE
	                     ? REMEDY_PRIVATE
	                     : row->resolution.remedy];
}

char *storage_title(const struct storage_row *row)
{
	if (row->written || !row->site)
		return ph_strdup(row->name ?: "unnamed memory");
	return row->name ? ph_format("%s()", row->name)
	                 : ph_format("the call on line %u", row->site->first_line);
}

/** As a pointer and what it leads to do. */
static bool reads_like_earlier(const struct storage_row *rows, const struct storage_row *row)
{
	bool is_unnamed = !row->name && !row->site;
	for (; (row->written || is_unnamed) && rows < row; rows++)
		if ((is_unnamed ? !rows->site : rows->written != NULL) && rows->name == row->name &&
		    rows->run == row->run && rows->resolution.remedy == row->resolution.remedy)
			return true;
	return false;
}

static void put_group(FILE *out, const struct storage_row *rows, size_t count, enum remedy remedy,
                      bool needs_copy)
{
	bool is_open = false;
	for (const struct storage_row *row = rows; row < rows + count; row++) {
		if (row->resolution.remedy != remedy || reads_like_earlier(rows, row) ||
		    needs_copy != (remedy == REMEDY_BLOCKED && row->run == RUN_PRIVATE))
			continue;
		char *title = storage_title(row);
		if (is_open)
			fprintf(out, ", %s", title);
		else
			fprintf(out, "%s%s: %s", ftell(out) ? "; " : "",
			        needs_copy ? "shared scratch" : storage_role_name(row), title);
		is_open = true;
		free(title);
	}
}

char *storage_summary(const struct storage_row *rows, size_t count)
{
	char *text = NULL;
	size_t size;
	FILE *out = count ? open_memstream(&text, &size) : NULL;
	if (!out)
		return NULL;
	for (enum remedy remedy = REMEDIES; remedy--;) {
		put_group(out, rows, count, remedy, false);
		put_group(out, rows, count, remedy, true);
	}
	if (fclose(out) != 0)
		ph_out_of_memory();
	return text;
}
