// The run's source files: where each lies, and a short name that tells it from the others.
#include "analysis/profile/parts.h"
#include "analysis/verdicts/findings.h"

static void add_file(struct u64_map *by_name, const char *name, const char *path)
{
	struct file_finding *known = u64_map_get(by_name, (uintptr_t)name);
	if (known)
		known->path = known->path ?: path;
	else if (name)
		u64_map_put(by_name, (uintptr_t)name,
		            ph_memdup(&(struct file_finding){ name, path, NULL }, sizeof(*known)));
}

static void gather(const struct profiler *profiler, const struct catalog *catalog,
                   const struct findings *findings, struct u64_map *by_name)
{
	vec_each(site, &catalog->sites)
		add_file(by_name, catalog->lines.items[site->line].place.file,
		         site->id < profiler->origins.count ? profiler->origins.items[site->id].path : NULL);
	vec_each(call, &profiler->inlined_calls)
		add_file(by_name, call->file, NULL);
	vec_each(object, &findings->objects)
		add_file(by_name, object->about.place.file, NULL);
	if (findings->loops)
		vec_each(loop, &findings->loops->loops)
			add_file(by_name, loop->about.place.file, loop->about.path);
}

static const char *longest_name(const struct file_finding *file)
{
	return file->path ?: file->name;
}

static size_t common_ending(const char *a, const char *b)
{
	size_t a_length = strlen(a), b_length = strlen(b), common = 0;
	while (common < ph_min(a_length, b_length) && a[a_length - common - 1] == b[b_length - common - 1])
		common++;
	return common;
}

/** Reads them from their ends, so that each one's neighbours are the files most like it. */
static int by_ending(const void *left, const void *right)
{
	const char *a = longest_name(left), *b = longest_name(right);
	size_t common = common_ending(a, b), a_rest = strlen(a) - common, b_rest = strlen(b) - common;
	return (a_rest ? a[a_rest - 1] : 0) - (b_rest ? b[b_rest - 1] : 0);
}

static void shorten_names(file_findings *files)
{
	vec_sort(files, by_ending);
	vec_each(file, files) {
		const char *name = longest_name(file);
		size_t before = file > files->items ? common_ending(name, longest_name(file - 1)) : 0;
		size_t after = file < &vec_last(files) ? common_ending(name, longest_name(file + 1)) : 0;
		const char *slash = memrchr(name, '/', strlen(name) - ph_max(before, after));
		file->short_name = slash ? slash + 1 : name;
	}
}

static int by_name_address(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct file_finding *)left)->name,
		  b = (uintptr_t)((const struct file_finding *)right)->name;
	return (a > b) - (a < b);
}

void find_files(const struct profiler *profiler, const struct catalog *catalog, struct findings *findings)
{
	file_findings *files = &findings->profile.files;
	struct u64_map by_name = { 0 };
	gather(profiler, catalog, findings, &by_name);
	u64_map_each(slot, &by_name)
		vec_push(files, *(struct file_finding *)slot->value);
	u64_map_free(&by_name, free);
	shorten_names(files);
	vec_sort(files, by_name_address);
}

const struct file_finding *file_named(const file_findings *files, const char *name)
{
	return files && files->count ? bsearch(&(struct file_finding){ .name = name }, files->items,
	                                       files->count, vec_item_size(files), by_name_address)
	                             : NULL;
}

const char *file_short_name(const file_findings *files, const char *name)
{
	const struct file_finding *file = file_named(files, name);
	return file ? file->short_name : basename(name);
}
