#include "core/api/http/listener.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/file.h"

#define UNIX_SCHEME "unix:"

enum {
	SOCKET_TYPE = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC
};

static int add(struct esc_listen_sockets *sockets, struct esc_listen_socket listening, int *fd,
	       struct esc_arena *arena, struct esc_err *err) {
	if (listen(*fd, SOMAXCONN) < 0)
		return esc_fail_errno(err, "cannot listen on %s", ESC_QUOTE_TEXT(listening.url));
	size_t before = sockets->count;
	listening.fd = *fd;
	ESC_APPEND(arena, sockets->items, sockets->count, listening);
	if (sockets->count > before)
		*fd = -1;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

/* Removes a socket that a server has left behind, and nothing else. */
static int remove_stale_socket(const struct sockaddr_un *address, struct esc_err *err) {
	const char *path = address->sun_path;
	struct stat status;
	if (lstat(path, &status) < 0)
		return 0;
	if (!S_ISSOCK(status.st_mode))
		return esc_fail(err, -EEXIST, "%s exists and is not a socket",
				ESC_QUOTE_TEXT(path));
	ESC_FD(probe) = socket(AF_UNIX, SOCKET_TYPE, 0);
	if (connect(probe, (const struct sockaddr *)address, sizeof(*address)) == 0 ||
	    errno == EAGAIN || errno == EPROTOTYPE)
		return esc_fail(err, -EADDRINUSE, "another server listens on %s",
				ESC_QUOTE_TEXT(path));
	if (errno != ECONNREFUSED || unlink(path) < 0)
		return esc_fail_errno(err, "cannot replace %s", ESC_QUOTE_TEXT(path));
	return 0;
}

static int open_local(struct esc_listen_sockets *sockets, const char *url, struct esc_arena *arena,
		      struct esc_err *err) {
	const char *path = url + strlen(UNIX_SCHEME);
	struct sockaddr_un address = { AF_UNIX };
	if (!*path || strlen(path) >= sizeof(address.sun_path))
		return esc_fail(err, -EINVAL, "a socket's path must be 1 to %zu bytes long",
				sizeof(address.sun_path) - 1);
	memcpy(address.sun_path, path, strlen(path));
	int rc = remove_stale_socket(&address, err);
	if (rc != 0)
		return rc;
	ESC_FD(fd) = socket(AF_UNIX, SOCKET_TYPE, 0);
	/* Anyone may connect, and the policy decides the rest. A chmod could hit another file. */
	mode_t mask = umask(0111);
	rc = fd < 0 ? fd : bind(fd, (const struct sockaddr *)&address, sizeof(address));
	umask(mask);
	struct stat status;
	if (rc < 0 || lstat(path, &status) < 0)
		return esc_fail_errno(err, "cannot listen on %s", ESC_QUOTE_TEXT(url));
	return add(sockets,
		   (struct esc_listen_socket){ .fd = -1,
					       .url = url,
					       .is_local = true,
					       .path = path,
					       .device = status.st_dev,
					       .inode = status.st_ino },
		   &fd, arena, err);
}

static bool is_loopback(const struct sockaddr *address) {
	const struct sockaddr_in *v4 = (const void *)address;
	const struct sockaddr_in6 *v6 = (const void *)address;
	return address->sa_family == AF_INET
		       ? ntohl(v4->sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
		       : IN6_IS_ADDR_LOOPBACK(&v6->sin6_addr);
}

static int check_exposure(const struct sockaddr *address, const char *given, bool has_tls,
			  struct esc_err *err) {
	if (has_tls || address->sa_family == AF_UNIX || is_loopback(address))
		return 0;
	return esc_fail(err, -EINVAL,
			"%s can be reached from other hosts, so it needs TLS; give --tls-cert and "
			"--tls-key",
			ESC_QUOTE_TEXT(given));
}

static int add_bound(struct esc_listen_sockets *sockets, int *fd, bool has_tls,
		     struct esc_arena *arena, struct esc_err *err) {
	union {
		struct sockaddr any;
		struct sockaddr_un local;
		struct sockaddr_storage room;
	} bound = { .room = { 0 } };
	socklen_t size = sizeof(bound);
	if (getsockname(*fd, &bound.any, &size) < 0)
		return esc_fail_errno(err, "cannot use descriptor %d", *fd);
	struct esc_listen_socket listening = { .is_local = bound.any.sa_family == AF_UNIX };
	char host[NI_MAXHOST], port[NI_MAXSERV];
	if (listening.is_local)
		listening.url = esc_arena_printf(arena, UNIX_SCHEME "%s", bound.local.sun_path).ptr;
	else if (getnameinfo(&bound.any, size, host, sizeof(host), port, sizeof(port),
			     NI_NUMERICHOST | NI_NUMERICSERV) == 0)
		listening.url =
			esc_arena_printf(arena, strchr(host, ':') ? "%s://[%s]:%s" : "%s://%s:%s",
					 has_tls ? "https" : "http", host, port)
				.ptr;
	else
		return esc_fail(err, -EINVAL, "descriptor %d is no TCP or Unix socket", *fd);
	int rc = check_exposure(&bound.any, listening.url, has_tls, err);
	return rc != 0 ? rc : add(sockets, listening, fd, arena, err);
}

static int open_network(struct esc_listen_sockets *sockets, const char *given,
			const struct addrinfo *info, bool has_tls, struct esc_arena *arena,
			struct esc_err *err) {
	int rc = check_exposure(info->ai_addr, given, has_tls, err);
	if (rc != 0)
		return rc;
	ESC_FD(fd) = socket(info->ai_family, SOCKET_TYPE, 0);
	const int on = 1;
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0 ||
	    (info->ai_family == AF_INET6 &&
	     setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof(on)) < 0) ||
	    bind(fd, info->ai_addr, info->ai_addrlen) < 0)
		return esc_fail_errno(err, "cannot listen on %s", ESC_QUOTE_TEXT(given));
	return add_bound(sockets, &fd, has_tls, arena, err);
}

static uint32_t number_in(const char *variable) {
	const char *text = getenv(variable);
	uint32_t number;
	return text && esc_str_to_u32(esc_str_of(text), &number) ? number : 0;
}

/* As sd_listen_fds(3) describes it. */
static int inherit(struct esc_listen_sockets *sockets, bool has_tls, struct esc_arena *arena,
		   struct esc_err *err) {
	uint32_t count =
		number_in("LISTEN_PID") == (uint32_t)getpid() ? number_in("LISTEN_FDS") : 0;
	int rc = count ? 0 : esc_fail(err, -EINVAL, "systemd has passed no socket");
	for (uint32_t i = 0; rc == 0 && i < count; i++) {
		int fd = STDERR_FILENO + 1 + (int)i;
		if (fcntl(fd, F_SETFD, FD_CLOEXEC) < 0)
			return esc_fail_errno(err, "cannot use descriptor %d", fd);
		rc = add_bound(sockets, &fd, has_tls, arena, err);
		if (rc == 0 &&
		    fcntl(sockets->items[sockets->count - 1].fd, F_SETFL, O_NONBLOCK) < 0)
			return esc_fail_errno(err, "cannot use a socket of systemd's");
	}
	return rc;
}

/* The host is NULL if it is empty, which stands for every address. */
static bool split(const char *address, struct esc_arena *arena, const char **ret_host,
		  const char **ret_port) {
	const char *colon = strrchr(address, ':');
	uint32_t port;
	if (!colon || !esc_str_to_u32(esc_str_of(colon + 1), &port) || port > UINT16_MAX)
		return false;
	struct esc_str host = { address, (size_t)(colon - address) };
	if (host.len > 2 && host.ptr[0] == '[' && host.ptr[host.len - 1] == ']')
		host = esc_str_slice(host, 1, host.len - 1);
	else if (memchr(host.ptr, ':', host.len))
		return false;
	*ret_host = host.len ? esc_arena_copy(arena, host).ptr : NULL;
	*ret_port = colon + 1;
	return true;
}

static bool comes_earlier(const struct addrinfo *list, const struct addrinfo *info) {
	for (; list != info; list = list->ai_next)
		if (list->ai_addrlen == info->ai_addrlen &&
		    memcmp(list->ai_addr, info->ai_addr, info->ai_addrlen) == 0)
			return true;
	return false;
}

int esc_listen_sockets_open(struct esc_listen_sockets *sockets, const char *address, bool has_tls,
			    struct esc_arena *arena, struct esc_err *err) {
	if (esc_str_starts(esc_str_of(address), UNIX_SCHEME))
		return open_local(sockets, address, arena, err);
	if (strcmp(address, "systemd") == 0)
		return inherit(sockets, has_tls, arena, err);
	const char *host, *port;
	if (!split(address, arena, &host, &port))
		return esc_fail(err, -EINVAL, "%s is not HOST:PORT, [IPV6]:PORT or unix:PATH",
				ESC_QUOTE_TEXT(address));
	struct addrinfo *found;
	int code = getaddrinfo(host, port,
			       &(struct addrinfo){ .ai_flags = AI_PASSIVE | AI_NUMERICSERV,
						   .ai_socktype = SOCK_STREAM },
			       &found);
	if (code != 0)
		return esc_fail(err, -EINVAL, "cannot find the host of %s: %s",
				ESC_QUOTE_TEXT(address), gai_strerror(code));
	size_t before = sockets->count;
	int rc = 0;
	for (const struct addrinfo *info = found; rc == 0 && info; info = info->ai_next) {
		if (!comes_earlier(found, info))
			rc = open_network(sockets, address, info, has_tls, arena, err);
		/* A name may have an address of a kind that this host lacks. */
		if ((rc == -EAFNOSUPPORT || rc == -EADDRNOTAVAIL) &&
		    (info->ai_next || sockets->count > before)) {
			esc_err_clear(err);
			rc = 0;
		}
	}
	freeaddrinfo(found);
	return rc;
}

void esc_listen_sockets_close(struct esc_listen_sockets *sockets) {
	for (size_t i = 0; i < sockets->count; i++) {
		struct esc_listen_socket *listening = &sockets->items[i];
		struct stat status;
		if (listening->path && lstat(listening->path, &status) == 0 &&
		    status.st_dev == listening->device && status.st_ino == listening->inode)
			(void)unlink(listening->path);
		esc_fd_close(&listening->fd);
	}
	sockets->count = 0;
}
