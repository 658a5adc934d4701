/* The messages between a supervisor, its worker and commands: one datagram each, with at most one
 * descriptor. A reload puts different versions of escfs at the two ends, so the format must never
 * change. A received message owns its descriptor. A socket is for one thread at a time. */
#pragma once

#include <sys/types.h>

#include "core/base/arena.h"
#include "core/base/err.h"

/* A worker inherits these descriptors. */
enum {
	ESC_CONTROL_FD = 3,
	ESC_MEMORY_FD = 4,
};

enum esc_message_type {
	ESC_MSG_READY = 'r',  /* worker: it has opened the store, and could take over */
	ESC_MSG_GO = 'g',     /* supervisor, with /dev/fuse: no other worker is left */
	ESC_MSG_DONE = 'd',   /* a worker is serving, or a reload has succeeded */
	ESC_MSG_FAILED = 'f', /* with the reason */
	/* From a command. The supervisor answers, then passes the connection to the worker. */
	ESC_MSG_STATUS = 's',
	ESC_MSG_RELOAD = 'l', /* from a command, with its binary and any options */
};

struct esc_control_message {
	enum esc_message_type type;
	int fd; /* or -1 */
	struct esc_str text;
};

#define ESC_MESSAGE(name) ESC_AUTO(esc_message_done) struct esc_control_message name = { .fd = -1 }

/* Never blocks. Returns 0 or -errno. */
int esc_control_send(int socket, struct esc_control_message message);
int esc_control_send_text(int socket, enum esc_message_type type, const char *text);
/* -EPIPE once the other end has closed, or -ETIMEDOUT. A timeout of -1 waits for ever. */
int esc_control_receive(int socket, int timeout_ms, struct esc_arena *arena,
			struct esc_control_message *ret);
/* Waits for a message of that type. Any other is a failure, with the other end's reason if it gives
 * one. */
int esc_control_expect(int socket, enum esc_message_type type, int timeout_ms, struct esc_err *err);
void esc_message_done(struct esc_control_message *message);

/* These return a socket or -errno. A mount is known by its device. */
int esc_control_listen(dev_t device, struct esc_err *err);
/* -EPERM for anyone but root and this process's own user, and for those in another pid namespace:
 * a container that shares the network must not have its binary run. */
int esc_control_accept(int listener);
/* -ECONNREFUSED if no supervisor of root's or of the mount's owner is there. */
int esc_control_connect(dev_t device, uid_t owner);

struct esc_shared;
struct esc_fs;
/* Answers ESC_MSG_STATUS. The supervisor passes NULL for `fs`, and so tells less than a worker. */
void esc_status_send(int socket, const struct esc_shared *shared, struct esc_fs *fs);
