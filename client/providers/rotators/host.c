/* Resolves a database's host for libpq, which is then given only addresses that may be reached. */
#include "client/providers/rotators/pg_session.h"

#include <netdb.h>
#include <stdlib.h>

#include "client/providers/common/setup.h"
#include "core/base/thread.h"

/* getaddrinfo() has no deadline, so it runs on a thread that may be left behind. */
struct lookup {
	atomic_int users;
	int error;
	struct addrinfo *found;
	char host[];
};

static void lookup_release(struct lookup **lookup) {
	if (!*lookup || --(*lookup)->users > 0)
		return;
	if ((*lookup)->found)
		freeaddrinfo((*lookup)->found);
	free(*lookup);
}

static void *look_up(void *context) {
	struct lookup *lookup = context;
	lookup->error =
		getaddrinfo(lookup->host, NULL, &(struct addrinfo){ .ai_socktype = SOCK_STREAM },
			    &lookup->found);
	lookup_release(&lookup);
	return NULL;
}

static int resolve_until(struct lookup *lookup, struct esc_deadline deadline, struct esc_err *err) {
	pthread_t thread;
	lookup->users++;
	int rc = esc_thread_start(&thread, look_up, lookup, err);
	if (rc < 0) {
		lookup->users--;
		return rc;
	}
	for (int wait_ms; (wait_ms = esc_deadline_poll_timeout(deadline));) {
		struct timespec until = esc_timespec(esc_clock_wall() + wait_ms * ESC_MILLISECOND);
		if (pthread_timedjoin_np(thread, NULL, &until) == 0)
			return lookup->error ? esc_fail(err, -EHOSTUNREACH, "%s",
							gai_strerror(lookup->error))
					     : 0;
	}
	pthread_detach(thread);
	return esc_fail(err, -ETIMEDOUT, "it took too long");
}

int esc_host_resolve_input(const struct esc_invocation *call, const char *host,
			   struct esc_names *ret, struct esc_err *err) {
	const struct esc_provider_setup *setup = call->setup;
	struct esc_arena *arena = call->arena;
	size_t size = strlen(host) + 1;
	ESC_AUTO(lookup_release) struct lookup *lookup = calloc(1, sizeof(*lookup) + size);
	if (!lookup)
		return esc_fail_memory(err);
	lookup->users = 1;
	memcpy(lookup->host, host, size);
	int rc = resolve_until(lookup, call->deadline, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot resolve the host");

	*ret = (struct esc_names){ 0 };
	const char *deny_reason = NULL;
	for (const struct addrinfo *each = lookup->found; each; each = each->ai_next) {
		const char *reason = esc_address_deny_reason(each->ai_addr, setup->network.denied);
		if (!reason && esc_address_is_loopback(each->ai_addr))
			reason = esc_loopback_deny_reason(call);
		char text[NI_MAXHOST];
		if (reason)
			deny_reason = reason;
		else if (getnameinfo(each->ai_addr, each->ai_addrlen, text, sizeof(text), NULL, 0,
				     NI_NUMERICHOST) == 0)
			ESC_APPEND(arena, ret->items, ret->count,
				   esc_arena_copy(arena, esc_str_of(text)));
	}
	if (ret->count)
		return 0;
	return deny_reason ? esc_fail(err, -EACCES, "the host's address is refused: it is %s",
				      deny_reason)
			   : esc_fail(err, -EHOSTUNREACH, "the host has no address");
}
