#include "fs/request/notify_thread.h"

#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

static void await(sem_t *semaphore) {
	while (sem_wait(semaphore) < 0)
		continue;
}

static void *work(void *context) {
	struct esc_notify_thread *notifier = context;
	if (unshare(CLONE_FILES) == 0) {
		int fd = 0;
		/* Not close(): ThreadSanitizer would take these copies for the other threads'. */
		for (; fd <= notifier->kept_fd; fd++)
			if (fd != notifier->kept_fd)
				syscall(SYS_close, fd);
		closefrom(fd);
	}
	notifier->tid = gettid();
	for (;;) {
		sem_post(&notifier->done);
		await(&notifier->asked);
		if (!notifier->job)
			return NULL;
		notifier->job(notifier->context);
	}
}

int esc_notify_thread_start(struct esc_notify_thread *notifier, int kept_fd) {
	notifier->kept_fd = kept_fd;
	sem_init(&notifier->asked, 0, 0);
	sem_init(&notifier->done, 0, 0);
	int error = pthread_create(&notifier->thread, NULL, work, notifier);
	if (!error)
		await(&notifier->done);
	return -error;
}

void esc_notify_thread_run(struct esc_notify_thread *notifier, void (*job)(void *context),
			   void *context) {
	notifier->job = job;
	notifier->context = context;
	sem_post(&notifier->asked);
	await(&notifier->done);
}

void esc_notify_thread_stop(struct esc_notify_thread *notifier) {
	if (!notifier->tid)
		return;
	notifier->job = NULL;
	sem_post(&notifier->asked);
	pthread_join(notifier->thread, NULL);
	notifier->tid = 0;
}
