#include "events/packet_queue.h"

#include "core/threads.h"
#include "core/vec.h"

typedef VEC(struct event_packet) packet_list;

struct packet_queue {
	struct event_sink sink; // first
	struct event_sink *next;
	pthread_t thread;
	bool has_thread; // or else the packets wait for the end
	pthread_mutex_t lock;
	pthread_cond_t has_changed;
	packet_list waiting; // they own their bytes
	bool has_ended;
};

static void *pass_on(void *subject)
{
	struct packet_queue *queue = subject;
	for (bool has_ended = false; !has_ended;) {
		pthread_mutex_lock(&queue->lock);
		while (!queue->waiting.count && !queue->has_ended)
			pthread_cond_wait(&queue->has_changed, &queue->lock);
		packet_list taken = queue->waiting;
		queue->waiting = (packet_list){ 0 };
		has_ended = queue->has_ended;
		pthread_mutex_unlock(&queue->lock);
		vec_each(packet, &taken) {
			queue->next->accept(queue->next, &(struct event){ EVENT_PACKET, .packet = *packet });
			free((void *)packet->bytes);
		}
		vec_free(&taken);
	}
	return NULL;
}

static struct ph_error *enqueue(struct event_sink *sink, const struct event *event)
{
	struct packet_queue *queue = (struct packet_queue *)sink;
	if (event->kind != EVENT_PACKET)
		return NULL;
	struct event_packet copy = event->packet;
	copy.bytes = ph_memdup(copy.bytes, copy.size);
	pthread_mutex_lock(&queue->lock);
	vec_push(&queue->waiting, copy);
	pthread_cond_signal(&queue->has_changed);
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

struct event_sink *packet_queue_create(struct event_sink *next)
{
	struct packet_queue *queue = ph_new(struct packet_queue);
	*queue = (struct packet_queue){
		{ enqueue }, next, .lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER
	};
	struct ph_error *err = quiet_thread_start(&queue->thread, pass_on, queue);
	queue->has_thread = !err;
	ph_error_free(err);
	return &queue->sink;
}

void packet_queue_finish(struct event_sink *sink)
{
	struct packet_queue *queue = (struct packet_queue *)sink;
	pthread_mutex_lock(&queue->lock);
	queue->has_ended = true;
	pthread_cond_signal(&queue->has_changed);
	pthread_mutex_unlock(&queue->lock);
	if (queue->has_thread)
		pthread_join(queue->thread, NULL);
	else
		pass_on(queue);
	free(queue);
}
