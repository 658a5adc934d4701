/* A thread for calls that wait, beyond the reach of SIGKILL, for the mount itself. It has its own
 * descriptors, and next to none. So if the worker is killed meanwhile, the store's locks and the
 * supervisor's socket are let go, a new worker answers, and the thread can end. */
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

/* It keeps one descriptor, unless that is -1. Returns 0 or -errno. */
int esc_notify_thread_start(struct esc_notify_thread *notifier, int kept_fd);
/* Returns when the job has. For one caller at a time. */
void esc_notify_thread_run(struct esc_notify_thread *notifier, void (*job)(void *context),
			   void *context);
/* Accepts one that is zeroed. */
void esc_notify_thread_stop(struct esc_notify_thread *notifier);
