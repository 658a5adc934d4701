/* A thread for system calls that wait for our own mount, which not even SIGKILL interrupts. The
 * thread has a descriptor table of its own, nearly empty. So if the worker is killed during such a
 * call, the store's locks and the supervisor's socket still close, a new worker answers the
 * request, and the thread can end. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <sys/types.h>

struct esc_notify_thread {
	_Atomic pid_t tid; /* 0 unless it is running */
	pthread_t thread;
	int kept_fd;
	sem_t asked, done;
	void (*job)(void *context);
	void *context;
};

/* The thread keeps only that descriptor, or none for -1. Returns 0 or -errno. */
int esc_notify_thread_start(struct esc_notify_thread *notifier, int kept_fd);
/* Runs the job on the thread, and waits for it. For one caller at a time. */
void esc_notify_thread_run(struct esc_notify_thread *notifier, void (*job)(void *context),
			   void *context);
/* Accepts a zeroed structure. */
void esc_notify_thread_stop(struct esc_notify_thread *notifier);
