#include "patch/edits/patch.h"

#include <ctype.h>
#include <errno.h>

#include "analysis/verdicts/order.h"
#include "analysis/verdicts/recursion.h"
#include "core/utf8.h"
#include "events/figures.h"
#include "patch/edits/declarations.h"
#include "patch/edits/files.h"
#include "patch/edits/nests.h"
#include "patch/edits/order.h"
#include "patch/edits/regions.h"
#include "patch/edits/saves.h"

static const char SHARES_LINE[] = "it shares a line with another loop that is changed";

struct patch {
	const struct loop_findings *findings;
	struct patch_choice choice;
	FILE *notes;
	struct file_set sources;
	struct patch_summary *summary;
	size_t unpaid_loops, ordered_loops; // the second would pay with -reassociate
};

__attribute__((format(printf, 2, 3))) static void note(const struct patch *patch, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text = ph_vformat(format, arguments), *printable = utf8_printable(text, true);
	va_end(arguments);
	fprintf(patch->notes, "phtrace: %s\n", printable);
	free(printable);
	free(text);
}

static void note_skipped(const struct patch *patch, const struct loop_finding *loop, const char *why)
{
	const struct source_place *place = &loop->about.place;
	note(patch, "skipped the loop at %s:%u: %s", place->file ? place->file : "?", place->line, why);
}

// What stands for its edit, or NULL.
static const char *edit_words(const struct loop_finding *loop)
{
	if (loop->farm.is_ordered)
		return ordering_words(loop->ordering);
	return !edit_maker_of(loop) ? NULL : loop->farm.packet_pragma ?: loop->pragma ?: loop->why_no_pragma;
}

// Fortran's offset is that of the statement, which may start with the construct's name.
static bool fits(const struct loop_finding *loop, const byte_buffer *text)
{
	uint64_t offset = loop->source->offset;
	if (offset >= text->count || !declarations_fit(loop, text) || strpbrk(edit_words(loop), "\r\n"))
		return false;
	if (loop->recursion)
		return true;
	const char *keyword = loop->farm.is_ordered && text->items[offset] == 'w' ? "while" : "for";
	return loop->about.is_fortran ? isalnum(text->items[offset])
	                              : text->count - offset >= strlen(keyword) &&
	                                        memcmp(text->items + offset, keyword, strlen(keyword)) == 0;
}

static bool is_same_text(const struct loop_finding *a, const struct loop_finding *b)
{
	return a->source->digest == b->source->digest && a->source->offset == b->source->offset &&
	       strcmp(a->about.path, b->about.path) == 0;
}

static bool is_edited(const struct patch *patch, const struct loop_finding *loop)
{
	vec_each(other, &patch->summary->loops)
		if (is_same_text(*other, loop))
			return true;
	return false;
}

// The user who asks for all loops, or for one, has overruled the question whether they pay.
const char *patch_size_test(struct patch_choice choice, const struct loop_finding *loop)
{
	return choice.all || choice.only || loop->farm.nest ? NULL : loop->farm.size_test;
}

static const char *make_edit(const struct patch *patch, const struct loop_finding *loop,
                             struct source_file *file, struct insertion *ret, insertion_list *others)
{
	struct loop_finding tested = *loop;
	bool is_tested = patch_size_test(patch->choice, loop);
	if (is_tested) {
		tested.conditions = (typeof(tested.conditions)){ 0 };
		vec_each(condition, &loop->conditions)
			vec_push(&tested.conditions, *condition);
		vec_push(&tested.conditions, loop->farm.size_test);
		tested.pragma = loop->pragma ? edit_directive(&tested, loop_edit(loop), NULL) : NULL;
	}
	const char *why_not = edit_maker_of(loop)->make(
		&(struct edit_site){ &tested, &file->text, &file->names, NULL, others }, ret);
	if (is_tested) {
		vec_free(&tested.conditions);
		free(tested.pragma);
	}
	return why_not;
}

static const struct copy_facts *fortran_copy(const struct handled *handled)
{
	return handled->copy && handled->copy->home ? handled->copy : NULL;
}

static const char *why_homeless(const struct loop_finding *loop)
{
	bool are_found = true;
	vec_each(handled, &loop_edit(loop)->variables)
		if (fortran_copy(handled)) {
			static_homes homes = homes_of_copy(loop, handled->copy);
			are_found &= homes.count > 0;
			static_homes_free(&homes);
		}
	return are_found ? NULL : "it needs a threadprivate variable, whose declaration was not found";
}

static uint32_t hazards_of(const struct loop_finding *loop)
{
	return (loop->farm.is_ordered ? &loop->ordering->rest : loop)->edits.facts.hazards;
}

static size_t pass_count(const struct loop_finding *loop)
{
	return loop->farm.is_ordered && loop->ordering->kind == ORDER_BANDS
	               ? loop->ordering->facts.bands.passes.count
	               : 0;
}

static const char *edit_passes(const struct loop_finding *loop, struct source_file *const *files,
                               change_list *changes)
{
	const char *why_not = NULL;
	for (size_t at = 0; !why_not && at < pass_count(loop); at++) {
		struct loop_finding pass = *loop->ordering->passes[at];
		struct source_file *file = files[at];
		insertion_list insertions = { 0 };
		pass.edits = loop->ordering->rest.edits;
		why_not = edit_pass(&(struct edit_site){ &pass, &file->text, &file->names, NULL, NULL },
		                    &loop->ordering->facts.bands.passes.items[at], &insertions);
		changes_add(changes, file, &insertions);
	}
	return why_not;
}

static const char *make_changes(struct patch *patch, const struct loop_finding *loop, const file_list *files,
                                change_list *changes, insertion_list *others)
{
	struct source_file *file = files->items[0];
	struct insertion insertion;
	const char *why_not = why_homeless(loop) ?: make_edit(patch, loop, file, &insertion, others);
	if (why_not)
		return why_not;
	vec_push(changes, (struct change_of_file){ file, insertion });
	if (hazards_of(loop) & HAZARD_USES_LINES && insertion.is_verbatim && insertion.end > insertion.offset)
		return "it uses __LINE__, which its rewrite would change";
	if (pass_count(loop))
		changes_add(changes, file, others);
	return edit_passes(loop, files->items + 1, changes) ?: changes_collide(changes) ? SHARES_LINE : NULL;
}

// The first file is the loop's, and the others are those of its passes.
static void edit(struct patch *patch, const struct loop_finding *loop, const file_list *files)
{
	struct source_file *file = files->items[0];
	change_list changes = { 0 };
	insertion_list others = { 0 };
	if (is_edited(patch, loop))
		return;
	const char *why_not = make_changes(patch, loop, files, &changes, &others);
	// Without one of these, the program only stays serial there.
	changes_add(&changes, file, &others);
	if (why_not) {
		changes_drop(&changes);
		note_skipped(patch, loop, why_not);
		return;
	}
	changes_make(&changes);
	file_set_widen(&patch->sources, loop->about.directory);
	file->keeps_numbers |= hazards_of(loop) & HAZARD_FILE_USES_LINES;
	patch->summary->has_directives = true;
	vec_push(&file->loops, loop);
	vec_push(&patch->summary->loops, loop);
}

static const struct nest_change *nest_of(const struct patch *patch, const struct loop_finding *loop)
{
	return patch->choice.nest
	               ?: patch->choice.all || patch->choice.only || !loop->farm.is_patched ? NULL
	                                                                                    : loop->farm.nest;
}

static void rewrite_nest(struct patch *patch, const struct loop_finding *loop, struct source_file *file)
{
	const struct nest_change *nest = nest_of(patch, loop);
	if (!source_file_insert(file, nest_insertion(loop, nest, &file->text))) {
		note_skipped(patch, loop, SHARES_LINE);
		return;
	}
	file_set_widen(&patch->sources, loop->about.directory);
	vec_push(&patch->summary->loops, loop);
	patch->summary->nests++;
	patch->summary->has_directives |= nest->threaded_share > 0;
}

static bool is_in_part(const struct patch_choice *choice, const struct loop_finding *loop)
{
	for (size_t at = 0; at < choice->part_count; at++)
		if (choice->part[at] == loop)
			return true;
	return !choice->part_count;
}

static struct ph_error *open_source(struct patch *patch, const struct loop_finding *loop, uint64_t digest,
                                    file_list *files)
{
	struct source_file *file;
	struct ph_error *err = file_set_open(&patch->sources, loop->about.path, &file);
	if (err)
		return err;
	vec_push(files, file);
	if (loop_source_digest(file->text.items, file->text.count) != digest)
		return ph_error_hint(ph_error_new("%s has changed since it was traced", file->path),
		                     "build and trace the program again, or put the file back as it was");
	return NULL;
}

static struct ph_error *add_pragma(struct patch *patch, const struct loop_finding *loop)
{
	if (!is_in_part(&patch->choice, loop))
		return NULL;
	const struct nest_change *nest = nest_of(patch, loop);
	file_list files = { 0 };
	struct ph_error *err = open_source(patch, loop, nest ? nest->digest : loop->source->digest, &files);
	for (size_t at = 0; !err && at < pass_count(loop); at++)
		err = open_source(patch, loop->ordering->passes[at],
		                  loop->ordering->passes[at]->source->digest, &files);
	struct source_file *file = err ? NULL : files.items[0];
	if (file && (nest ? !nest_fits(&nest->edit, &file->text) : !fits(loop, &file->text)))
		err = ph_error_hint(ph_error_new("the trace does not fit the loop at %s:%u", file->path,
		                                 loop->about.place.line),
		                    "trace the program again");
	else if (file && nest)
		rewrite_nest(patch, loop, file);
	else if (file)
		edit(patch, loop, &files);
	vec_free(&files);
	return err;
}

static bool is_placed(const struct loop_finding *loop)
{
	return loop->about.path && loop->source && !loop->source->unread;
}

// One text can be several findings, as with a template's instances. They all get the pragma or none does.
static bool copies_agree(const struct patch *patch, const struct loop_finding *loop)
{
	vec_each(other, &patch->findings->loops)
		if (is_placed(other) && is_same_text(other, loop) &&
		    (!edit_words(other) || strcmp(edit_words(other), edit_words(loop)) != 0))
			return false;
	return true;
}

static bool is_wanted(const struct patch *patch, const struct loop_finding *loop)
{
	if (patch->choice.only)
		return loop == patch->choice.only;
	return patch->choice.all ? edit_maker_of(loop) && !loop_is_tiny(loop) : loop->farm.is_patched;
}

static bool runs_in_wanted_loop(const struct patch *patch, const struct loop_finding *loop)
{
	vec_each(edited, &patch->summary->loops)
		if ((*edited)->recursion && recursion_ran((*edited)->recursion, loop))
			return true;
	while (loop->about.parent < loop->about.id) {
		loop = &patch->findings->loops.items[loop->about.parent];
		if (is_wanted(patch, loop))
			return true;
	}
	return false;
}

// Of two loops that need a variable threadprivate and shared, the costlier gets its edit.
static const char *contested_variable(const struct patch *patch, const struct loop_finding *loop)
{
	const char *name = patch->findings->plan.has_threads
	                           ? thread_private_conflict(loop, &(struct loop_finding){ 0 })
	                           : NULL;
	vec_each(other, &patch->findings->loops) {
		bool is_costlier = other->about.cost > loop->about.cost ||
		                   (other->about.cost == loop->about.cost && other < loop);
		if (!name && is_costlier && is_wanted(patch, other) &&
		    !(patch->choice.all && runs_in_wanted_loop(patch, other)))
			name = thread_private_conflict(loop, other) ?: thread_private_conflict(other, loop);
	}
	return name;
}

static const char *why_by_hand(const struct loop_finding *loop)
{
	if (loop->farm.appends)
		return "it appends, and not in one of the plain forms that docs/edits.md lists";
	if (loop->farm.skeleton == SKELETON_PIPELINE)
		return "it is a pipeline, and not in one of the forms that docs/edits.md lists";
	return loop->why_no_pragma ?: loop->reason ?: "its source was not read";
}

static struct ph_error *consider(struct patch *patch, const struct loop_finding *loop)
{
	const struct loop_finding *only = patch->choice.only;
	bool is_planned = !patch->choice.all && loop->farm.is_patched; // by all the loops that it runs in
	if (only ? loop != only : !is_planned && runs_in_wanted_loop(patch, loop))
		return NULL;
	if (nest_of(patch, loop) && (only || !contested_variable(patch, loop)))
		return add_pragma(patch, loop);
	patch->ordered_loops += loop->farm.other_is_patched && !loop->farm.reassociates &&
	                        !(edit_maker_of(loop) && is_wanted(patch, loop));
	if (!edit_words(loop) || !is_placed(loop)) {
		if (only || loop->farm.is_planned ||
		    (patch->choice.all && (verdict_is_safe(loop->verdict) || loop->farm.appends)))
			note_skipped(patch, loop, why_by_hand(loop));
	} else if (!is_wanted(patch, loop)) {
		patch->unpaid_loops +=
			!patch->choice.all && !loop->is_in_parallel_loop && !loop->farm.is_threaded;
	} else if (!copies_agree(patch, loop)) {
		note_skipped(patch, loop, "its copies in the program do not all allow the same pragma");
	} else if (contested_variable(patch, loop)) {
		char *why = ph_format("%s would have to be both shared and threadprivate",
		                      contested_variable(patch, loop));
		note_skipped(patch, loop, why);
		free(why);
	} else {
		return add_pragma(patch, loop);
	}
	return NULL;
}

static struct ph_error *add_declarations(struct source_file *file)
{
	insertion_list insertions = declarations_for(&file->loops, &file->text);
	bool are_added = true;
	vec_each(insertion, &insertions)
		are_added &= source_file_insert(file, *insertion);
	vec_free(&insertions);
	return are_added ? NULL
	                 : ph_error_hint(ph_error_new("a declaration in %s needs a directive, and lies in a "
	                                              "loop that is changed",
	                                              file->path),
	                                 "move it out of the loop, and trace the program again");
}

static struct ph_error *add_saves(struct patch *patch, const char *path, const large_locals *locals)
{
	struct source_file *file;
	return file_set_open(&patch->sources, path, &file)
	               ?: save_locals(&patch->findings->setting, path, &file->text, locals,
	                              &file->insertions);
}

// -fopenmp moves the large local arrays of every procedure to the stack, also in files with no directive.
static struct ph_error *keep_locals_static(struct patch *patch)
{
	const struct edit_setting *setting = &patch->findings->setting;
	struct ph_error *err = NULL;
	vec_each(source, &setting->fortran_sources) {
		large_locals locals = { 0 };
		char *path = realpath(source->path, NULL);
		if (!path ||
		    !large_locals_find(path, edit_setting_producer(setting, source->path),
		                       source->directory ?: setting->fortran_sources.items[0].directory,
		                       &locals))
			note(patch,
			     "cannot read %s; compile it without -fopenmp if it has large local arrays",
			     source->path);
		else if (locals.count && !err)
			err = add_saves(patch, path, &locals);
		large_locals_free(&locals);
		free(path);
	}
	return err;
}

static struct ph_error *add_thread_private(struct patch *patch, const struct loop_finding *loop,
                                           const struct copy_facts *copy)
{
	static_homes homes = homes_of_copy(loop, copy);
	struct ph_error *err = NULL;
	for (size_t at = 0; !err && at < homes.count; at++) {
		struct source_file *file;
		if (!(err = file_set_open(&patch->sources, homes.items[at].path, &file)))
			declare_thread_private(&homes.items[at], copy, &file->text, &file->insertions);
	}
	static_homes_free(&homes);
	return err;
}

static struct ph_error *write_files(struct patch *patch, FILE *out)
{
	const char *directory = file_set_write(&patch->sources, out);
	if (fflush(out) != 0 || ferror(out))
		return ph_error_os(errno, "cannot write the patch");
	size_t count = patch->summary->loops.count;
	if (patch->unpaid_loops)
		note(patch,
		     "left out %zu safe loop%s that would not pay on %u cores; -all includes such loops",
		     patch->unpaid_loops, patch->unpaid_loops == 1 ? "" : "s", patch->findings->plan.cores);
	if (patch->ordered_loops)
		note(patch,
		     "-reassociate would let %zu more loop%s pay, but may change the last digits of "
		     "floating-point sums",
		     patch->ordered_loops, patch->ordered_loops == 1 ? "" : "s");
	if (!count)
		note(patch, "no loop gets a pragma; `phtrace report` gives each loop's verdict");
	patch->summary->directory = count ? ph_strdup(directory) : NULL;
	return NULL;
}

struct ph_error *patch_write(const struct loop_findings *findings, struct patch_choice choice, FILE *out,
                             FILE *notes, struct patch_summary *ret)
{
	*ret = (struct patch_summary){ 0 };
	struct patch patch = { .findings = findings, .choice = choice, .notes = notes, .summary = ret };
	struct ph_error *err = NULL;
	vec_each(recursion, &findings->recursions)
		err = err ?: consider(&patch, &(*recursion)->loop);
	for (size_t at = 0; !err && at < findings->loops.count; at++)
		err = consider(&patch, &findings->loops.items[at]);
	vec_each(file, &patch.sources.files) {
		if (!choice.all && !choice.only)
			share_regions(&(*file)->loops, &(*file)->text, &(*file)->insertions);
		err = err ?: add_declarations(*file);
	}
	vec_each(loop, &ret->loops)
		vec_each(handled, &loop_edit(*loop)->variables)
			if (!err && fortran_copy(handled))
				err = add_thread_private(&patch, *loop, handled->copy);
	if (!err && ret->has_directives && locals_would_move(&findings->setting))
		err = keep_locals_static(&patch);
	if (!err)
		err = write_files(&patch, out);
	file_set_free(&patch.sources);
	return err;
}

void patch_print_usage(const struct patch_summary *summary, FILE *notes)
{
	size_t pragmas = summary->loops.count - summary->nests;
	if (summary->loops.count)
		note(&(struct patch){ .notes = notes }, "%s%s%s; apply with `patch -p1` in %s%s",
		     pragmas ? figure_counted(pragmas, "OpenMP edit", "OpenMP edits").text : "",
		     pragmas && summary->nests ? " and " : "",
		     summary->nests ? figure_counted(summary->nests, "rewritten nest", "rewritten nests").text
		                    : "",
		     summary->directory, summary->has_directives ? ", and compile with -fopenmp" : "");
}

void patch_summary_free(struct patch_summary *summary)
{
	free(summary->directory);
	vec_free(&summary->loops);
}
