#include "fs/request/notify_thread.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static void await(sem_t *semaphore) {
	while (sem_wait(semaphore) < 0)
		continue;
}

static void *work(void *context) {
	struct esc_notify_thread *aside = context;
	if (unshare(CLONE_FILES) == 0) {
		int fd = 0;
		/* Not close(): ThreadSanitizer would take these copies for the other threads'. */
		for (; fd <= aside->kept; fd++)
			if (fd != aside->kept)
				syscall(SYS_close, fd);
		closefrom(fd);
	}
	aside->tid = gettid();
	for (;;) {
		sem_post(&aside->done);
		await(&aside->asked);
		if (!aside->job)
			return NULL;
		aside->job(aside->context);
	}
}

int esc_notify_thread_start(struct esc_notify_thread *aside, int kept) {
	aside->kept = kept;
	sem_init(&aside->asked, 0, 0);
	sem_init(&aside->done, 0, 0);
	int error = pthread_create(&aside->thread, NULL, work, aside);
	if (!error)
		await(&aside->done);
	return -error;
}

void esc_notify_thread_run(struct esc_notify_thread *aside, void (*job)(void *context),
			   void *context) {
	aside->job = job;
	aside->context = context;
	sem_post(&aside->asked);
	await(&aside->done);
}

void esc_notify_thread_stop(struct esc_notify_thread *aside) {
	if (!aside->tid)
		return;
	aside->job = NULL;
	sem_post(&aside->asked);
	pthread_join(aside->thread, NULL);
	aside->tid = 0;
}
