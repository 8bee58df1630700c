// The bytes that cross between ranks. No fragment writes a route's bytes between its producer and their last
// use on that rank, or that one would be their producer; so the whole route can be put in place at once.
#include "tracer/playback/digest.h"
#include "tracer/playback/rank/player.h"

static struct route *route_to(routes *list, uint32_t rank)
{
	vec_each(route, list)
		if (route->rank == rank)
			return route;
	return vec_push(list, (struct route){ .rank = rank });
}

static void add_route(struct player *player, uint32_t producer, uint32_t consumer, const extents *bytes)
{
	if (player_owns(player, producer) != player_owns(player, consumer))
		extents_add_all(&route_to(&player->routes[producer], player_owner(player, consumer))->bytes,
		                bytes);
}

void transfers_plan(struct player *player)
{
	size_t count = player->playback->steps.count;
	player->routes = ph_calloc(count, sizeof(*player->routes));
	for (uint32_t id = 0; id < count; id++) {
		vec_each(input, &player->playback->steps.items[id].inputs)
			add_route(player, input->producer, id, &input->bytes);
		if (step_is_call(id) && player_function(player, id)->result != RESULT_NONE)
			add_route(player, id, id + 1, &(extents){ 0 });
	}
	for (uint32_t id = 0; id < count; id++)
		vec_each(route, &player->routes[id])
			extents_normalise(&route->bytes);
}

void transfers_free(struct player *player)
{
	for (size_t id = 0; player->routes && id < player->playback->steps.count; id++) {
		vec_each(route, &player->routes[id])
			vec_free(&route->bytes);
		vec_free(&player->routes[id]);
	}
	free(player->routes);
}

static struct parcel *pack(uint32_t id, const struct play_step *step, const uint8_t *outputs,
                           const struct route *route, const struct call_result *result)
{
	struct parcel *parcel = parcel_create(id, sizeof(*result) + extents_size(&route->bytes));
	memcpy(parcel->bytes, result ?: &(struct call_result){ 0 }, sizeof(*result));
	extents_pick(&step->outputs, outputs, &route->bytes, parcel->bytes + sizeof(*result));
	return parcel;
}

static struct ph_error *deliver(struct player *player, uint32_t producer, struct call_result *result)
{
	const struct play_step *step = &player->playback->steps.items[producer];
	struct route *route = player_owns(player, producer) ? NULL : player->routes[producer].items;
	if (!route || route->is_delivered)
		return NULL;
	route->is_delivered = true;
	struct parcel *parcel = step->given.count ? pack(producer, step, step->given.items, route, NULL)
	                                          : exchange_await(&player->exchange, producer);
	bool is_placed = parcel->size == sizeof(*result) + extents_size(&route->bytes) &&
	                 replica_write(&player->replica, &route->bytes, parcel->bytes + sizeof(*result));
	if (is_placed && result)
		memcpy(result, parcel->bytes, sizeof(*result));
	free(parcel);
	return is_placed ? NULL : player_diverged(player, "the memory that it reads is not there");
}

struct ph_error *transfers_obtain(struct player *player)
{
	struct ph_error *err = NULL;
	vec_each(input, &player->playback->steps.items[player->step].inputs)
		err = err ?: deliver(player, input->producer, NULL);
	return err;
}

struct ph_error *transfers_obtain_result(struct player *player, struct call_result *ret)
{
	return deliver(player, player->step - 1, ret);
}

struct ph_error *transfers_publish(struct player *player, const struct call_result *result)
{
	const struct play_step *step = &player->playback->steps.items[player->step];
	byte_buffer *outputs = &player->scratch;
	if (!replica_read(&player->replica, &step->outputs, outputs) ||
	    digest_of(outputs->items, outputs->count) != step->digest)
		return player_diverged(player, step_is_call(player->step)
		                                       ? "it has written other values"
		                                       : "other data were prepared for the calls");
	if (outputs->count > PARCEL_MAX_BYTES)
		return ph_error_new("fragment %u writes more than the 15 GiB that can be sent at once",
		                    player->step);
	vec_each(route, &player->routes[player->step]) {
		if (step->given.count)
			break;
		player->moved_bytes += extents_size(&route->bytes);
		exchange_send(&player->exchange, (int)route->rank,
		              pack(player->step, step, outputs->items, route, result));
	}
	return NULL;
}
