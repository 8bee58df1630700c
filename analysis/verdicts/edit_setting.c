// What the edits need to know of the program's build.
#include "analysis/verdicts/preconditions.h"
#include "source/fortran/statements.h"
#include "source/moved_sources.h"

static bool has_any(const char *options, const char *const *wanted)
{
	while (*wanted && !strstr(options, *wanted))
		wanted++;
	return *wanted;
}

static void add_options(struct edit_setting *setting, const char *options, bool is_fortran)
{
	static const char *const loose[] = { "-ffast-math", "-Ofast", "-fassociative-math",
		                             "-funsafe-math-optimizations", NULL };
	static const char *const fusing[] = { "-mfma", "-mavx512", NULL };
	static const char *const stacking[] = { "-fopenmp", "-frecursive", "-fmax-stack-var-size",
		                                "-fno-automatic", NULL };
	const char *target = strstr(options, "-march=");
	setting->has_fast_math |= has_any(options, loose);
	bool is_baseline =
		!target || after_word(target, "-march=x86-64 ") || after_word(target, "-march=x86-64-v2");
	setting->may_fuse |=
		(has_any(options, fusing) || !is_baseline) && !strstr(options, "-ffp-contract=off");
	setting->has_locals_on_stack |= is_fortran && has_any(options, stacking);
}

static struct fortran_source *source_at(struct edit_setting *setting, struct catalog *catalog,
                                        const char *path)
{
	char *moved = moved_source(path);
	path = catalog_string(catalog, moved ?: path);
	free(moved);
	vec_each(source, &setting->fortran_sources)
		if (source->path == path)
			return source;
	return vec_push(&setting->fortran_sources, (struct fortran_source){ .path = path });
}

void edit_setting_add_build(struct edit_setting *setting, struct catalog *catalog,
                            const struct unit_build *build)
{
	add_options(setting, build->producer ?: "", build->is_fortran);
	add_options(setting, build->flags ?: "", false);
	bool is_unrecorded = !strstr(build->producer ?: "", " -");
	setting->may_hide_fast_math |= is_unrecorded && !strstr(build->flags ?: "", "-fno-fast-math");
	setting->may_hide_fusing |= is_unrecorded && !strstr(build->flags ?: "", "-ffp-contract=off");
	if (!build->is_fortran || !build->path)
		return;
	struct fortran_source *source = source_at(setting, catalog, build->path);
	source->producer = catalog_string(catalog, build->producer);
	source->directory = catalog_string(catalog, build->directory);
}

void edit_setting_add_file(struct edit_setting *setting, struct catalog *catalog, const char *path)
{
	if (path && fortran_is_source(path))
		source_at(setting, catalog, path);
}

const char *edit_setting_producer(const struct edit_setting *setting, const char *path)
{
	const char *producer = NULL;
	for (size_t at = 0; setting && at < setting->fortran_sources.count; at++) {
		const struct fortran_source *source = &setting->fortran_sources.items[at];
		bool is_alike =
			source_form_of(source->path, NULL).is_fixed == source_form_of(path, NULL).is_fixed;
		if (source->producer && (strcmp(source->path, path) == 0 || (!producer && is_alike)))
			producer = source->producer;
	}
	return producer;
}
