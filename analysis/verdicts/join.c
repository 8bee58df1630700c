// Gives each dependence that the run showed to the storage that it is about. A declared variable is known by
// its declaration, memory behind a pointer by the line that writes it, and a register by what the text could
// keep in one.
#include <ctype.h>

#include "analysis/verdicts/verdict.h"
#include "core/text.h"

bool is_in_loop_text(const struct loop_record *about, const struct source_place *place)
{
	return place->file == about->place.file && place->line >= about->place.line &&
	       place->line <= about->last_line;
}

const struct source_place *writer_of(const struct carried_record *carried)
{
	return carried->kind == DEPENDENCE_ANTI ? &carried->sink : &carried->source;
}

static bool is_harmless(const struct written *written)
{
	return written->role == ROLE_DISJOINT || written->role == ROLE_REDUCTION ||
	       (written->role <= ROLE_PRIVATE && written->form != WRITTEN_INDIRECT);
}

bool text_proves_independence(const struct loop_source *source)
{
	if (!source || source->hides_writes)
		return false;
	vec_each(written, &source->written)
		if (!is_harmless(written))
			return false;
	return true;
}

const char *name_in_words(const struct loop_record *about, const char *name)
{
	return name && !about->is_fortran && strcmp(name, "this") == 0 ? "the object *this" : name;
}

bool is_place_name(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon && isdigit((unsigned char)colon[1]);
}

static const char *unqualified(const char *name)
{
	const char *colon = strrchr(name, ':');
	return colon ? colon + 1 : name;
}

/** Whether one is the other, or a field of it. */
static bool paths_agree(const char *a, const char *b)
{
	size_t length = ph_min(strlen(a), strlen(b));
	return strncmp(a, b, length) == 0 && strchr(".[%", a[length] ?: b[length]);
}

static bool has_name(const struct written *written, const struct carried_record *carried)
{
	if (!carried->object)
		return false;
	char *path = ph_format("%s%s", unqualified(carried->object), carried->member ?: "");
	bool agrees = paths_agree(path, unqualified(written->name));
	free(path);
	return agrees;
}

static const char *last_word(const char *path)
{
	const char *word = strchr(path, 0);
	while (word > path && (isalnum((unsigned char)word[-1]) || word[-1] == '_'))
		word--;
	return word;
}

/** The run's `h.bins` is a callee's `self->bins`. */
static bool has_field(const struct written *written, const struct carried_record *carried)
{
	const char *path = carried->member ?: carried->object ?: "", *field = last_word(path);
	return field != path && *field && strcmp(field, last_word(written->name)) == 0;
}

bool is_written_at(const struct trial *trial, const struct written *written, const struct source_place *place)
{
	const struct loop_source *source = trial->source;
	if (!source->has_sites)
		return is_in_loop_text(&trial->loop->about, place) &&
		       written->write_lines & loop_line_bit(place->line);
	vec_each(site, &source->sites)
		if (site->row == written - source->written.items + 1 && site->first_line <= place->line &&
		    place->line <= site->last_line && place->file &&
		    strcmp(basename(place->file), site->file) == 0)
			return true;
	return false;
}

static bool is_only_row_at(const struct trial *trial, const struct written *written,
                           const struct source_place *place)
{
	vec_each(other, &trial->source->written)
		if (other != written && is_written_at(trial, other, place))
			return false;
	return true;
}

/** 0 if it cannot be the same storage. */
static unsigned likeness(const struct trial *trial, const struct written *written,
                         const struct carried_record *carried)
{
	bool is_named = has_name(written, carried);
	if (!is_named && written->is_declared && carried->object)
		return 0;
	bool is_there = is_written_at(trial, written, writer_of(carried));
	// clang makes one store of the folds of several branches, and gives it none of their lines.
	is_there |= carried->reduction && carried->reduction == written->reduction &&
	            carried->medium != MEDIUM_REGISTER && !(carried->flags & CARRIED_IN_CALLEE) &&
	            !written->is_declared && !trial->source->hides_writes &&
	            is_only_row_at(trial, written, writer_of(carried));
	// A function that was not followed may be the writer. The run names a block after its pointer.
	is_there |= written->has_copy && is_named && trial->source->hides_writes &&
	            carried->medium == MEDIUM_HEAP && carried->flags & CARRIED_IN_CALLEE &&
	            carried->declared.line == written->declared_line;
	if (!written->is_declared) // a register of that name holds the pointer
		return carried->medium == MEDIUM_REGISTER && !carried->member
		               ? is_named && is_there && carried->reduction
		               : is_there * (1 + (is_named || has_field(written, carried)));
	// clang may shrink a flag to a byte, which then has no name. The text shows all that it could be.
	if (!carried->object && carried->medium == MEDIUM_STATIC && written->is_flag &&
	    carried->kind == DEPENDENCE_OUTPUT && !trial->source->hides_writes && !trial->source->may_alias)
		return 1 + is_there;
	bool is_declared_alike = !carried->declared.line || !written->declared_line ||
	                         carried->declared.line == written->declared_line;
	if (carried->medium == MEDIUM_HEAP || !is_named || !(is_declared_alike || is_there))
		return 0;
	return 3 + is_there;
}

// Of two that fit equally, the one that the text says less for takes the blame.
static const struct written *written_for(const struct trial *trial, const struct carried_record *carried)
{
	const struct written *found = NULL;
	unsigned best = 2;
	vec_each(written, &trial->source->written) {
		unsigned score = likeness(trial, written, carried) * 3 + !is_harmless(written) +
		                 (written->role != ROLE_DISJOINT);
		if (score > best) {
			best = score;
			found = written;
		}
	}
	// Link-time optimisation may leave a global without a name. Then only its line tells.
	vec_each(written, &trial->source->written)
		if (!found && !carried->object && carried->medium == MEDIUM_STATIC &&
		    !(carried->flags & CARRIED_IN_CALLEE) &&
		    is_written_at(trial, written, writer_of(carried)))
			return is_only_row_at(trial, written, writer_of(carried)) ? written : NULL;
	return found;
}

/** Of a range-for or an algorithm. Only copy_if moves one by a varying amount. */
static bool is_hidden_iterator(const struct loop_record *about, const char *name)
{
	if (!name)
		return false;
	if (about->via)
		return starts_with(name, "__first") ||
		       (starts_with(name, "__result") && strcmp(about->via, "std::copy_if") != 0);
	return starts_with(name, "__for_") || starts_with(name, "__begin");
}

/** The text has no row for the counter that its header declares, nor for the variables of its body. */
static bool is_loops_own(const struct trial *trial, const struct carried_record *carried)
{
	const struct loop_source *source = trial->source;
	const struct loop_record *about = &trial->loop->about;
	if (carried->medium != MEDIUM_STACK || !source)
		return false;
	if (is_in_loop_text(about, &carried->declared))
		return source->is_counted || carried->declared.line > about->place.line;
	if (carried->declared.line || source->hides_writes || source->may_alias)
		return false;
	bool is_by_header = carried->object && writer_of(carried)->line == about->place.line;
	return (source->is_counted && is_by_header) || text_proves_independence(source);
}

static const struct written *first_written(const struct trial *trial, const struct carried_record *carried,
                                           bool (*fits)(const struct written *written,
                                                        const struct carried_record *carried))
{
	const struct written *found = NULL;
	vec_each(written, &trial->source->written)
		if (fits(written, carried) && (!found || (is_written_at(trial, written, writer_of(carried)) &&
		                                          !is_written_at(trial, found, writer_of(carried)))))
			found = written;
	return found;
}

static bool folds_alike(const struct written *written, const struct carried_record *carried)
{
	return written->reduction == carried->reduction ||
	       (written->reduction && carried->reduction >= REDUCTION_AND);
}

static bool is_state(const struct written *written, const struct carried_record *carried)
{
	(void)carried;
	return written->role == ROLE_CARRIED || written->role == ROLE_SOMETIMES_SET;
}

/** An element that is stored may be passed on in a register, and a small array may stay in some throughout.
 */
static bool may_pass_on(const struct written *written, const struct carried_record *carried)
{
	if (written->role <= ROLE_DISJOINT || !written->read_line || written->reduction)
		return false;
	bool is_small = written->role == ROLE_REUSED || (written->size && written->size <= REGISTER_BYTES);
	return carried->flags & CARRIED_STORED ||
	       (is_small && !(carried->flags & (CARRIED_DOUBTFUL | CARRIED_RELOADED)));
}

/** The compiler may know that two names are one array. */
static bool may_pass_by_alias(const struct written *written, const struct carried_record *carried)
{
	// It may keep the value from before a conversion, rather than the one that it stores.
	bool is_stored = carried->flags & CARRIED_STORED ||
	                 (written->read_line && !(carried->flags & CARRIED_STEP) &&
	                  written->write_lines & loop_line_bit(carried->source.line));
	return written->role == ROLE_DISJOINT && written->alias && !carried->reduction && is_stored &&
	       !(carried->flags & (CARRIED_DOUBTFUL | CARRIED_RELOADED));
}

/** Those store what they load, so memory would show an element that came to them by another name. */
static bool meets_only_folds(const struct loop_source *source, const struct written *written)
{
	uint64_t lines = 0;
	vec_each(other, &source->written)
		lines |= other->role == ROLE_REDUCTION && !other->is_fixed && other->name == written->alias
		                 ? other->write_lines
		                 : 0;
	return written->alias_lines && !(written->alias_lines & ~lines);
}

static bool has_unwatched_alias(const struct loop_source *source, const struct carried_record *carried)
{
	vec_each(written, &source->written)
		if (may_pass_by_alias(written, carried) && !meets_only_folds(source, written))
			return true;
	return false;
}

static const struct written *written_for_register(const struct trial *trial, struct carried_record *carried)
{
	const struct written *found = carried->reduction ? first_written(trial, carried, folds_alike) : NULL;
	found = found ?: first_written(trial, carried, is_state);
	if (found)
		return found;
	found = first_written(trial, carried, may_pass_on);
	if (found && (carried->flags & CARRIED_STORED || found->form == WRITTEN_SCALAR || carried->reduction))
		return found;
	if (!found && has_unwatched_alias(trial->source, carried))
		found = first_written(trial, carried, may_pass_by_alias);
	carried->flags |= found ? CARRIED_DOUBTFUL : 0;
	return found;
}

/** For a register that stands for nothing that the text writes. */
static bool is_compilers_own(const struct loop_source *source, const struct carried_record *carried)
{
	return source->is_counted &&
	       (!source->hides_writes || (carried->flags & (CARRIED_DOUBTFUL | CARRIED_RELOADED) &&
	                                  !(carried->flags & CARRIED_STORED)));
}

static uint32_t row_of_its_own(struct trial *trial, const struct carried_record *carried)
{
	struct loop_finding *loop = trial->loop;
	uint64_t key = u64_mix((uintptr_t)carried->object) +
	               ((uint64_t)carried->declared.line << 8 | carried->medium);
	const uint32_t *known = u64_map_get(&trial->own_rows, key);
	if (known && (carried->object || carried->medium != MEDIUM_REGISTER))
		return *known;
	if (!known)
		u64_map_put(&trial->own_rows, key,
		            ph_memdup(&(uint32_t){ loop->storage.count }, sizeof(uint32_t)));
	vec_push(&loop->storage, (struct storage_row){ .name = name_in_words(&loop->about, carried->object),
	                                               .line = writer_of(carried)->line });
	return loop->storage.count - 1;
}

/** One line may write several things behind pointers, and any of them may be meant. The block's name does not
 * tell, as a caller may pass its `b` for `a`. */
static void note_rivals(struct trial *trial, const struct written *chosen,
                        const struct carried_record *carried)
{
	vec_each(written, &trial->source->written)
		if (written != chosen && !written->is_declared && written->role != ROLE_DISJOINT &&
		    (written->reduction || written->read_line || !carried->reduction) &&
		    likeness(trial, written, carried))
			vec_push(&trial->rivals,
			         (struct rival){ written - trial->source->written.items, carried });
}

static bool is_same_object(const struct carried_record *a, const struct carried_record *b)
{
	return a->medium == b->medium && a->declared.line == b->declared.line &&
	       strcmp(a->object ?: "", b->object ?: "") == 0 && strcmp(a->member ?: "", b->member ?: "") == 0;
}

/** Whether the run saw as many objects folded into on the line as the text has folds that may overlap. */
static bool has_object_for_each_fold(const struct trial *trial, const struct source_place *place)
{
	size_t folds = 0;
	vec_each(written, &trial->source->written)
		folds += written->reduction && written->alias && is_written_at(trial, written, place);
	VEC(const struct carried_record *) objects = { 0 };
	vec_each(carried, &trial->loop->dependences) {
		const struct written *written =
			writer_of(carried)->line == place->line ? written_for(trial, carried) : NULL;
		bool is_new = written && written->reduction && written->alias;
		vec_each(known, &objects)
			is_new &= !is_same_object(*known, carried);
		if (is_new)
			vec_push(&objects, carried);
	}
	bool suffices = objects.count >= folds;
	vec_free(&objects);
	return suffices;
}

/** Two folds into the same bytes look like one, but an edit would keep each apart. */
static void doubt_joined_folds(struct trial *trial, const struct carried_record *carried)
{
	if (carried->kind != DEPENDENCE_OUTPUT || carried->medium == MEDIUM_REGISTER ||
	    carried->medium >= MEDIUM_LIBRARY)
		return;
	const struct written *chosen = written_for(trial, carried);
	if (!chosen || !chosen->reduction || !chosen->alias)
		return;
	if (is_written_at(trial, chosen, &carried->sink) && has_object_for_each_fold(trial, &carried->sink))
		return;
	vec_each(other, &trial->source->written)
		if (other != chosen && other->reduction && other->alias &&
		    is_written_at(trial, other, &carried->sink))
			trial_doubt(trial, "%s and %s may be the same memory (line %u)", chosen->name,
			            other->name, carried->sink.line);
}

static uint32_t row_for(struct trial *trial, struct carried_record *carried)
{
	const struct loop_source *source = trial->source;
	if (is_hidden_iterator(&trial->loop->about, carried->object))
		return !source || source->is_counted ? NO_ROW : row_of_its_own(trial, carried);
	if (!source || carried->medium >= MEDIUM_LIBRARY)
		return row_of_its_own(trial, carried);
	const struct written *written = written_for(trial, carried);
	if ((!written || !written->is_declared) && is_loops_own(trial, carried) &&
	    (!written || carried->declared.line || is_harmless(written)))
		return NO_ROW;
	// A register may be named after a copy of it, or after elements that the loop only sets.
	bool is_only_set = written && written->role == ROLE_OBSCURE && !written->read_line &&
	                   carried->flags & CARRIED_RELOADED;
	bool is_copy =
		is_only_set || (written && (written->role == ROLE_DISJOINT || written->role == ROLE_PRIVATE));
	if (carried->medium == MEDIUM_REGISTER && (!written || is_copy)) {
		const struct written *holder = written_for_register(trial, carried);
		if (!holder && is_compilers_own(source, carried))
			return NO_ROW;
		carried->object = holder ? holder->name : is_copy ? NULL : carried->object;
		written = holder ?: written && written->role == ROLE_PRIVATE ? written : NULL;
	}
	if (!written)
		return row_of_its_own(trial, carried);
	if (carried->medium != MEDIUM_REGISTER && !(written->is_declared && carried->object))
		note_rivals(trial, written, carried);
	bool keeps_name = carried->object && !written->is_declared && !is_place_name(carried->object);
	carried->object = keeps_name ? carried->object : written->name;
	return written - source->written.items;
}

static void add_calls(struct trial *trial)
{
	struct u64_map seen = { 0 }; // a site of each function and place
	vec_each(site, &trial->source->sites) {
		uint64_t key =
			u64_mix(u64_mix((uintptr_t)site->callee) + (uintptr_t)site->file) + site->first_line;
		if (site->row || u64_map_get(&seen, key))
			continue;
		u64_map_put(&seen, key, (void *)site);
		vec_push(&trial->loop->storage,
		         (struct storage_row){ .name = site->callee && *site->callee ? site->callee : NULL,
		                               .site = site,
		                               .line = site->first_line });
	}
	u64_map_free(&seen, NULL);
}

/** The subscripts rule out that a row's own stores meet. */
static bool is_impossible(const struct trial *trial, const struct carried_record *carried)
{
	const struct written *written = carried->kind == DEPENDENCE_OUTPUT &&
	                                                carried->medium != MEDIUM_REGISTER &&
	                                                !(carried->flags & CARRIED_ACROSS_PARTS)
	                                        ? written_for(trial, carried)
	                                        : NULL;
	return written && written->role == ROLE_DISJOINT && written->alias != written->name &&
	       is_written_at(trial, written, &carried->source) &&
	       is_only_row_at(trial, written, &carried->source) &&
	       is_written_at(trial, written, &carried->sink) &&
	       is_only_row_at(trial, written, &carried->sink);
}

void weigh_binding(struct trial *trial)
{
	struct loop_finding *loop = trial->loop;
	if (trial->source && strcmp(trial->source->obstacle ?: "", OBSTACLE_ARRAY_STATEMENT) == 0)
		loop->dependences.count = 0;
	if (!trial->source || !trial->source->has_sites || trial->source->hides_writes ||
	    loop->about.is_unoptimised)
		return;
	vec_each(carried, &loop->dependences)
		if (is_impossible(trial, carried)) {
			trial_doubt(trial, "the compiler rearranged its nest%s", trial_advice(trial));
			loop->dependences.count = 0;
			return;
		}
}

void join_storage(struct trial *trial)
{
	struct loop_finding *loop = trial->loop;
	const struct loop_source *source = loop->source;
	for (size_t at = 0; (trial->source || loop->about.via) && source && at < source->written.count;
	     at++) {
		const struct written *written = &source->written.items[at];
		vec_push(&loop->storage,
		         (struct storage_row){ .name = name_in_words(&loop->about, written->name),
		                               .written = written,
		                               .line = written->write_line });
	}
	// First, while the dependences have the run's names.
	vec_each(carried, &loop->dependences)
		if (trial->source)
			doubt_joined_folds(trial, carried);
	vec_each(carried, &loop->dependences) {
		uint32_t row = row_for(trial, carried);
		vec_push(&trial->owners, row);
	}
	u64_map_free(&trial->own_rows, free);
	if (trial->source)
		add_calls(trial);
	vec_each(hidden, &loop->hidden)
		vec_push(&loop->storage, (struct storage_row){ .name = hidden->name,
		                                               .run = RUN_PER_THREAD,
		                                               .line = hidden->place.line });
}
