/* The sockets that the server listens on. Their list and texts live in the arena; for one thread.
 */
#pragma once

#include <sys/stat.h>

#include "core/base/arena.h"
#include "core/base/err.h"

struct esc_listen_socket {
	int fd;
	const char *url; /* as a client would name it, with the port that was chosen */
	bool is_local;
	const char *path; /* of a socket that was made here, else NULL */
	dev_t device;
	ino_t inode;
};

struct esc_listen_sockets {
	struct esc_listen_socket *items;
	size_t count;
};

/* Adds a socket for unix:PATH, for each address of HOST:PORT, or for each that "systemd" passes.
 * Without TLS, an address must be of the loopback. */
int esc_listen_sockets_open(struct esc_listen_sockets *sockets, const char *address, bool has_tls,
			    struct esc_arena *arena, struct esc_err *err);
/* Also unlinks each Unix socket, unless another file has replaced it. */
void esc_listen_sockets_close(struct esc_listen_sockets *sockets);
