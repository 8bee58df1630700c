#include "analysis/verdicts/coverage.h"

#include <ctype.h>

#include "core/text.h"

enum { MOST_SITE_LINES = 200 };

struct line {
	uint32_t flags;
	VEC(struct covered_call) calls;
};

static uint64_t key_of(const char *file, uint32_t line)
{
	const char *name = basename(file);
	return loop_source_digest(name, strlen(name)) + line;
}

static struct line *line_at(struct coverage *coverage, const char *file, uint32_t number)
{
	struct line *line = u64_map_get(&coverage->lines, key_of(file, number));
	if (!line)
		u64_map_put(&coverage->lines, key_of(file, number), line = ph_new(struct line));
	return line;
}

void coverage_add(struct coverage *coverage, struct catalog *catalog, const struct coverage_record *record)
{
	vec_each(line, &record->lines)
		line_at(coverage, record->path, line->line)->flags |= line->flags;
	vec_each(call, &record->calls) {
		struct line *line = line_at(coverage, record->path, call->line);
		vec_push(&line->calls, *call)->callee = catalog_string(catalog, call->callee);
	}
}

/** The sites of all the functions of one name. */
struct function {
	VEC(struct text_site) sites;
};

// The source and the machine differ in scopes, case, template arguments and a clone's suffix.
static uint64_t key_of_name(const char *name)
{
	const char *end = name + strcspn(name, "<.[(@"), *colon = memrchr(name, ':', end - name);
	uint64_t key = 0;
	while (end > name && end[-1] == '_')
		end--;
	for (name = colon ? colon + 1 : name; name < end; name++)
		key = u64_mix(key + tolower((unsigned char)*name));
	return key;
}

void coverage_add_function(struct coverage *coverage, struct catalog *catalog,
                           const struct function_record *record)
{
	struct function *function = u64_map_get(&coverage->functions, key_of_name(record->name));
	if (!function)
		u64_map_put(&coverage->functions, key_of_name(record->name),
		            function = ph_new(struct function));
	vec_each(site, &record->sites) {
		struct text_site *kept = vec_push(&function->sites, *site);
		kept->file = catalog_string(catalog, site->file);
		kept->callee = catalog_string(catalog, site->callee);
		kept->prevented_by = kept->fits_if = kept->through = NULL;
	}
}

static void function_free(void *function)
{
	vec_free(&((struct function *)function)->sites);
	free(function);
}

static void line_free(void *line)
{
	vec_free(&((struct line *)line)->calls);
	free(line);
}

void coverage_free(struct coverage *coverage)
{
	u64_map_free(&coverage->lines, line_free);
	u64_map_free(&coverage->functions, function_free);
}

/** The machine's name may have scopes before it, and template arguments, underscores or a clone's number
 * after. */
static bool may_be_call_of(const char *machine, const char *text)
{
	if (!machine || !text || !*text)
		return true;
	for (const char *at = machine; (at = strcasestr(at, text)); at++)
		if ((at == machine || strchr(":_", at[-1])) && strchr("<._@[", at[strlen(text)]))
			return true;
	return false;
}

/** What the lines of a site have between them. */
struct sighting {
	uint32_t flags;
	bool has_idle_call, has_run_call, has_vector_call;
	bool has_idle_own_call, has_run_own_call; // of the site's function
};

static struct sighting sighting_of(const struct coverage *coverage, const struct text_site *site)
{
	struct sighting seen = { 0 };
	for (uint32_t more = 0; more <= ph_min(site->last_line - site->first_line, MOST_SITE_LINES); more++) {
		const struct line *line =
			u64_map_get(&coverage->lines, key_of(site->file, site->first_line + more));
		for (size_t at = 0; line && at < line->calls.count; at++) {
			const struct covered_call *call = &line->calls.items[at];
			*(call->has_run ? &seen.has_run_call : &seen.has_idle_call) = true;
			seen.has_vector_call |= starts_with(call->callee ?: "", "_ZGV");
			if (!call->is_inlined && may_be_call_of(call->callee, site->callee))
				*(call->has_run ? &seen.has_run_own_call : &seen.has_idle_own_call) = true;
		}
		seen.flags |= line ? line->flags : 0;
	}
	return seen;
}

static enum run_class coverage_of_store(const struct sighting *seen)
{
	if (seen->flags & (LINE_STORED | LINE_INLINED_STORE))
		return RUN_DISJOINT;
	if (seen->flags & LINE_SKIPPED_STORE)
		return RUN_NEVER_RAN;
	return seen->has_run_call ? RUN_DISJOINT : seen->has_idle_call ? RUN_NEVER_RAN : RUN_UNSEEN;
}

uint32_t coverage_flags_of_kin(const struct coverage *coverage, const struct text_site *site)
{
	struct text_site kin = { .file = site->file,
		                 .first_line = site->kin.first,
		                 .last_line = site->kin.last };
	return site->kin.last ? sighting_of(coverage, &kin).flags : 0;
}

enum run_class coverage_of_site(const struct coverage *coverage, const struct text_site *site,
                                bool is_in_loop)
{
	struct sighting seen = sighting_of(coverage, site);
	if (coverage_flags_of_kin(coverage, site) & (LINE_STORED | LINE_STORED_NEAR))
		return RUN_DISJOINT;
	if (!(seen.flags & LINE_RAN))
		return seen.flags & LINE_SKIPPED || !is_in_loop ? RUN_NEVER_RAN : RUN_UNSEEN;
	if (site->kind == SITE_STORE)
		return coverage_of_store(&seen);
	if (seen.has_run_own_call || seen.has_idle_own_call)
		return seen.has_run_own_call ? RUN_DISJOINT : RUN_NEVER_RAN;
	if (site->kind == SITE_CALL && site->callee) // inlined, so its state may never reach memory
		return RUN_UNSEEN;
	// The compiler may call another function of the library in its place, or have its text.
	bool is_at_hand = seen.has_run_call || seen.flags & LINE_INLINED_STORE || !seen.has_idle_call;
	return is_at_hand ? RUN_DISJOINT : RUN_NEVER_RAN;
}

const struct text_site *coverage_untaken(const struct coverage *coverage, const char *function)
{
	VEC(const char *) pending = { 0 };
	struct u64_map seen = { 0 };
	const struct text_site *found = NULL;
	for (vec_push(&pending, function); pending.count && !found;) {
		uint64_t key = key_of_name(pending.items[--pending.count] ?: "");
		struct function *known = u64_map_get(&coverage->functions, key);
		if (!known || u64_map_get(&seen, key))
			continue;
		u64_map_put(&seen, key, known);
		vec_each(site, &known->sites)
			if (site->kind == SITE_CALL)
				vec_push(&pending, site->callee);
			else if (!found && coverage_of_site(coverage, site, false) == RUN_NEVER_RAN)
				found = site;
	}
	u64_map_free(&seen, NULL);
	vec_free(&pending);
	return found;
}

bool coverage_has_idle_part(const struct coverage *coverage, const struct text_site *site)
{
	struct sighting seen = sighting_of(coverage, site);
	return seen.flags & LINE_SKIPPED_STORE || seen.has_idle_call;
}

bool coverage_has_vector_math(const struct coverage *coverage, const struct text_site *lines)
{
	return sighting_of(coverage, lines).has_vector_call;
}

uint32_t coverage_flags(const struct coverage *coverage, const struct text_site *site)
{
	return sighting_of(coverage, site).flags;
}
