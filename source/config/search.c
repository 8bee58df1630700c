#include "source/config/search.h"

#include "core/cores.h"
#include "source/config/agreement.h"
#include "source/config/stakes.h"

enum { MOST_SOLUTIONS = 2, MOST_AT_ONCE = 4 };
// A larger text has more macros too, so the bytes that are parsed in all are bounded: for any loop, and for
// one that is not cold and may get an edit. A hot loop that may be safe has all the readings that it needs.
enum { LEAST_READINGS = 6, MOST_READINGS = 200, BYTES_FOR_ANY = 8 << 20, BYTES_FOR_HOT = 48 << 20 };

/** A reading to make. */
struct trial {
	setting_list settings; // the last is what sets it apart
	const byte_buffer *matters;
	const char *around; // or NULL; the number that its last setting is one more than
	bool is_suspect;    // as in struct alternative
	size_t allowance;   // the greatest of the places that need it
	size_t rank;        // lower ones go first, if not all can be made
	struct child process;
};

struct search {
	front_end *read;
	struct compilation *compilation;
	const struct errand *errand;
	const place_list *places; // as they were asked for
	size_t readings, most_for_any, most_for_hot;
	struct reading best;
	VEC(size_t) allowances; // for each place: it may have a trial while there have been fewer readings
	VEC(struct trial) trials;
	VEC(const struct alternative *) lone; // all so far that set one macro
	struct trial together;                // all the macros that fit by themselves
	size_t next, started;                 // the trials between them are running
	struct u64_map offered, tried;        // since `best` was found: by id, and by settings
};

/** True the first time. */
static bool mark(struct u64_map *seen, uint64_t key)
{
	bool is_new = !u64_map_get(seen, key);
	u64_map_put(seen, key, seen);
	return is_new;
}

static uint64_t key_of(const setting_list *settings)
{
	uint64_t key = 0;
	vec_each(setting, settings) {
		const char *text = keep_format("%s=%s %d", setting->name, setting->value, setting->is_open);
		key += u64_mix(loop_source_digest(text, strlen(text)));
	}
	return key;
}

static setting_list with_setting(const setting_list *settings, struct setting added)
{
	setting_list all = { 0 };
	vec_each(setting, settings)
		if (strcmp(setting->name, added.name) != 0)
			vec_push(&all, *setting);
	vec_push(&all, added);
	keep(all.items);
	return all;
}

static void add_trial(struct search *search, struct trial trial)
{
	if (mark(&search->tried, key_of(&trial.settings)))
		vec_push(&search->trials, trial);
}

/** `factor` * `number` + `shift`, or NULL if that is not positive. A plain number stays one, for `##`. */
static const char *number_near(const char *number, int64_t factor, int64_t shift)
{
	char *end;
	int64_t value = strtoll(number, &end, 0);
	if (*end || value < 0 || value > INT32_MAX || llabs(shift) > INT64_MAX / 2)
		return keep_format("(%lld*(%s)+%lld)", (long long)factor, number, (long long)shift);
	value = factor * value + shift;
	return value <= 0 ? NULL : keep_format("%lld", (long long)value);
}

static void add_number(struct search *search, const struct trial *like, const char *value, const char *around,
                       bool is_open)
{
	struct setting setting = { vec_last(&like->settings).name, value, is_open };
	if (value && (is_open || !is_listed(value, keep_format(" %s ", like->around ?: ""))))
		add_trial(search,
		          (struct trial){ with_setting(&like->settings, setting), .matters = like->matters,
		                          .around = around, .is_suspect = like->is_suspect });
}

/** Whether the next number fits as well as the last setting's tells whether the debug information pins it. */
static void add_probe(struct search *search, const struct trial *at)
{
	if (!at->settings.items)
		return;
	const char *value = vec_last(&at->settings).value;
	add_number(search,
	           &(struct trial){
			   .settings = at->settings, .matters = at->matters, .is_suspect = at->is_suspect },
	           number_near(value, 1, 1), value, false);
}

static void add_alternatives(struct search *search, const setting_list *settings,
                             const struct reading *reading)
{
	vec_each(alternative, &reading->alternatives) {
		if (!alternative->settings.count || !mark(&search->offered, alternative->id))
			continue;
		struct trial trial = { .settings = *settings,
			               .matters = &alternative->matters,
			               .is_suspect = alternative->is_suspect };
		vec_each(setting, &alternative->settings)
			trial.settings = with_setting(&trial.settings, *setting);
		if (alternative->settings.count == 1)
			vec_push(&search->lone, alternative);
		if (alternative->is_number)
			add_probe(search, &trial);
		else
			add_trial(search, trial);
	}
}

/** Sizes mostly grow in step with a macro, so two readings give the value that makes one the program's. */
static void add_solutions(struct search *search, const struct trial *probe, const size_list *probed)
{
	size_t at = 0, before = search->trials.count;
	vec_each(file, &search->compilation->request.build->files)
		vec_each(variable, &file->variables)
			for (size_t level = 0; level < TYPE_LEVELS && at < probed->count; level++, at++) {
				uint64_t had = search->best.sizes.items[at],
					 wanted = variable->type.sizes[level];
				int64_t slope = (int64_t)(probed->items[at] - had),
					gap = (int64_t)(wanted - had);
				if (had && wanted && slope > 0 && gap && gap % slope == 0 &&
				    search->trials.count < before + MOST_SOLUTIONS)
					add_number(search, probe, number_near(probe->around, 1, gap / slope),
					           NULL, false);
			}
}

static void follow_probe(struct search *search, const struct trial *probe, const struct reading *reading)
{
	if (reading->mismatch.unexplained > search->best.mismatch.unexplained && !reading->mismatch.errors) {
		add_number(search, probe, number_near(probe->around, 1, -1), NULL, true);
	} else { // a type or a template's argument cannot be left open, so those get a small and a large
		 // value
		add_number(search, probe, strcmp(probe->around, "1") == 0 ? "0" : "1", NULL, false);
		add_number(search, probe, number_near(probe->around, 2, 0), NULL, false);
		add_number(search, probe, probe->around, NULL, true);
	}
}

/** A reading offers no other values for the macros that it was given. */
static void add_other_values(struct search *search, const setting_list *settings)
{
	vec_each(each, &search->lone)
		vec_each(setting, settings) {
			const struct alternative *alternative = *each;
			if (strcmp(setting->name, alternative->settings.items[0].name) != 0)
				continue;
			struct trial trial = { .matters = &alternative->matters };
			trial.settings = with_setting(
				settings, alternative->is_number ? *setting : alternative->settings.items[0]);
			if (alternative->is_number)
				add_probe(search, &trial);
			else
				add_trial(search, trial);
		}
}

static void compare(struct search *search, const struct trial *trial, const struct reading *reading)
{
	const char *macro = vec_last(&trial->settings).name;
	vec_push(&search->best.rivals, (struct rival){ trial->settings, trial->matters, reading->errand });
	for (size_t at = 0; at < search->best.facts.count; at++)
		if (reading->failure && trial->matters->items[at])
			facts_agree(search->best.facts.items[at],
			            &(struct loop_source){ .unread = reading->failure }, macro);
		else if (!reading->failure && reading->facts.items[at])
			facts_agree(search->best.facts.items[at], reading->facts.items[at], macro);
	add_alternatives(search, &trial->settings, reading);
}

static bool is_open(const struct search *search, size_t place)
{
	const struct loop_source *facts = search->best.facts.items[place];
	return !facts->unread || (facts->written.count && !facts->is_tentative);
}

/** Those of the places whose facts another reading could still change. */
static const byte_buffer *still_open(const struct search *search, const byte_buffer *matters)
{
	byte_buffer *open = keep_new(byte_buffer);
	*open = (byte_buffer){ keep(ph_memdup(matters->items, matters->count)), matters->count,
		               matters->count };
	for (size_t at = 0; at < search->best.facts.count; at++)
		open->items[at] &= is_open(search, at);
	return open;
}

/** Two macros may do together what neither does alone. */
static void add_to_together(struct search *search, const struct trial *trial)
{
	struct trial *all = &search->together;
	byte_buffer *matters = keep_new(byte_buffer);
	*matters = (byte_buffer){ keep(ph_memdup(trial->matters->items, trial->matters->count)),
		                  trial->matters->count, trial->matters->count };
	for (size_t at = 0; all->matters && at < matters->count; at++)
		matters->items[at] |= all->matters->items[at];
	all->matters = matters;
	all->settings = with_setting(&all->settings, vec_last(&trial->settings));
}

static bool is_hot(const struct search *search, size_t place)
{
	return place >= search->places->count || !search->places->items[place].is_cold;
}

static size_t first_allowance(const struct search *search, size_t place)
{
	if (!is_hot(search, place))
		return search->most_for_any;
	if (search->best.facts.items[place]->unread || !search->places->count)
		return search->most_for_hot;
	enum stake stake = stake_of(&search->places->items[place], search->best.facts.items[place]);
	if (stake == STAKE_SAFETY && !search->places->items[place].is_warm)
		return SIZE_MAX;
	return stake == STAKE_REPORT ? search->most_for_any : search->most_for_hot;
}

/** Where the program contradicts the best reading, a trial may also mend a place that is not open. */
static size_t allowance_of(const struct search *search, const struct trial *trial)
{
	bool is_wrong = search->best.is_contradicted || search->best.mismatch.errors;
	size_t most = 0;
	for (size_t at = 0; at < search->best.facts.count; at++)
		if (trial->matters->items[at] && (is_wrong || is_open(search, at)))
			most = ph_max(most, is_open(search, at) ? search->allowances.items[at]
			                                        : ph_min(search->allowances.items[at],
			                                                 search->most_for_hot));
	return most;
}

static bool is_worth_making(const struct search *search, const struct trial *trial)
{
	return search->readings < allowance_of(search, trial);
}

static void give_up_on(struct search *search, size_t place)
{
	struct loop_source *facts = search->best.facts.items[place];
	facts->is_tentative |= !facts->unread;
	facts->unread = facts->unread
	                        ?: "what it does may depend on macros that were not tried; give the "
	                           "compiler's options with -cflags";
}

/** Only those count that no place with a greater allowance than this needs. */
static size_t trials_needed(const struct search *search, size_t place, size_t allowance)
{
	size_t needed = 0;
	for (const struct trial *trial = search->trials.items + search->next;
	     trial < search->trials.items + search->trials.count; trial++)
		needed += trial->matters->items[place] && trial->allowance <= allowance;
	return needed;
}

/** Their trials would be made in vain, and would study them in vain. */
static void give_up_on_hopeless(struct search *search)
{
	for (size_t next = search->next; next < search->trials.count; next++)
		search->trials.items[next].allowance = allowance_of(search, &search->trials.items[next]);
	for (size_t at = 0; at < search->best.facts.count; at++) {
		size_t *allowance = &search->allowances.items[at];
		if (!is_open(search, at))
			*allowance = ph_min(*allowance, search->most_for_hot);
		size_t needed = trials_needed(search, at, *allowance);
		if (needed && search->readings + needed > *allowance) {
			*allowance = search->most_for_any;
			give_up_on(search, at);
		}
	}
}

static int compare_ranks(const void *left, const void *right)
{
	const struct trial *a = left, *b = right;
	return (a->rank > b->rank) - (a->rank < b->rank);
}

/** If not all can be made: the suspects, then those of the hot places, and of each kind the cheapest. */
static void order_trials(struct search *search)
{
	size_t count = search->trials.count;
	if (search->readings + count <= search->most_for_any)
		return;
	vec_each(trial, &search->trials)
		trial->rank = trial->is_suspect ? 0 : 2 * count + 1;
	for (size_t at = 0; at < search->best.facts.count; at++) {
		size_t needed = trials_needed(search, at, SIZE_MAX);
		if (is_open(search, at))
			vec_each(trial, &search->trials)
				if (trial->matters->items[at])
					trial->rank = ph_min(trial->rank,
					                     needed + (is_hot(search, at) ? 0 : count));
	}
	for (size_t at = 0; at < count; at++) // equal ones keep their order
		search->trials.items[at].rank = search->trials.items[at].rank * count + at;
	vec_sort(&search->trials, compare_ranks);
}

static void start_from(struct search *search, const struct trial *trial, const struct reading *reading)
{
	search->best = *reading;
	search->best.settings = trial->settings;
	while (search->next < search->started)
		child_abandon(&search->trials.items[search->next++].process);
	search->trials.count = search->next = search->started = 0;
	search->together = (struct trial){ .settings = trial->settings };
	u64_map_free(&search->offered, NULL);
	u64_map_free(&search->tried, NULL);
	mark(&search->tried, key_of(&trial->settings));
	search->compilation->knows[MACRO_OF_USER] &= !reading->is_contradicted;
	add_other_values(search, &trial->settings);
	add_alternatives(search, &trial->settings, &search->best);
	search->allowances.count = 0;
	for (size_t at = 0; at < reading->facts.count; at++)
		vec_push(&search->allowances, first_allowance(search, at));
	give_up_on_hopeless(search);
	order_trials(search);
}

static void start_trials(struct search *search)
{
	size_t end = ph_min(search->trials.count, search->next + ph_min(allowed_cores(), MOST_AT_ONCE));
	for (; search->started < end; search->started++) {
		struct trial *trial = &search->trials.items[search->started];
		if (is_worth_making(search, trial))
			trial->process = reading_start(&(struct reading_order){
				search->read, search->compilation, &search->best.places, trial->settings,
				&search->best.mismatch, still_open(search, trial->matters), search->errand });
	}
}

// A reading that was lost may have been the build's, so it counts as one that disagrees.
static void run_trial(struct search *search)
{
	start_trials(search);
	search->readings++;
	struct trial trial = search->trials.items[search->next++];
	struct reading reading = reading_finish(trial.process);
	int rank = reading.is_lost ? 0 : mismatches_compare(&reading.mismatch, &search->best.mismatch);
	if (rank < 0)
		return start_from(search, &trial, &reading);
	if (trial.around) {
		add_solutions(search, &trial, &reading.sizes);
		follow_probe(search, &trial, &reading);
	}
	if (!rank)
		compare(search, &trial, &reading);
	if (!rank && !reading.failure && !trial.around)
		add_to_together(search, &trial);
}

static void leave_undecided(struct search *search)
{
	struct trial *trial = &search->trials.items[search->next++];
	search->started = ph_max(search->started, search->next);
	child_abandon(&trial->process);
	for (size_t at = 0; at < search->best.facts.count; at++)
		if (trial->matters->items[at])
			give_up_on(search, at);
}

static size_t readings_within(uint64_t bytes, const struct reading *reading)
{
	return ph_min(ph_max(bytes / (reading->text_size + 1), LEAST_READINGS), MOST_READINGS);
}

struct reading search_readings(front_end *read, struct compilation *compilation, const place_list *places,
                               struct errand *errand)
{
	struct search search = {
		.read = read, .compilation = compilation, .errand = errand, .places = places, .readings = 1
	};
	struct reading first = reading_finish(reading_start(&(struct reading_order){
		.read = read, .compilation = compilation, .places = places, .errand = errand }));
	errand->is_later = true;
	errand->first = first.errand;
	vec_each(flag, &first.found_flags)
		vec_push(&compilation->request.flags, *flag);
	compilation->request.is_trial = true;
	search.most_for_any = readings_within(BYTES_FOR_ANY, &first);
	search.most_for_hot = readings_within(BYTES_FOR_HOT, &first);
	start_from(&search, &(struct trial){ 0 }, &first);
	while (search.next < search.trials.count) {
		give_up_on_hopeless(&search);
		if (is_worth_making(&search, &search.trials.items[search.next]))
			run_trial(&search);
		else
			leave_undecided(&search);
		if (search.next == search.trials.count && search.together.matters)
			add_trial(&search, search.together);
	}
	vec_free(&search.trials);
	vec_free(&search.lone);
	vec_free(&search.allowances);
	u64_map_free(&search.offered, NULL);
	u64_map_free(&search.tried, NULL);
	return search.best;
}
