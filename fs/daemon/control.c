#include "fs/daemon/control.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/proc.h"

/* The socket is in the abstract namespace, where anyone may take any name. So its name ends in
 * random digits, and a command finds it in /proc/net/unix and checks the peer's uid. The name also
 * holds the time, since the kernel reuses a device number before the last supervisor has ended. */
#define NAME_PREFIX "escfs/%ju/"

enum {
	SOCKET_SCANS_MAX = 4
};

union passed_fd {
	struct cmsghdr header;
	char room[CMSG_SPACE(sizeof(int))];
};

int esc_control_send(int socket, struct esc_control_message message) {
	char type = (char)message.type;
	struct iovec parts[] = { { &type, 1 }, { (void *)message.text.ptr, message.text.len } };
	struct msghdr datagram = { .msg_iov = parts, .msg_iovlen = ESC_COUNT(parts) };
	union passed_fd passed = { .room = { 0 } };
	if (message.fd >= 0) {
		passed.header.cmsg_len = CMSG_LEN(sizeof(int));
		passed.header.cmsg_level = SOL_SOCKET;
		passed.header.cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(&passed.header), &message.fd, sizeof(int));
		datagram.msg_control = &passed;
		datagram.msg_controllen = sizeof(passed);
	}
	return sendmsg(socket, &datagram, MSG_NOSIGNAL | MSG_DONTWAIT) < 0 ? -errno : 0;
}

int esc_control_send_text(int socket, enum esc_message_type type, const char *text) {
	return esc_control_send(socket, (struct esc_control_message){
						.type = type, .fd = -1, .text = esc_str_of(text) });
}

int esc_control_receive(int socket, int timeout_ms, struct esc_arena *arena,
			struct esc_control_message *ret) {
	int ready;
	while ((ready = poll(&(struct pollfd){ .fd = socket, .events = POLLIN }, 1, timeout_ms)) <
		       0 &&
	       errno == EINTR)
		continue;
	if (ready <= 0)
		return -ETIMEDOUT;
	ssize_t len = recv(socket, NULL, 0, MSG_PEEK | MSG_TRUNC);
	if (len <= 0)
		return -EPIPE;
	char *bytes = esc_arena_chars(arena, (size_t)len);
	if (!bytes)
		return -ENOMEM;
	union passed_fd passed;
	struct msghdr datagram = { .msg_iov = &(struct iovec){ bytes, (size_t)len },
				   .msg_iovlen = 1,
				   .msg_control = &passed,
				   .msg_controllen = CMSG_LEN(sizeof(int)) };
	if (recvmsg(socket, &datagram, MSG_CMSG_CLOEXEC) != len)
		return -EPIPE;
	esc_message_done(ret);
	*ret = (struct esc_control_message){ .type = (enum esc_message_type)bytes[0],
					     .fd = -1,
					     .text = { bytes + 1, (size_t)len - 1 } };
	if (CMSG_FIRSTHDR(&datagram) && passed.header.cmsg_type == SCM_RIGHTS)
		memcpy(&ret->fd, CMSG_DATA(&passed.header), sizeof(int));
	return 0;
}

int esc_control_expect(int socket, enum esc_message_type type, int timeout_ms,
		       struct esc_err *err) {
	ESC_ARENA(arena);
	ESC_MESSAGE(message);
	int rc = esc_control_receive(socket, timeout_ms, &arena, &message);
	if (rc == 0 && message.type == ESC_MSG_FAILED)
		return esc_fail(err, -EIO, "%s", message.text.ptr);
	if (rc == -ETIMEDOUT)
		return esc_fail(err, rc, "the mount's process does not answer");
	return rc == 0 && message.type == type
		       ? 0
		       : esc_fail(err, -EPIPE, "the mount's process ended without saying why");
}

void esc_message_done(struct esc_control_message *message) {
	esc_fd_close(&message->fd);
}

static socklen_t address_of(struct esc_str name, struct sockaddr_un *ret) {
	*ret = (struct sockaddr_un){ .sun_family = AF_UNIX };
	size_t len = ESC_MIN(name.len, sizeof(ret->sun_path) - 1);
	memcpy(ret->sun_path + 1, name.ptr, len);
	return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + len);
}

static int new_socket(void) {
	return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static int keep(int *fd) {
	int kept = *fd;
	*fd = -1;
	return kept;
}

int esc_control_listen(dev_t device, struct esc_err *err) {
	uint64_t nonce = 0;
	(void)!getrandom(&nonce, sizeof(nonce), GRND_NONBLOCK);
	char name[80];
	snprintf(name, sizeof(name), NAME_PREFIX "%020" PRId64 "/%" PRIu64, (uintmax_t)device,
		 esc_clock_monotonic(), nonce);
	struct sockaddr_un address;
	socklen_t len = address_of(esc_str_of(name), &address);
	ESC_FD(fd) = new_socket();
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, len) < 0 || listen(fd, SOMAXCONN) < 0)
		return esc_fail_errno(err, "cannot make the mount's control socket");
	return keep(&fd);
}

static bool peer_is_trusted(int socket, uid_t user, pid_t *ret_pid) {
	struct ucred peer = { 0 };
	socklen_t len = sizeof(peer);
	bool is_known = getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &len) == 0;
	*ret_pid = peer.pid;
	return is_known && (peer.uid == 0 || peer.uid == user);
}

int esc_control_accept(int listener) {
	ESC_FD(fd) = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	if (fd < 0)
		return esc_negative(-errno);
	pid_t pid;
	return peer_is_trusted(fd, geteuid(), &pid) && esc_is_in_our_pid_namespace(pid) ? keep(&fd)
											: -EPERM;
}

static int connect_to_newest(dev_t device, uid_t owner) {
	ESC_ARENA(arena);
	struct esc_str mark = esc_arena_printf(&arena, " @" NAME_PREFIX, (uintmax_t)device);
	struct esc_str rest, line, newest = { 0 };
	ESC_FD(best) = -1;
	int rc = esc_file_read("/proc/self/net/unix", (size_t)256 * ESC_MIB, &arena, &rest);
	while (rc == 0 && rest.len) {
		esc_str_cut(rest, '\n', &line, &rest);
		size_t at = esc_str_find(line, mark);
		if (at == line.len || esc_str_cmp(esc_str_from(line, at + 2), newest) <= 0)
			continue;
		struct sockaddr_un address;
		socklen_t len = address_of(esc_str_from(line, at + 2), &address);
		ESC_FD(fd) = new_socket();
		if (fd < 0 || connect(fd, (struct sockaddr *)&address, len) < 0 ||
		    !peer_is_trusted(fd, owner, &(pid_t){ 0 }))
			continue;
		newest = esc_str_from(line, at + 2);
		esc_fd_close(&best);
		best = keep(&fd);
	}
	if (rc < 0)
		return rc;
	return best < 0 ? -ECONNREFUSED : keep(&best);
}

/* The kernel lists sockets a page at a time, and can skip one if others close between two pages. */
int esc_control_connect(dev_t device, uid_t owner) {
	int fd = -ECONNREFUSED;
	for (int i = 0; fd == -ECONNREFUSED && i < SOCKET_SCANS_MAX; i++)
		fd = connect_to_newest(device, owner);
	return fd;
}
