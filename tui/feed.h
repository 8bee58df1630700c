// tui/feed.h: what the two threads share. The feeding thread holds the lock for each event; the view takes it
// only to copy something out.
#pragma once

#include "analysis/history/timeline.h"
#include "analysis/whatif/samples.h"
#include "tui/tui.h"

struct feed {
	struct event_sink sink; // first
	const struct tui_options *options;
	pthread_mutex_t lock;
	pthread_mutex_t turnstile; // else the busy feeding thread would win the lock every time
	atomic_bool is_wanted;
	struct timeline *timeline;
	VEC(struct event_packet) loop_packets; // copies, until the samples are asked for
	struct samples *samples;
	VEC(char *) notices;
	double began;

	const struct findings *_Atomic final; // once this is set, nothing above changes
	atomic_bool is_ending;                // the last event is being handled, which may take long
	atomic_bool wants_stop, is_closed;
};

void feed_init(struct feed *feed, const struct tui_options *options);
void feed_deinit(struct feed *feed);

// For the feeding thread.
void feed_add_notice(struct feed *feed, const char *text);
void feed_finish(struct feed *feed);

// For the view.
/** False if the other thread stays busy. */
bool feed_lock(struct feed *feed);
void feed_unlock(struct feed *feed);
/** Only once it is final. They are loaded now, so that the view opens without them. */
const struct samples *feed_samples(struct feed *feed);
