// events/relay.h: a sink that passes a busy stream's events on from a thread of its own.
// The next sink gets them in order and one at a time, but later, and on either thread: a producer that is far
// ahead lends a hand. An event that has text is passed on before `accept` returns, and so is all before it.
#pragma once

#include "events/order.h"

struct relay;

/** `ask` may be NULL. It is called as the next sink is. */
struct relay *relay_create(struct event_sink *next, apartness_query *ask, void *context);
/** An error of the next sink may come back from a later event. */
struct event_sink *relay_sink(struct relay *relay);
/** An apartness_query, whose context is the relay. The answer may lag, which only asks for more order than is
 * needed. */
enum apartness relay_apartness(void *context, uint32_t site);
/** Returns when the next sink has had all the events. */
void relay_drain(struct relay *relay);
/** The same, and from then on it passes each at once. */
void relay_stop(struct relay *relay);
void relay_destroy(struct relay *relay);
