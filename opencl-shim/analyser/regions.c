#include "opencl-shim/analyser/regions.h"

#include "opencl-shim/analyser/paths.h"

/** An address that spreads so far has no bound but that of its type. */
#define VAST ((wide)1 << 30)

enum {
	REGION_COST = 10,
	MOST_COMPARED = 2000,
	FAR = 16, // bounds this many times wider than the buffer say nothing either
};

struct region_builder {
	struct executor *executor;
	struct access_summary *out;
	const struct access_relation *relation;
	uint32_t site;
	int64_t size;
	bool certain;
	size_t found;
};

uint32_t launch_site(struct launch *launch, struct launch_site site)
{
	for (size_t at = launch->sites.count; at--;) {
		const struct launch_site *known = &launch->sites.items[at];
		if (known->argument == site.argument && known->line == site.line &&
		    known->writes == site.writes && known->atomic == site.atomic &&
		    strcmp(known->file ?: "", site.file ?: "") == 0)
			return at;
	}
	site.file = ph_strdup(site.file);
	vec_push(&launch->sites, site);
	return launch->sites.count - 1;
}

static uint32_t site_of(const struct binding *binding, const struct model_access *access, uint32_t argument)
{
	return launch_site(binding->launch,
	                   (struct launch_site){ argument, (char *)model_text(binding->model, access->file),
	                                         access->line, access->writes, access->atomic });
}

struct launch_region region_of_range(const struct byte_range *range, uint32_t site, bool certain,
                                     const struct group_box *box)
{
	struct linear_system system;
	memset(&system, 0, offsetof(struct linear_system, rows));
	system.variables = DIMENSIONS + 1;
	memcpy(system.low, box->first, sizeof(box->first));
	memcpy(system.high, box->last, sizeof(box->last));
	system.high[DIMENSIONS] = range->count - 1;
	system.address.constant = range->begin;
	system.address.factors[DIMENSIONS] = range->stride;
	return region_pack(&system, site, certain, range->end - range->begin);
}

static struct interval valid_bytes(const struct launch_memory *memory)
{
	return (struct interval){ -memory->lead,
		                  (memory->size == SIZE_UNKNOWN ? RANGE_OPEN_END : memory->size) - 1 };
}

struct launch_region region_anywhere(const struct launch *launch, uint32_t site, const struct group_box *box)
{
	struct interval valid =
		valid_bytes(&launch->arguments.items[launch->sites.items[site].argument].memory);
	return region_of_range(&(struct byte_range){ valid.low, valid.high + 1, 0, 1 }, site, false, box);
}

static bool has_bytes(const struct launch_argument *argument)
{
	return argument_is_memory(argument) && (argument->memory.size || argument->memory.lead);
}

static void add_imprecision(struct access_summary *out, uint32_t argument, bool writes, struct taint taint)
{
	taint.doubts = taint.doubts ?: DOUBT_BUDGET;
	vec_push(&out->imprecisions, (struct imprecision){ argument, writes, taint });
}

void summary_add_unknown(const struct binding *binding, uint32_t index, const struct interval ids[ID_COUNT],
                         unsigned doubts, struct access_summary *out)
{
	const struct model *model = binding->model;
	const struct model_access *access = &model->accesses.items[index];
	struct taint taint = { .doubts = doubts };
	struct group_box box;
	for (unsigned at = 0; at < DIMENSIONS; at++) {
		box.first[at] = (int64_t)ids[at].low;
		box.last[at] = (int64_t)ids[at].high;
	}
	bool *bases = ph_calloc(BASE_PARAMETERS + model->parameters.count, sizeof(bool));
	model_find_bases(model, access->base, bases);
	for (uint32_t at = 0; at < model->parameters.count; at++)
		if ((bases[BASE_ANY] || bases[BASE_PARAMETERS + at]) &&
		    has_bytes(&binding->launch->arguments.items[at])) {
			vec_push(&out->regions,
			         region_anywhere(binding->launch, site_of(binding, access, at), &box));
			add_imprecision(out, at, access->writes, taint);
		}
	if (bases[BASE_ANY])
		add_imprecision(out, NO_INDEX, access->writes, taint);
	free(bases);
}

void summary_truncate(struct access_summary *summary, size_t regions, size_t imprecisions)
{
	while (summary->regions.count > regions)
		free(summary->regions.items[--summary->regions.count].cells);
	summary->imprecisions.count = imprecisions;
}

/** How far the address moves by anything but the ids. */
static wide spread_of(const struct algebra *algebra, const struct path *path)
{
	const struct linear_system *system = &path->system;
	wide spread = 0;
	for (unsigned at = 0; at < system->variables; at++) {
		const struct taint *taint = &algebra->variables.items[path->variables[at]].taint;
		if (taint->doubts || taint->varies)
			spread +=
				wide_abs(system->address.factors[at]) * (system->high[at] - system->low[at]);
	}
	return spread;
}

/** Keeps only the addresses' bounds and common stride, within the buffer. */
static void add_flattened(struct region_builder *builder, const struct linear_system *system,
                          struct interval hull, struct interval valid)
{
	wide stride = 0, size = builder->size;
	struct group_box box;
	memcpy(box.first, system->low, sizeof(box.first));
	memcpy(box.last, system->high, sizeof(box.last));
	for (unsigned at = 0; at < system->variables; at++)
		stride = wide_gcd(system->address.factors[at], stride);
	stride = stride ?: 1;
	wide first = hull.low + (ph_max(valid.low - hull.low, 0) + stride - 1) / stride * stride,
	     last = ph_min(hull.high, valid.high + 1 - size);
	if (first > last)
		return;
	wide count = (last - first) / stride + 1;
	struct byte_range range = { first, first + size, count > 1 ? stride : 0, count };
	if (valid.high + 1 == RANGE_OPEN_END && last >= 2 * VAST)
		range = (struct byte_range){ first, RANGE_OPEN_END, 0, 1 };
	vec_push(&builder->out->regions, region_of_range(&range, builder->site, false, &box));
}

static bool confine(struct linear_system *system, struct interval valid, int64_t size)
{
	if (system->row_count + 2 > SYSTEM_ROWS || llabs(system->address.constant) > LAUNCH_MOST / 4)
		return false;
	struct linear_row *lower = &system->rows[system->row_count++],
			  *upper = &system->rows[system->row_count++];
	*lower = *upper = system->address;
	lower->constant -= (int64_t)valid.low;
	for (unsigned at = 0; at < system->variables; at++)
		upper->factors[at] = -upper->factors[at];
	upper->constant = (int64_t)ph_min(valid.high + 1, LAUNCH_MOST / 2) - size - upper->constant;
	return true;
}

/** An address that is not known is taken to stay inside its buffer. Returns false if it has dealt with it. */
static bool keep_inside(struct region_builder *builder, struct path *path, const struct launch_memory *memory)
{
	struct linear_system reduced;
	system_copy(&reduced, &path->system);
	if (!system_reduce(&reduced))
		return false;
	struct interval hull = system_span(&reduced, &reduced.address), valid = valid_bytes(memory);
	wide spread = spread_of(&builder->executor->algebra, path);
	bool dwarfs_buffer =
		form_taint(builder->relation->address).doubts && spread > FAR * (valid.high - valid.low + 1);
	bool is_vast = spread >= VAST || dwarfs_buffer;
	bool is_inside = hull.low >= valid.low && hull.high + builder->size - 1 <= valid.high &&
	                 !(is_vast && memory->size == SIZE_UNKNOWN);
	if (is_inside || (!is_vast && !taint_is_lasting(form_taint(builder->relation->address))))
		return true;
	if (!is_vast && confine(&path->system, valid, builder->size))
		return system_narrow(&path->system);
	builder->found++;
	add_flattened(builder, &path->system, hull, valid);
	return false;
}

static bool add_path(struct path *path, void *context)
{
	struct region_builder *builder = context;
	struct algebra *algebra = &builder->executor->algebra;
	const struct launch *launch = builder->executor->binding->launch;
	const struct launch_argument *argument = &launch->arguments.items[builder->relation->parameter];
	struct linear_system *system = &path->system;
	struct linear_row address;
	algebra_spend(algebra, REGION_COST);
	if (builder->relation->is_anywhere ||
	    !path_row(algebra, path, builder->relation->address, &address)) {
		struct group_box box;
		memcpy(box.first, system->low, sizeof(box.first));
		memcpy(box.last, system->high, sizeof(box.last));
		if (has_bytes(argument))
			vec_push(&builder->out->regions, region_anywhere(launch, builder->site, &box));
		builder->found++;
		return true;
	}
	system->address = address;
	bool certain = builder->certain && !path->is_superset;
	if (path_simplify(algebra, path) && (certain || keep_inside(builder, path, &argument->memory))) {
		vec_push(&builder->out->regions, region_pack(system, builder->site, certain, builder->size));
		builder->found += !certain;
	}
	return true;
}

/** Keeps the atoms whose opaque variables are all in the address. */
static struct condition *keep_related(struct algebra *algebra, const struct atom *atom, const void *address)
{
	for (unsigned at = 0; at < atom->form.sum->count; at++) {
		uint32_t variable = atom->form.sum->terms[at].variable;
		if (algebra->variables.items[variable].taint.doubts &&
		    !form_factor(*(const struct form *)address, variable))
			return NULL;
	}
	return condition_of(algebra, atom->form);
}

static struct condition *quantified(struct algebra *algebra, struct condition *when, struct form address,
                                    enum quantifier quantifier)
{
	return when->taint.doubts
	               ? condition_rewrite(algebra, when,
	                                   &(struct rewriting){ keep_related, &address, quantifier })
	               : when;
}

static void add_regions(struct executor *executor, const struct access_relation *relation,
                        struct condition *when, bool certain, struct access_summary *out)
{
	const struct model_access *access = &executor->model->accesses.items[relation->access];
	if (when == never)
		return;
	struct region_builder builder = {
		executor,     out,     relation, site_of(executor->binding, access, relation->parameter),
		access->size, certain, 0
	};
	paths_visit(&executor->algebra, when, add_path, &builder);
	if (builder.found)
		add_imprecision(out, relation->parameter, access->writes,
		                taint_join(relation->when->taint, form_taint(relation->address)));
}

static bool are_twins(const struct model *model, const struct access_relation *one,
                      const struct access_relation *other)
{
	const struct model_access *first = &model->accesses.items[one->access],
				  *second = &model->accesses.items[other->access];
	return one->parameter == other->parameter && form_equal(one->address, other->address) &&
	       first->size == second->size && first->writes == second->writes &&
	       first->atomic == second->atomic;
}

/** Both arms of a branch on data may access the same place, which is then certain. */
static struct condition *with_earlier_twins(struct executor *executor, const struct access_relation *relation)
{
	struct condition *when = relation->when;
	const struct access_relation *first =
		relation - ph_min(relation - executor->relations.items, MOST_COMPARED);
	for (const struct access_relation *other = first; when->taint.doubts && other < relation; other++)
		if (other->when->taint.doubts && are_twins(executor->model, relation, other))
			when = condition_or(&executor->algebra, when, other->when);
	return when;
}

static void add_relation(struct executor *executor, const struct access_relation *relation,
                         struct access_summary *out)
{
	struct algebra *algebra = &executor->algebra;
	if (relation->parameter == NO_INDEX) {
		if (condition_may_hold(algebra, relation->when))
			add_imprecision(out, NO_INDEX,
			                executor->model->accesses.items[relation->access].writes,
			                form_taint(relation->address));
		return;
	}
	if (!argument_is_memory(&executor->binding->launch->arguments.items[relation->parameter]))
		return;
	struct condition *must = form_taint(relation->address).doubts
	                                 ? never
	                                 : quantified(algebra, relation->when, relation->address, FOR_ALL);
	struct condition *may = quantified(algebra, relation->when, relation->address, FOR_SOME);
	add_regions(executor, relation, must, true, out);
	add_regions(executor, relation, condition_without(algebra, may, must), false, out);
	if (may == must || form_taint(relation->address).doubts)
		return;
	struct condition *together =
		quantified(algebra, with_earlier_twins(executor, relation), relation->address, FOR_ALL);
	add_regions(executor, relation,
	            condition_without(algebra, condition_and(algebra, together, may), must), true, out);
}

void summary_add_relations(struct executor *executor, const bool *is_chosen, struct access_summary *out)
{
	vec_each(relation, &executor->relations)
		if (is_chosen[relation->access])
			add_relation(executor, relation, out);
}

static unsigned ids_of_form(const struct algebra *algebra, struct form form)
{
	unsigned to_concretise = 0;
	for (unsigned at = 0; form.sum && !taint_is_lasting(form.sum->taint) && at < form.sum->count; at++) {
		const struct taint *taint = &algebra->variables.items[form.sum->terms[at].variable].taint;
		to_concretise |= taint->doubts ? taint->to_concretise & ALL_IDS : 0;
	}
	return to_concretise;
}

static unsigned ids_of_condition(struct algebra *algebra, struct condition *node)
{
	if (!(node->taint.doubts & DOUBT_BUDGET) || node->visit == algebra->visit)
		return 0;
	node->visit = algebra->visit;
	unsigned to_concretise = ids_of_condition(algebra, node->no) | ids_of_condition(algebra, node->yes);
	return to_concretise | ids_of_form(algebra, node->atom->form);
}

unsigned ids_to_concretise(struct algebra *algebra, const struct access_relation *relation)
{
	if (taint_is_lasting(form_taint(relation->address)))
		return 0;
	algebra->visit++;
	return ids_of_form(algebra, relation->address) | ids_of_condition(algebra, relation->when);
}
