#include "tui/feed.h"

enum { TIMEOUT_NANOSECONDS = 100000000, FILE_DETAIL = 16384, MOST_NOTICES = 1000 };

static void take_turn(struct feed *feed)
{
	if (ph_unlikely(atomic_load_explicit(&feed->is_wanted, memory_order_relaxed))) {
		pthread_mutex_lock(&feed->turnstile);
		pthread_mutex_unlock(&feed->turnstile);
	}
	pthread_mutex_lock(&feed->lock);
}

static struct ph_error *share_event(struct event_sink *sink, const struct event *event)
{
	struct feed *feed = (struct feed *)sink;
	struct event_sink *next = feed->options->next;
	if (atomic_load_explicit(&feed->is_closed, memory_order_acquire))
		return next->accept(next, event);
	struct event_sink *timeline = timeline_sink(feed->timeline);
	if (event->kind == EVENT_END)
		feed->is_ending = true;
	take_turn(feed);
	timeline->accept(timeline, event);
	if (event->kind == EVENT_PACKET && event->packet.topic == TOPIC_LOOPS)
		vec_push(&feed->loop_packets, event->packet)->bytes =
			ph_memdup(event->packet.bytes, event->packet.size);
	struct ph_error *err = next->accept(next, event);
	pthread_mutex_unlock(&feed->lock);
	return err;
}

void feed_init(struct feed *feed, const struct tui_options *options)
{
	struct timeline_options history = { .keeps_recent = !options->path,
		                            .is_saved = options->is_outline,
		                            .detail = options->path ? FILE_DETAIL : 0 };
	*feed = (struct feed){ .sink = { share_event },
		               .options = options,
		               .lock = PTHREAD_MUTEX_INITIALIZER,
		               .turnstile = PTHREAD_MUTEX_INITIALIZER,
		               .timeline = timeline_create(&history),
		               .samples = samples_create() };
}

static void free_packets(struct feed *feed)
{
	vec_each(packet, &feed->loop_packets)
		free((void *)packet->bytes);
	vec_free(&feed->loop_packets);
}

const struct samples *feed_samples(struct feed *feed)
{
	struct event_sink *sink = samples_sink(feed->samples);
	vec_each(packet, &feed->loop_packets)
		sink->accept(sink, &(struct event){ EVENT_PACKET, .packet = *packet });
	free_packets(feed);
	return feed->samples;
}

void feed_deinit(struct feed *feed)
{
	free_packets(feed);
	timeline_destroy(feed->timeline);
	samples_destroy(feed->samples);
	vec_each(notice, &feed->notices)
		free(*notice);
	vec_free(&feed->notices);
}

void feed_add_notice(struct feed *feed, const char *text)
{
	take_turn(feed);
	if (feed->notices.count < MOST_NOTICES)
		vec_push(&feed->notices, ph_strdup(text));
	pthread_mutex_unlock(&feed->lock);
}

void feed_finish(struct feed *feed)
{
	feed->is_ending = true;
	take_turn(feed);
	feed->final = analysis_finish(feed->options->analysis);
	pthread_mutex_unlock(&feed->lock);
}

bool feed_lock(struct feed *feed)
{
	struct timespec deadline;
	clock_gettime(CLOCK_MONOTONIC, &deadline);
	deadline.tv_nsec += TIMEOUT_NANOSECONDS;
	deadline.tv_sec += deadline.tv_nsec / 1000000000;
	deadline.tv_nsec %= 1000000000;
	pthread_mutex_lock(&feed->turnstile);
	feed->is_wanted = true;
	bool has_it = pthread_mutex_clocklock(&feed->lock, CLOCK_MONOTONIC, &deadline) == 0;
	feed->is_wanted = false;
	pthread_mutex_unlock(&feed->turnstile);
	return has_it;
}

void feed_unlock(struct feed *feed)
{
	pthread_mutex_unlock(&feed->lock);
}
