#include "report/launches.h"
#include "report/text/launch_phrases.h"

static json_t *ids_json(const struct launch *launch, const uint64_t ids[DIMENSIONS])
{
	json_t *json = json_array();
	for (unsigned at = 0; at < launch->shape.dimensions; at++)
		json_append(json, json_integer((json_int_t)ids[at]));
	return json;
}

static json_t *size_json(int64_t bytes)
{
	return bytes == SIZE_UNKNOWN ? json_null() : json_integer(bytes);
}

static json_t *answer_json(enum answer answer)
{
	return answer == ANSWER_UNKNOWN ? json_null() : json_boolean(answer == ANSWER_YES);
}

static json_t *flags_json(const struct flag_name *names, unsigned flags)
{
	json_t *json = json_array();
	for (; names->flag; names++)
		if (flags & names->flag)
			json_append(json, json_string(names->id));
	return json;
}

static json_t *ranges_json(const range_list *ranges)
{
	json_t *json = json_array();
	vec_each(range, ranges) {
		json_t *numbers = json_array();
		json_append(numbers, json_integer(range->begin));
		json_append(numbers, range->end == RANGE_OPEN_END ? json_null() : json_integer(range->end));
		if (range->count > 1) {
			json_append(numbers, json_integer(range->stride));
			json_append(numbers, json_integer(range->count));
		}
		json_append(json, numbers);
	}
	return json;
}

static json_t *with_footprint(json_t *json, const struct footprint *footprint)
{
	json_put(json, "exact", json_boolean(footprint->exact));
	json_put(json, "read", ranges_json(&footprint->read));
	json_put(json, "written", ranges_json(&footprint->written));
	json_put(json, "certainly_read", ranges_json(&footprint->surely_read));
	json_put(json, "certainly_written", ranges_json(&footprint->surely_written));
	return json;
}

/** Numbers allocations from 0, since their ids mean nothing outside the run. */
static json_t *allocation_json(uint64_t allocation, json_t *numbers)
{
	if (!allocation)
		return json_null();
	char *key = ph_format("%lx", allocation);
	if (!json_object_get(numbers, key))
		json_put_number(numbers, key, json_object_size(numbers));
	json_t *number = json_copy(json_object_get(numbers, key));
	free(key);
	return number;
}

static json_t *argument_json(const struct launch *launch, const struct launch_argument *argument,
                             json_t *allocations)
{
	json_t *json = json_object();
	json_put(json, "name", json_text_or_null(argument->name));
	json_put(json, "kind", json_string(argument_kind_name(argument->kind)));
	json_put(json, "role", json_string(argument_role(argument)));
	json_put(json, "type", json_text_or_null(argument->type));
	if (!argument_is_memory(argument)) {
		json_put(json, "value", json_text_or_null(argument->value));
		json_put(json, "missing", json_boolean(argument->missing));
		return json;
	}
	json_put_number(json, "element_size", argument->element_size);
	json_put(json, "size", size_json(argument->memory.size));
	json_put(json, "allocation", allocation_json(argument->memory.allocation, allocations));
	json_put_number(json, "offset", argument->memory.offset);
	with_footprint(json, &argument->whole);
	json_put(json, "doubts", flags_json(doubt_names, argument->doubts));
	json_put(json, "group",
	         launch->shape.local[0] ? with_footprint(json_object(), &argument->group) : json_null());
	json_put(json, "item", with_footprint(json_object(), &argument->item));
	return json;
}

static json_t *site_json(const struct launch *launch, uint32_t index)
{
	const struct launch_site *site = &launch->sites.items[index];
	json_t *json = json_object();
	json_put(json, "argument", json_text_or_null(launch->arguments.items[site->argument].name));
	json_put(json, "access", json_string(site->writes ? "write" : "read"));
	json_put(json, "atomic", json_boolean(site->atomic));
	json_put(json, "file", json_text_or_null(site->file));
	json_put(json, "line", site->line ? json_integer(site->line) : json_null());
	return json;
}

static json_t *overruns_json(const struct launch *launch)
{
	json_t *all = json_array();
	vec_each(overrun, &launch->overruns) {
		json_t *json = site_json(launch, overrun->site);
		json_put(json, "certain", json_boolean(overrun->certain));
		json_put(json, "bytes", ranges_json(&overrun->bytes));
		json_append(all, json);
	}
	return all;
}

static json_t *conflicts_json(const struct launch *launch)
{
	json_t *all = json_array();
	vec_each(conflict, &launch->conflicts) {
		json_t *json = json_object();
		json_put(json, "certain", json_boolean(conflict->certain));
		json_put(json, "byte", json_integer(conflict->byte));
		for (int side = 0; side < 2; side++) {
			json_t *site = site_json(launch, conflict->sites[side]);
			json_put(site, "group", ids_json(launch, conflict->groups[side]));
			json_put(json, side ? "second" : "first", site);
		}
		json_append(all, json);
	}
	return all;
}

static json_t *with_traffic(json_t *json, const struct traffic *traffic)
{
	json_put(json, "sent", size_json(traffic->sent));
	json_put(json, "fetched", size_json(traffic->fetched));
	return json;
}

static json_t *device_json(const struct launch *launch, const struct device_share *device)
{
	json_t *json = json_object(), *shares = json_array();
	json_put_number(json, "first_group", device->first_group);
	json_put_number(json, "groups", device->group_count);
	vec_each(share, &device->arguments) {
		json_t *one = json_object();
		json_put(one, "name", json_text_or_null(launch->arguments.items[share->argument].name));
		json_put(one, "send", ranges_json(&share->send));
		json_put(one, "fetch", ranges_json(&share->fetch));
		json_append(shares, one);
	}
	json_put(with_traffic(json, &device->traffic), "arguments", shares);
	return json;
}

static json_t *split_json(const struct launch *launch, const struct launch_split *split)
{
	json_t *json = json_object(), *devices = json_array();
	json_put_number(json, "dimension", split->dimension);
	json_put(json, "safe", answer_json(split->safe));
	json_put(json, "offset_is_enough", launch->problem ? json_null() : json_boolean(!split->uses));
	json_put(json, "uses", flags_json(geometry_names, split->uses));
	with_traffic(json, &split->traffic);
	json_put(json, "copying_everything", with_traffic(json_object(), &split->naive));
	vec_each(device, &split->devices)
		json_append(devices, device_json(launch, device));
	json_put(json, "devices", devices);
	return json;
}

static json_t *runs_json(const struct launch_runs *runs)
{
	json_t *json = json_object();
	json_put_number(json, "devices", runs_devices(runs));
	json_put_number(json, "split_times", runs_split(runs));
	json_t *groups = json_array();
	vec_each(count, &runs->groups)
		json_array_append_new(groups, json_integer((json_int_t)*count));
	json_put(json, "groups", groups);
	json_put_number(json, "bytes_moved", runs->bytes_moved);
	json_put(json, "reason", json_text_or_null(runs->reason));
	json_put(json, "verified", answer_json(runs->verified));
	return json;
}

static json_t *launch_json(const struct launch_finding *finding, json_t *allocations)
{
	const struct launch *launch = &finding->launch;
	bool has_groups = launch->shape.local[0];
	json_t *json = json_object(), *arguments = json_array();
	json_put(json, "kernel", json_text_or_null(launch->kernel));
	json_put_number(json, "times", finding->times);
	json_put(json, "global", ids_json(launch, launch->shape.global));
	json_put(json, "local", has_groups ? ids_json(launch, launch->shape.local) : json_null());
	json_put(json, "offset", ids_json(launch, launch->shape.offset));
	json_put(json, "problem", json_text_or_null(launch->problem));
	json_put(json, "other_memory", json_boolean(launch->reaches_further));
	json_put(json, "groups_independent", answer_json(launch->groups_independent));
	json_put(json, "group", has_groups ? ids_json(launch, launch->focus_group) : json_null());
	json_put(json, "item", ids_json(launch, launch->focus_item));
	vec_each(argument, &launch->arguments)
		json_append(arguments, argument_json(launch, argument, allocations));
	json_put(json, "arguments", arguments);
	json_put(json, "out_of_bounds", overruns_json(launch));
	json_put(json, "conflicts", conflicts_json(launch));
	if (finding->split.devices.count)
		json_put(json, "split", split_json(launch, &finding->split));
	if (finding->ran.by_devices.count)
		json_put(json, "ran", runs_json(&finding->ran));
	return json;
}

static json_t *batch_json(const struct launch_batch *batch)
{
	json_t *json = json_object(), *members = json_array();
	vec_each(member, &batch->launches)
		json_append(members, json_integer(*member));
	json_put(json, "launches", members);
	json_put_number(json, "times", batch->times);
	return json;
}

void set_launches(json_t *report, const struct launch_findings *launches)
{
	json_t *all = json_array(), *batches = json_array(), *allocations = json_object();
	vec_each(finding, &launches->launches)
		json_append(all, launch_json(finding, allocations));
	vec_each(batch, &launches->batches)
		json_append(batches, batch_json(batch));
	json_put(report, "launches", all);
	json_put(report, "concurrent_launches", batches);
	json_decref(allocations);
}
