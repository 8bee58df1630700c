#include "tracer/loops/survey.h"

#include "tracer/loops/sampler.h"
#include "tracer/loops/settling.h"
#include "tracer/program/sharing.h"

struct survey *survey_create(struct emitter *emitter, uint64_t sample_limit)
{
	struct survey *survey = ph_new(struct survey);
	survey->emitter = emitter;
	survey->sampler = sample_limit ? sampler_create(survey, sample_limit) : NULL;
	vec_push(&survey->sites, (struct loop_site){ 0 });
	return survey;
}

void survey_destroy(struct survey *survey)
{
	if (!survey)
		return;
	sampler_destroy(survey->sampler);
	vec_free(&survey->loops);
	vec_each(recursion, &survey->recursions)
		recursion_destroy(*recursion);
	vec_free(&survey->recursions);
	vec_free(&survey->sites);
	vec_free(&survey->edges);
	u64_map_free(&survey->origins, free);
	vec_free(&survey->hidden);
	vec_free(&survey->packet);
	u64_map_free(&survey->hidden_by_key, free);
	u64_map_free(&survey->site_ids, NULL);
	u64_map_free(&survey->edges_by_key, free);
	u64_map_free(&survey->mixed, NULL);
	free(survey);
}

void survey_add_loop(struct survey *survey, struct source_loop *loop, const struct source_loop *parent)
{
	if (loop->record.id != NO_LOOP)
		return;
	loop->record.id = survey->loops.count;
	loop->record.parent = parent ? parent->record.id : NO_LOOP;
	vec_push(&survey->loops, loop);
}

static uint64_t key_of(const uint64_t *parts, size_t count)
{
	uint64_t key = 0;
	for (size_t at = 0; at < count; at++)
		key = u64_mix(key ^ parts[at]) + 1;
	return key;
}

uint16_t survey_site(struct survey *survey, const struct loop_site *site, uint8_t traits)
{
	const uint64_t parts[] = { (uintptr_t)site->place.file, site->place.line,
		                   (uintptr_t)site->callee,     (uintptr_t)site->counts,
		                   (uintptr_t)site->folds_in,   (uintptr_t)site->map,
		                   (uintptr_t)site->early_in,   site->inline_depth,
		                   site->may_read_errno,        site->keeps_locale,
		                   site->keeps_string,          traits };
	uint64_t key = key_of(parts, ARRAY_LENGTH(parts));
	const uint8_t *known = u64_map_get(&survey->site_ids, key);
	struct loop_site *same = known ? &survey->sites.items[known - survey->traits] : NULL;
	if (same && site->store && !same->has_other_stores) {
		same->has_other_stores = same->store && same->store->position != site->store->position;
		same->store = same->has_other_stores ? NULL : site->store;
	}
	if (known || survey->sites.count == MAX_LOOP_SITES)
		return known ? known - survey->traits : UNKNOWN_SITE;
	survey->traits[survey->sites.count] = traits;
	u64_map_put(&survey->site_ids, key, &survey->traits[survey->sites.count]);
	vec_push(&survey->sites, *site)->calls_stream = site->callee && names_stream_function(site->callee);
	return survey->sites.count - 1;
}

static uint64_t holder_key(const struct source_loop *loop, const struct holder *holder,
                           const struct member_path *member)
{
	const struct storage_name *is = &holder->is;
	const uint64_t parts[] = { (uintptr_t)loop,   (uintptr_t)is->object,        (uintptr_t)is->name,
		                   (uintptr_t)member, (uintptr_t)is->declared.file, is->declared.line,
		                   holder->medium };
	return key_of(parts, ARRAY_LENGTH(parts));
}

struct edge *survey_edge(struct survey *survey, const struct edge *like)
{
	const uint64_t parts[] = { holder_key(like->loop, &like->holder, like->holder.is.member), like->kind,
		                   like->source, like->sink, like->flags };
	uint64_t key = key_of(parts, ARRAY_LENGTH(parts));
	struct edge *edge = u64_map_get(&survey->edges_by_key, key);
	if (edge)
		return edge;
	u64_map_put(&survey->edges_by_key, key,
	            edge = *vec_push(&survey->edges, ph_memdup(like, sizeof(*like))));
	settling_note_edge(survey, edge);
	return edge;
}

void survey_note_mixed(struct survey *survey, const struct source_loop *loop, const struct holder *holder)
{
	u64_map_put(&survey->mixed, holder_key(loop, holder, holder->is.member), survey);
}

bool survey_is_mixed(const struct survey *survey, const struct source_loop *loop, const struct holder *holder)
{
	for (const struct member_path *member = holder->is.member; member; member = member->parent)
		if (u64_map_get(&survey->mixed, holder_key(loop, holder, member)))
			return true;
	return u64_map_get(&survey->mixed, holder_key(loop, holder, NULL));
}

void survey_note_hidden(struct survey *survey, const struct source_loop *loop,
                        const struct hidden_record *use)
{
	const uint64_t parts[] = { (uintptr_t)loop, use->kind, (uintptr_t)use->name, use->declared.line };
	uint64_t key = key_of(parts, ARRAY_LENGTH(parts));
	struct hidden_use *known = u64_map_get(&survey->hidden_by_key, key);
	if (!known) {
		u64_map_put(&survey->hidden_by_key, key,
		            known = *vec_push(&survey->hidden, ph_new(struct hidden_use)));
		*known = (struct hidden_use){ loop, *use };
	}
	known->record.directions |= use->directions;
}

void survey_send(struct survey *survey)
{
	emit(survey->emitter, &(struct event){ EVENT_PACKET, .packet = { TOPIC_LOOPS, survey->packet.count,
	                                                                 survey->packet.items } });
	survey->packet.count = 0;
}
