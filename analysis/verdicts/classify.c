// What the text and the run each show of a row.
#include "analysis/verdicts/verdict.h"

enum { SMALL_COPY = 4096, SMALL_FOLD = 1 << 16, SLACK = 2 /* iterations */ };

/** With these, stores that ran need not be those of the source's iterations. */
static const uint32_t MUDDLING_DOUBTS = DOUBT_NO_MACHINE_LOOP | DOUBT_REORDERED | DOUBT_MERGED_STORES |
                                        DOUBT_UNREAD_CODE | DOUBTS_OF_ACCESSES;

/** What all the dependences of one row have in common. */
struct sight {
	bool in_memory, in_register, has_sure_register;
	bool needs_old_values; // there is a flow, or what was there before the loop is read
	bool is_read, is_overwritten;
	bool is_used_by_callee;
	bool is_written_by_callee;
	bool is_set_by_other; // by code that the text does not list for the row
	uint64_t lines;       // a loop_line_bit for each end in memory
	bool all_fold, all_step, all_across_parts, all_in_text;
	enum reduction reduction;
};

static bool is_weak(const struct carried_record *carried, const struct written *written)
{
	if (carried->flags & CARRIED_NEVER_RAN || (!carried->object && !carried->reduction))
		return true;
	// Its text sets it first unless some test fails, as a switch may. A register does not show that one
	// did.
	if (written && written->role == ROLE_REUSED && written->form == WRITTEN_SCALAR && !carried->reduction)
		return true;
	bool is_state = written && (written->role == ROLE_CARRIED || written->role == ROLE_SOMETIMES_SET);
	return !is_state && carried->flags & CARRIED_DOUBTFUL;
}

static void add_to_sight(struct sight *sight, const struct loop_record *about,
                         const struct carried_record *carried, const struct written *written)
{
	if (!sight->in_memory && !sight->in_register)
		*sight = (struct sight){ .all_fold = true,
			                 .all_step = true,
			                 .all_across_parts = true,
			                 .all_in_text = true,
			                 .reduction = carried->reduction };
	sight->all_fold &= carried->reduction && carried->reduction == sight->reduction;
	if (carried->medium == MEDIUM_REGISTER) {
		sight->in_register = true;
		// The code says what a register would carry. Only a second iteration shows it.
		sight->has_sure_register |=
			(about->longest > 1 || about->has_unsure_count) && !is_weak(carried, written);
		return;
	}
	bool is_in_text = (!carried->source.line || is_in_loop_text(about, &carried->source)) &&
	                  is_in_loop_text(about, &carried->sink);
	sight->in_memory = true;
	sight->lines |= loop_line_bit(carried->sink.line) |
	                (carried->source.line ? loop_line_bit(carried->source.line) : 0);
	sight->needs_old_values |= carried->kind == DEPENDENCE_FLOW || carried->flags & CARRIED_EXPOSED ||
	                           carried->medium >= MEDIUM_LIBRARY;
	sight->is_read |= carried->kind != DEPENDENCE_OUTPUT;
	sight->is_overwritten |= carried->kind == DEPENDENCE_OUTPUT;
	sight->all_step &= (carried->flags & CARRIED_STEP) != 0;
	sight->all_across_parts &= (carried->flags & CARRIED_ACROSS_PARTS) != 0;
	sight->all_in_text &= is_in_text;
	sight->is_written_by_callee |= !is_in_loop_text(about, writer_of(carried));
	sight->is_used_by_callee |=
		carried->medium == MEDIUM_STATIC && carried->flags & CARRIED_IN_CALLEE && !is_in_text;
}

static enum run_class class_of_memory(const struct trial *trial, const struct sight *sight,
                                      const struct written *written)
{
	if (sight->all_across_parts && !(written && written->reduction))
		return RUN_SUSPECT;
	// A vector load also fetches the fields between those that are wanted.
	if (written && written->role == ROLE_DISJOINT && !written->alias && trial->loop->about.rewritten &&
	    sight->all_in_text && !sight->is_overwritten && trial->source && trial->source->has_sites)
		return RUN_SUSPECT;
	if (sight->all_fold)
		return RUN_FOLD;
	if (written && written->reduction && sight->is_set_by_other)
		return RUN_CARRIED;
	// clang keeps a sum in a register, and still stores it each time.
	if (!sight->needs_old_values && !sight->is_read && written && written->role == ROLE_REDUCTION)
		return RUN_OVERWRITTEN;
	if (!sight->needs_old_values)
		return sight->has_sure_register ? RUN_REGISTER
		       : sight->is_read         ? RUN_PRIVATE
		                                : RUN_OVERWRITTEN;
	if (sight->all_step)
		return RUN_INDUCTION;
	// Fortran passes a counter by reference.
	if (written && written->role == ROLE_COUNTER && !sight->is_written_by_callee)
		return RUN_OWN_FLOW;
	bool is_all_followed = trial->source && trial->source->has_sites && !trial->source->hides_writes;
	return written && !(written->alias_lines & sight->lines) && (sight->all_in_text || is_all_followed)
	               ? RUN_OWN_FLOW
	               : RUN_CARRIED;
}

static bool needs_run(const struct storage_row *row)
{
	return remedy_for(row->text, RUN_NEVER_RAN).remedy == REMEDY_DOUBTED;
}

static void require(struct loop_finding *loop, const char *condition)
{
	vec_each(known, &loop->conditions)
		if (*known == condition)
			return;
	vec_push(&loop->conditions, condition);
}

// A vectoriser gives a store of several lines to one of them.
static bool ran_in_company(const struct trial *trial, const struct text_site *site)
{
	vec_each(other, &trial->source->sites)
		if (site->company && other->company == site->company &&
		    coverage_of_site(trial->coverage, other, false) == RUN_DISJOINT)
			return true;
	return false;
}

/** Then a store that ran on its lines may be another's. */
static bool shares_its_lines(const struct trial *trial, const struct text_site *site)
{
	vec_each(other, &trial->source->sites)
		if (other != site && other->file == site->file && other->first_line <= site->last_line &&
		    site->first_line <= other->last_line && (other->row != site->row || !other->is_guarded))
			return true;
	return site->first_line == trial->loop->about.place.line;
}

/** Lines that ran may have been called from elsewhere, as a timer's are. */
static bool was_never_called(const struct trial *trial, const struct text_site *site)
{
	struct text_site call = { SITE_CALL, .file = basename(trial->loop->about.place.file ?: ""),
		                  .callee = site->through, .first_line = site->through_line,
		                  .last_line = site->through_line };
	return site->through && coverage_of_site(trial->coverage, &call, true) == RUN_NEVER_RAN;
}

static bool is_in_loop_lines(const struct loop_record *about, const struct text_site *site)
{
	return site->first_line >= about->place.line && site->first_line <= about->last_line &&
	       strcmp(site->file, basename(about->place.file ?: "")) == 0;
}

/** Also notes the site that is least well covered. */
static enum run_class class_of_sites(const struct trial *trial, struct storage_row *row, uint32_t number)
{
	const struct loop_record *about = &trial->loop->about;
	const struct text_site *first = row->written ? trial->source->sites.items : row->site;
	size_t count = row->written ? trial->source->sites.count : 1;
	enum run_class least = RUN_SWITCHED_OFF;
	bool has_site = false, has_run = false;
	for (const struct text_site *site = first; count--; site++) {
		if (row->written && site->row != number)
			continue;
		enum run_class class = coverage_of_site(trial->coverage, site, is_in_loop_lines(about, site));
		if (site->kind == SITE_STORE && site->is_guarded &&
		    coverage_has_idle_part(trial->coverage, site) && shares_its_lines(trial, site))
			class = RUN_NEVER_RAN;
		bool is_uncalled = was_never_called(trial, site);
		class = is_uncalled ? RUN_NEVER_RAN : class;
		has_site = true;
		has_run |= class != RUN_NEVER_RAN;
		if (class == RUN_NEVER_RAN && !is_uncalled &&
		    (row->text == TEXT_COPYABLE || row->text == TEXT_REUSED) &&
		    (site->is_rewrite || ran_in_company(trial, site)))
			continue;
		if (class == RUN_NEVER_RAN && site->prevented_by && (is_uncalled || needs_run(row))) {
			require(trial->loop, site->prevented_by);
			continue;
		}
		row->site = class < least ? site : row->site;
		least = ph_min(least, class);
	}
	if (has_run && row->text == TEXT_APART) // one write is enough to show where it lies
		return RUN_DISJOINT;
	return has_site ? least : RUN_UNSEEN;
}

/** A compiler that knows two names for one array may pass on what it stores, and load nothing. */
static bool lost_its_load(const struct trial *trial, uint32_t number)
{
	vec_each(site, &trial->source->sites) {
		uint32_t flags = site->row == number && site->takes_element && trial->coverage
		                         ? coverage_flags(trial->coverage, site)
		                         : 0;
		if (flags & LINE_STORED_COUNT && !(flags & LINE_STORED_DATA && shares_its_lines(trial, site)))
			return true;
	}
	return false;
}

/** That no iterations met at a remainder may only mean that they were few. */
static enum run_class class_of_remainders(const struct trial *trial, struct storage_row *row, uint32_t number)
{
	vec_each(site, &trial->source->sites)
		if (site->row == number && site->wraps && !site->fits_if) {
			row->site = site;
			return RUN_UNSEEN;
		}
	vec_each(site, &trial->source->sites)
		if (site->row == number && site->fits_if)
			require(trial->loop, site->fits_if);
	return RUN_DISJOINT;
}

static uint64_t bits_of_lines(uint32_t first, uint32_t last)
{
	uint64_t bits = 0;
	for (uint32_t more = 0; more < ph_min(last - first + 1, 64); more++)
		bits |= loop_line_bit(first + more);
	return bits;
}

/** Those on which a store cannot be that of another row, other than a neighbouring field's. */
static uint64_t lines_of_kin(const struct trial *trial, const struct text_site *site,
                             const struct written *written)
{
	uint64_t lines = bits_of_lines(site->kin.first, site->kin.last);
	vec_each(other, &trial->source->sites)
		if (is_in_loop_lines(&trial->loop->about, other) &&
		    (other->kin.first != site->kin.first || other->kin.last != site->kin.last))
			lines &= written->write_lines | ~bits_of_lines(other->first_line, other->last_line);
	return lines;
}

/** One store will do for all the statements that set one object. */
static bool has_unstored_line(const struct trial *trial, const struct written *written, uint32_t number)
{
	const struct loop_record *about = &trial->loop->about;
	uint64_t unstored = about->unstored_lines & written->write_lines;
	vec_each(site, &trial->source->sites)
		if (site->row == number && site->kin.last && unstored & loop_line_bit(site->first_line) &&
		    is_in_loop_lines(about, site) &&
		    lines_of_kin(trial, site, written) & ~about->unstored_lines)
			unstored &= ~loop_line_bit(site->first_line);
	return unstored;
}

/** How well the run watched a row. */
static enum run_class class_of_watch(const struct trial *trial, struct storage_row *row, uint32_t number)
{
	const struct loop_record *about = &trial->loop->about;
	const struct written *written = row->written;
	if (!trial->source || (!written && !row->site))
		return RUN_DISJOINT;
	// An older trace does not say which lines ran. That different names are apart it can show all the
	// same.
	enum run_class class =
		trial->coverage && trial->source->has_sites ? class_of_sites(trial, row, number) : RUN_UNSEEN;
	if (!written && class == RUN_DISJOINT && row->site->kind == SITE_CALL)
		row->untaken = coverage_untaken(trial->coverage, row->site->callee);
	if (row->untaken)
		return RUN_NEVER_RAN;
	if (!written || class == RUN_NEVER_RAN || class == RUN_SWITCHED_OFF)
		return class;
	if (about->doubts & DOUBT_MOVED_STORE || (written->read_line && about->doubts & DOUBT_NO_LOADS) ||
	    lost_its_load(trial, number))
		return RUN_UNSEEN;
	if (written->role == ROLE_DISJOINT)
		return RUN_DISJOINT;
	return has_unstored_line(trial, written, number) ||
	                       (written->reduction && about->doubts & MUDDLING_DOUBTS)
	               ? RUN_UNSEEN
	               : class;
}

static enum run_class class_of_run(const struct trial *trial, struct storage_row *row, uint32_t number,
                                   const struct sight *sight)
{
	if (row->written && row->written->is_emptied)
		return RUN_PRIVATE;
	enum run_class watch = class_of_watch(trial, row, number);
	if (watch == RUN_DISJOINT && row->written && trial->source && !sight->in_memory &&
	    !sight->in_register && remedy_for(row->text, watch).remedy == REMEDY_SHARED &&
	    row->text != TEXT_DISJOINT && row->text != TEXT_APART)
		return class_of_remainders(trial, row, number);
	if (!sight->in_memory && (!sight->in_register || watch == RUN_SWITCHED_OFF))
		return watch;
	enum run_class class = sight->in_memory            ? class_of_memory(trial, sight, row->written)
	                       : !sight->has_sure_register ? RUN_SUSPECT
	                       : sight->all_fold           ? RUN_FOLD
	                                                   : RUN_REGISTER;
	// What the text leaves open, a write that never ran leaves open too.
	bool is_open = row->text == TEXT_REUSED || row->text == TEXT_COPYABLE;
	return is_open && class == RUN_PRIVATE && watch == RUN_NEVER_RAN ? watch : class;
}

static bool is_written_by_callee(const struct trial *trial, uint32_t number)
{
	const struct loop_record *about = &trial->loop->about;
	vec_each(site, &trial->source->sites)
		if (site->row == number &&
		    (site->first_line < about->place.line || site->first_line > about->last_line))
			return true;
	return false;
}

static bool can_be_copied(const struct trial *trial, const struct written *written, uint32_t number,
                          const struct sight *sight)
{
	if (written->form == WRITTEN_INDIRECT || sight->is_used_by_callee ||
	    (written->is_bypassed && is_written_by_callee(trial, number)))
		return false;
	return !written->read_later || written->ends_whole;
}

static enum text_class class_of_fold(const struct written *written)
{
	bool is_one_object = written->form == WRITTEN_SCALAR || written->element || written->is_fixed;
	if (is_one_object)
		return written->alias ? TEXT_ALIASED_FOLD : TEXT_FOLD;
	return written->size && written->size <= SMALL_FOLD && !written->alias && !written->is_floating &&
	                       !written->is_bypassed
	               ? TEXT_FOLD
	               : TEXT_SCATTER;
}

// Storage that no clause can copy keeps its class unless the run asks for a copy.
static bool takes_own_copy(const struct written *written, const struct sight *sight)
{
	if (!written->has_copy || written->reduction)
		return false;
	return (written->is_set_first && (written->role == ROLE_PRIVATE || written->role == ROLE_REUSED)) ||
	       (sight->in_memory && sight->is_read && !sight->needs_old_values && !sight->all_fold);
}

static enum text_class class_of_text(const struct trial *trial, const struct storage_row *row,
                                     uint32_t number, const struct sight *sight)
{
	const struct written *written = row->written;
	if (!written)
		return row->site                                         ? TEXT_UNKNOWN
		       : trial->source || is_read_algorithm(trial->loop) ? TEXT_ABSENT
		                                                         : TEXT_UNREAD;
	if (!trial->source) // the state of an algorithm's function
		return TEXT_CARRIED;
	if (takes_own_copy(written, sight))
		return written->is_set_first ? TEXT_PRIVATE : TEXT_COPYABLE;
	bool is_copyable = can_be_copied(trial, written, number, sight);
	// As in a[i + N] = a[i] for N iterations. A run that stops far short may just have a small input.
	uint64_t longest = trial->loop->about.longest;
	bool just_fits = written->role == ROLE_SHIFTED && longest <= written->distance &&
	                 written->distance - longest <= SLACK;
	if (written->apart_if && !sight->in_memory && !sight->in_register &&
	    (just_fits || written->role == ROLE_OBSCURE))
		return written->alias ? TEXT_APART : TEXT_DISJOINT;
	switch (written->role) {
	case ROLE_COUNTER:
	case ROLE_LINEAR:
		return TEXT_INDUCTION;
	case ROLE_DISJOINT:
		return written->alias ? TEXT_APART : TEXT_DISJOINT;
	case ROLE_REDUCTION:
		return class_of_fold(written);
	case ROLE_PRIVATE:
		return is_copyable ? TEXT_PRIVATE : TEXT_CARRIED;
	case ROLE_REUSED:
		return is_copyable && written->read_line ? TEXT_REUSED : TEXT_CARRIED;
	case ROLE_SHIFTED:
		return just_fits ? TEXT_UNKNOWN : TEXT_CARRIED;
	case ROLE_OBSCURE:
		if (longest + SLACK < written->distance && !sight->in_memory)
			return TEXT_CARRIED;
		// An inlined callee may use a small one as scratch, in registers. With no flow, a copy does
		// no harm.
		if (is_copyable && !written->read_later && !written->is_reachable && written->size &&
		    written->size <= SMALL_COPY)
			return TEXT_REUSED;
		return is_copyable ? TEXT_COPYABLE : TEXT_UNKNOWN;
	default:
		return TEXT_CARRIED;
	}
}

// A store may have any line of its loop, so within that it takes a line that is known to set something else.
static bool is_set_by_other(const struct trial *trial, const struct written *written,
                            const struct source_place *writer)
{
	const struct loop_source *source = trial->source;
	if (!written || !source || !source->has_sites || !writer->line ||
	    !(written->alias || source->hides_writes) || is_written_at(trial, written, writer))
		return false;
	vec_each(other, &source->written)
		if (other->form == WRITTEN_INDIRECT && is_written_at(trial, other, writer))
			return true;
	return source->hides_writes && writer->function != trial->loop->about.place.function;
}

void classify_storage(struct trial *trial)
{
	struct loop_finding *loop = trial->loop;
	struct sight *sights = ph_calloc(loop->storage.count + 1, sizeof(*sights));
	for (size_t at = 0; at < trial->owners.count; at++) {
		uint32_t row = trial->owners.items[at];
		const struct carried_record *carried = &loop->dependences.items[at];
		if (row == NO_ROW)
			continue;
		const struct written *written = loop->storage.items[row].written;
		add_to_sight(&sights[row], &loop->about, carried, written);
		sights[row].is_set_by_other |= carried->medium != MEDIUM_REGISTER && !carried->reduction &&
		                               is_set_by_other(trial, written, writer_of(carried));
	}
	vec_each(rival, &trial->rivals) {
		struct storage_row *row = &loop->storage.items[rival->row];
		if (rival->carried->reduction && row->written->reduction)
			add_to_sight(&sights[rival->row], &loop->about, rival->carried, row->written);
		else
			row->shared_line = writer_of(rival->carried)->line;
	}
	for (uint32_t at = 0; at < loop->storage.count; at++) {
		struct storage_row *row = &loop->storage.items[at];
		const struct written *written = row->written;
		// The run cannot tell a callee that names it from one that gets its address.
		if (written && trial->source && trial->source->has_sites && !trial->source->hides_writes &&
		    written->is_declared && !written->is_reachable)
			sights[at].is_used_by_callee = false;
		row->text = class_of_text(trial, row, at + 1, &sights[at]);
		row->run =
			row->run == RUN_PER_THREAD ? row->run : class_of_run(trial, row, at + 1, &sights[at]);
		if (row->shared_line && (row->run == RUN_DISJOINT || row->run == RUN_FOLD))
			row->run = RUN_SUSPECT;
		row->reduction = written && written->reduction ? written->reduction : sights[at].reduction;
		row->resolution = remedy_for(row->text, row->run);
		bool is_copied = written && written->has_copy && row->resolution.remedy == REMEDY_PRIVATE;
		row->resolution.is_proved &= !written || !written->alias || is_copied;
		if (written && written->apart_if && row->resolution.remedy == REMEDY_SHARED)
			require(loop, written->apart_if);
		bool is_missed = sights[at].is_used_by_callee && row->resolution.remedy < REMEDY_DOUBTED &&
		                 !is_copied && !(written && written->takes_atomics && written->is_bypassed);
		if (is_missed)
			trial->row_obstacle = "a function that it calls would not see a thread's copy";
		if (is_missed)
			trial_obstruct(trial,
			               "a function that it calls uses %s, and would not see a thread's copy",
			               row->name ?: "a global");
	}
	free(sights);
}
