#include "opencl-shim/analyser/regions.h"

#include "opencl-shim/analyser/paths.h"

/** An address that spreads so far has no bound but that of its type. */
#define VAST ((wide)1 << 30)

enum {
	REGION_COST = 10,
	MOST_COMPARED = 2000,
	FAR = 16, // bounds this many times wider than the buffer say nothing either
};

struct gathering {
	struct machine *machine;
	struct harvest *out;
	const struct touch *touch;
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

static void add_note(struct harvest *out, uint32_t argument, bool writes, struct taint taint)
{
	taint.doubts = taint.doubts ?: DOUBT_BUDGET;
	vec_push(&out->notes, (struct note){ argument, writes, taint });
}

void harvest_anything(const struct binding *binding, uint32_t index, const struct interval ids[ID_COUNT],
                      unsigned doubts, struct harvest *out)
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
			add_note(out, at, access->writes, taint);
		}
	if (bases[BASE_ANY])
		add_note(out, NO_INDEX, access->writes, taint);
	free(bases);
}

void harvest_shorten(struct harvest *harvest, size_t regions, size_t notes)
{
	while (harvest->regions.count > regions)
		free(harvest->regions.items[--harvest->regions.count].cells);
	harvest->notes.count = notes;
}

/** How far the address moves by anything but the ids. */
static wide spread_of(const struct algebra *algebra, const struct assembly *assembly)
{
	const struct linear_system *system = &assembly->system;
	wide spread = 0;
	for (unsigned at = 0; at < system->variables; at++) {
		const struct taint *taint = &algebra->variables.items[assembly->variables[at]].taint;
		if (taint->doubts || taint->varies)
			spread +=
				wide_abs(system->address.factors[at]) * (system->high[at] - system->low[at]);
	}
	return spread;
}

/** Keeps only the addresses' bounds and common stride, within the buffer. */
static void add_flattened(struct gathering *gathering, const struct linear_system *system,
                          struct interval hull, struct interval valid)
{
	wide stride = 0, size = gathering->size;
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
	vec_push(&gathering->out->regions, region_of_range(&range, gathering->site, false, &box));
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
static bool keep_inside(struct gathering *gathering, struct assembly *assembly,
                        const struct launch_memory *memory)
{
	struct linear_system reduced;
	system_copy(&reduced, &assembly->system);
	if (!system_reduce(&reduced))
		return false;
	struct interval hull = system_span(&reduced, &reduced.address), valid = valid_bytes(memory);
	wide spread = spread_of(&gathering->machine->algebra, assembly);
	bool dwarfs_buffer =
		form_taint(gathering->touch->address).doubts && spread > FAR * (valid.high - valid.low + 1);
	bool is_vast = spread >= VAST || dwarfs_buffer;
	bool is_inside = hull.low >= valid.low && hull.high + gathering->size - 1 <= valid.high &&
	                 !(is_vast && memory->size == SIZE_UNKNOWN);
	if (is_inside || (!is_vast && !taint_is_lasting(form_taint(gathering->touch->address))))
		return true;
	if (!is_vast && confine(&assembly->system, valid, gathering->size))
		return system_narrow(&assembly->system);
	gathering->found++;
	add_flattened(gathering, &assembly->system, hull, valid);
	return false;
}

static bool add_path(struct assembly *assembly, void *context)
{
	struct gathering *gathering = context;
	struct algebra *algebra = &gathering->machine->algebra;
	const struct launch *launch = gathering->machine->binding->launch;
	const struct launch_argument *argument = &launch->arguments.items[gathering->touch->parameter];
	struct linear_system *system = &assembly->system;
	struct linear_row address;
	algebra_spend(algebra, REGION_COST);
	if (gathering->touch->is_anywhere ||
	    !assembly_row(algebra, assembly, gathering->touch->address, &address)) {
		struct group_box box;
		memcpy(box.first, system->low, sizeof(box.first));
		memcpy(box.last, system->high, sizeof(box.last));
		if (has_bytes(argument))
			vec_push(&gathering->out->regions, region_anywhere(launch, gathering->site, &box));
		gathering->found++;
		return true;
	}
	system->address = address;
	bool certain = gathering->certain && !assembly->is_loose;
	if (assembly_simplify(algebra, assembly) && (certain || keep_inside(gathering, assembly, &argument->memory))) {
		vec_push(&gathering->out->regions,
		         region_pack(system, gathering->site, certain, gathering->size));
		gathering->found += !certain;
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

static void gather(struct machine *machine, const struct touch *touch, struct condition *when, bool certain,
                   struct harvest *out)
{
	const struct model_access *access = &machine->model->accesses.items[touch->access];
	if (when == never)
		return;
	struct gathering gathering = {
		machine,      out,     touch, site_of(machine->binding, access, touch->parameter),
		access->size, certain, 0
	};
	paths_visit(&machine->algebra, when, add_path, &gathering);
	if (gathering.found)
		add_note(out, touch->parameter, access->writes,
		         taint_join(touch->when->taint, form_taint(touch->address)));
}

static bool are_twins(const struct model *model, const struct touch *one, const struct touch *other)
{
	const struct model_access *first = &model->accesses.items[one->access],
				  *second = &model->accesses.items[other->access];
	return one->parameter == other->parameter && form_equal(one->address, other->address) &&
	       first->size == second->size && first->writes == second->writes &&
	       first->atomic == second->atomic;
}

/** Both arms of a branch on data may access the same place, which is then certain. */
static struct condition *with_earlier_twins(struct machine *machine, const struct touch *touch)
{
	struct condition *when = touch->when;
	const struct touch *first = touch - ph_min(touch - machine->touches.items, MOST_COMPARED);
	for (const struct touch *other = first; when->taint.doubts && other < touch; other++)
		if (other->when->taint.doubts && are_twins(machine->model, touch, other))
			when = condition_or(&machine->algebra, when, other->when);
	return when;
}

static void harvest_touch(struct machine *machine, const struct touch *touch, struct harvest *out)
{
	struct algebra *algebra = &machine->algebra;
	if (touch->parameter == NO_INDEX) {
		if (condition_may_hold(algebra, touch->when))
			add_note(out, NO_INDEX, machine->model->accesses.items[touch->access].writes,
			         form_taint(touch->address));
		return;
	}
	if (!argument_is_memory(&machine->binding->launch->arguments.items[touch->parameter]))
		return;
	struct condition *must = form_taint(touch->address).doubts
	                                 ? never
	                                 : quantified(algebra, touch->when, touch->address, FOR_ALL);
	struct condition *may = quantified(algebra, touch->when, touch->address, FOR_SOME);
	gather(machine, touch, must, true, out);
	gather(machine, touch, condition_without(algebra, may, must), false, out);
	if (may == must || form_taint(touch->address).doubts)
		return;
	struct condition *together =
		quantified(algebra, with_earlier_twins(machine, touch), touch->address, FOR_ALL);
	gather(machine, touch, condition_without(algebra, condition_and(algebra, together, may), must), true,
	       out);
}

void harvest_touches(struct machine *machine, const bool *is_chosen, struct harvest *out)
{
	vec_each(touch, &machine->touches)
		if (is_chosen[touch->access])
			harvest_touch(machine, touch, out);
}

static unsigned form_remedy(const struct algebra *algebra, struct form form)
{
	unsigned remedy = 0;
	for (unsigned at = 0; form.sum && !taint_is_lasting(form.sum->taint) && at < form.sum->count; at++) {
		const struct taint *taint = &algebra->variables.items[form.sum->terms[at].variable].taint;
		remedy |= taint->doubts ? taint->remedy & ALL_IDS : 0;
	}
	return remedy;
}

static unsigned remedy_of_condition(struct algebra *algebra, struct condition *node)
{
	if (!(node->taint.doubts & DOUBT_BUDGET) || node->visit == algebra->visit)
		return 0;
	node->visit = algebra->visit;
	unsigned remedy = remedy_of_condition(algebra, node->no) | remedy_of_condition(algebra, node->yes);
	return remedy | form_remedy(algebra, node->atom->form);
}

unsigned touch_remedy(struct algebra *algebra, const struct touch *touch)
{
	if (taint_is_lasting(form_taint(touch->address)))
		return 0;
	algebra->visit++;
	return form_remedy(algebra, touch->address) | remedy_of_condition(algebra, touch->when);
}
