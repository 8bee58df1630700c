#include "tracer/playback/rank/exchange.h"

#include <mpi.h>
#include <sched.h>
#include <unistd.h>

// MPI's own waits spin, which would take the core from a program on a crowded machine.
// Each waking takes it too, so a message that does not move is looked at less and less often.
enum { EAGER_TRIES = 200, BUSY_MICROSECONDS = 50, STALLED_MICROSECONDS = 4000, IDLE_MICROSECONDS = 20000 };

struct flight {
	MPI_Request request;
	struct parcel *parcel;
	bool is_incoming;
};

static size_t words_for(uint64_t size)
{
	return (sizeof(struct parcel) + size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

struct parcel *parcel_create(uint64_t label, uint64_t size)
{
	uint64_t *words = ph_realloc(NULL, words_for(size), sizeof(uint64_t));
	words[words_for(size) - 1] = 0;
	return memcpy(words, &(struct parcel){ label, size }, sizeof(struct parcel));
}

void exchange_open(struct exchange *ret)
{
	*ret = (struct exchange){ 0 };
	MPI_Init(NULL, NULL);
	MPI_Comm_rank(MPI_COMM_WORLD, &ret->rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ret->ranks);
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it knows no MPI_Test
void exchange_send(struct exchange *exchange, int rank, struct parcel *parcel)
{
	struct flight *flight = vec_push(&exchange->flights, (struct flight){ .parcel = parcel });
	exchange->pause = BUSY_MICROSECONDS;
	MPI_Isend(parcel, (int)words_for(parcel->size), MPI_UINT64_T, rank, 0, MPI_COMM_WORLD,
	          &flight->request);
}

static bool begin_receiving(struct exchange *exchange)
{
	MPI_Message message;
	MPI_Status status;
	int is_there, words;
	MPI_Improbe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &is_there, &message, &status);
	if (!is_there)
		return false;
	MPI_Get_count(&status, MPI_UINT64_T, &words);
	struct flight *flight = vec_push(
		&exchange->flights,
		(struct flight){ .parcel = ph_realloc(NULL, words, sizeof(uint64_t)), .is_incoming = true });
	MPI_Imrecv(flight->parcel, words, MPI_UINT64_T, &message, &flight->request);
	return true;
}

static bool is_done(MPI_Request *request)
{
	int done;
	MPI_Test(request, &done, MPI_STATUS_IGNORE);
	return done;
}

long exchange_progress(struct exchange *exchange)
{
	size_t kept = 0, before = exchange->flights.count;
	while (begin_receiving(exchange))
		continue;
	bool has_begun = exchange->flights.count > before;
	vec_each(flight, &exchange->flights)
		if (!is_done(&flight->request))
			exchange->flights.items[kept++] = *flight;
		else if (flight->is_incoming)
			u64_map_put(&exchange->arrived, flight->parcel->label, flight->parcel);
		else
			free(flight->parcel);
	exchange->flights.count = kept;
	exchange->pause =
		has_begun ? BUSY_MICROSECONDS : ph_min(4 * exchange->pause, (long)STALLED_MICROSECONDS);
	return kept ? exchange->pause : IDLE_MICROSECONDS;
}

static void rest(struct exchange *exchange, unsigned long tries)
{
	if (tries > EAGER_TRIES)
		usleep(BUSY_MICROSECONDS);
	else if (tries)
		sched_yield();
	exchange_progress(exchange);
}

struct parcel *exchange_await(struct exchange *exchange, uint64_t label)
{
	for (unsigned long tries = 0; !u64_map_get(&exchange->arrived, label); tries++)
		rest(exchange, tries);
	return u64_map_remove(&exchange->arrived, label);
}

static uint64_t reduce(struct exchange *exchange, uint64_t number, MPI_Op operation)
{
	MPI_Request request;
	MPI_Iallreduce(MPI_IN_PLACE, &number, 1, MPI_UINT64_T, operation, MPI_COMM_WORLD, &request);
	for (unsigned long tries = 0; !is_done(&request); tries++)
		rest(exchange, tries);
	return number;
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

uint64_t exchange_least(struct exchange *exchange, uint64_t number)
{
	return reduce(exchange, number, MPI_MIN);
}

uint64_t exchange_sum(struct exchange *exchange, uint64_t number)
{
	return reduce(exchange, number, MPI_SUM);
}

void exchange_close(struct exchange *exchange)
{
	for (unsigned long tries = 0; exchange->flights.count; tries++)
		rest(exchange, tries);
	vec_free(&exchange->flights);
	u64_map_free(&exchange->arrived, free);
	MPI_Finalize();
}

void exchange_abort(int status)
{
	MPI_Abort(MPI_COMM_WORLD, status);
}
