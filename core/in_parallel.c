#include "core/in_parallel.h"

#include "core/threads.h"

static void *run_job(void *subject)
{
	const struct job *job = subject;
	job->run(job->subject);
	return NULL;
}

void run_in_parallel(struct job own, struct job other)
{
	pthread_t thread;
	struct ph_error *err = quiet_thread_start(&thread, run_job, &other);
	run_job(&own);
	if (err)
		run_job(&other);
	else
		pthread_join(thread, NULL);
	ph_error_free(err);
}
