#include "core/api/http/peer.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <limits.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/proc.h"

/* Linux 6.5 has it. The number differs on these two. */
#if !defined(SO_PEERPIDFD) && !defined(__hppa__) && !defined(__sparc__)
#define SO_PEERPIDFD 77
#endif

/* Whether the pid is still the peer's, as far as the kernel can tell. */
static bool is_alive(int fd) {
#ifdef SO_PEERPIDFD
	ESC_FD(process) = -1;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERPIDFD, &process, &(socklen_t){ sizeof(process) }) < 0)
		return errno == ENOPROTOOPT;
	return poll(&(struct pollfd){ .fd = process, .events = POLLIN }, 1, 0) == 0;
#else
	return fd >= 0;
#endif
}

/* Unlike the link in /proc/PID/ns, the map can be read of a process that cannot be traced. */
static bool has_our_users(pid_t pid) {
	ESC_ARENA(arena);
	struct esc_str ours, theirs;
	int rc = esc_file_read("/proc/self/uid_map", ESC_MIB, &arena, &ours);
	if (rc != 0)
		return rc == -ENOENT; /* a kernel with no user namespaces */
	return esc_file_read(esc_arena_printf(&arena, "/proc/%d/uid_map", pid).ptr, ESC_MIB, &arena,
			     &theirs) == 0 &&
	       esc_str_eq(ours, theirs);
}

static bool read_groups(int fd, struct esc_arena *arena, struct esc_caller *caller) {
	socklen_t size = 0;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size) < 0 && errno != ERANGE)
		return false;
	caller->group_count = size / sizeof(gid_t);
	gid_t *groups = ESC_NEW(arena, gid_t, caller->group_count);
	caller->groups = groups;
	return groups && getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size) == 0;
}

static bool identify_local(int fd, struct esc_arena *arena, struct esc_peer *ret) {
	struct ucred ucred;
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &ucred, &(socklen_t){ sizeof(ucred) }) < 0)
		return false;
	*ret = (struct esc_peer){ .key = esc_queue_key(ESC_QUEUE_USER, ucred.uid),
				  .is_local = true,
				  .caller = {
					  .uid = ucred.uid, .gid = ucred.gid, .pid = ucred.pid } };
	snprintf(ret->address, sizeof(ret->address), "local user %u", ucred.uid);
	char exe[PATH_MAX];
	ESC_FD(directory) = esc_thread_open(ucred.pid);
	ssize_t len = readlinkat(directory, "exe", exe, sizeof(exe));
	if (len > 0)
		ret->caller.exe = esc_arena_copy(arena, (struct esc_str){ exe, (size_t)len }).ptr;
	bool is_admin = ucred.uid == 0 || ucred.uid == geteuid();
	ret->is_foreign = !esc_is_in_our_pid_namespace(ucred.pid) ||
			  (is_admin && !has_our_users(ucred.pid)) || !is_alive(fd);
	return read_groups(fd, arena, &ret->caller) && !arena->exhausted;
}

bool esc_peer_identify(int fd, struct esc_arena *arena, struct esc_peer *ret) {
	union {
		struct sockaddr any;
		struct sockaddr_in v4;
		struct sockaddr_in6 v6;
	} address = { .v6 = { 0 } };
	if (getpeername(fd, &address.any, &(socklen_t){ sizeof(address) }) < 0)
		return false;
	if (address.any.sa_family == AF_UNIX)
		return identify_local(fd, arena, ret);
	(void)setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int));
	/* A socket from systemd may take both kinds, and then all of IPv4 would be one peer. */
	if (address.any.sa_family == AF_INET6 && IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr))
		address.v4 =
			(struct sockaddr_in){ .sin_family = AF_INET,
					      .sin_addr = { address.v6.sin6_addr.s6_addr32[3] } };
	bool is_v4 = address.any.sa_family == AF_INET;
	const void *bytes = is_v4 ? (void *)&address.v4.sin_addr : (void *)&address.v6.sin6_addr;
	uint64_t hash = esc_str_hash((struct esc_str){ bytes, is_v4 ? 4 : 8 });
	*ret = (struct esc_peer){ .key = esc_queue_key(ESC_QUEUE_ADDRESS, hash) };
	return inet_ntop(address.any.sa_family, bytes, ret->address, sizeof(ret->address));
}
