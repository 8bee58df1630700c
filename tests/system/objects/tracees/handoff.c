// Blocks that one thread allocates, and another uses and frees, are counted whole.
#include <pthread.h>
#include <stdlib.h>

#include "work.h"

#ifndef ROUNDS
#define ROUNDS 5
#endif

enum { LENGTH = 100 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int *mailbox;

static void *consume(void *result)
{
	for (int i = 0; i < ROUNDS; i++) {
		pthread_mutex_lock(&lock);
		while (!mailbox)
			pthread_cond_wait(&changed, &lock);
		int *taken = mailbox;
		mailbox = NULL;
		pthread_cond_signal(&changed);
		pthread_mutex_unlock(&lock);
		sum(taken, unknown(LENGTH));
		free(taken);
	}
	return result;
}

OPAQUE static void produce(void)
{
	int *parcel = malloc(unknown(LENGTH) * sizeof(int));
	fill(parcel, unknown(LENGTH));
	pthread_mutex_lock(&lock);
	while (mailbox)
		pthread_cond_wait(&changed, &lock);
	mailbox = parcel;
	pthread_cond_signal(&changed);
	pthread_mutex_unlock(&lock);
}

int main(void)
{
	pthread_t consumer;
	pthread_create(&consumer, NULL, consume, NULL);
	for (int i = 0; i < ROUNDS; i++)
		produce();
	return pthread_join(consumer, NULL);
}
