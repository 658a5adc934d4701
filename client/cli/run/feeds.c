#include "client/cli/run/feeds.h"

#include <sys/epoll.h>

#include "client/cli/run/references.h"
#include "core/base/file.h"
#include "core/lang/value/merge.h"

int esc_feeds_open(struct esc_feeds *feeds, struct esc_cli *cli, struct esc_err *err) {
	size_t count = 0;
	for (size_t cursor = 0; esc_references_next(cli, &cursor);)
		count++;
	feeds->items = ESC_NEW(&cli->arena, struct esc_feed, count);
	if (!feeds->items)
		return esc_fail_memory(err);
	feeds->fd = epoll_create1(EPOLL_CLOEXEC);
	if (feeds->fd < 0)
		return esc_fail_errno(err, "cannot make a descriptor");
	for (size_t cursor = 0; esc_references_next(cli, &cursor);) {
		struct esc_feed *feed = &feeds->items[feeds->count++];
		feed->stops = -1;
		int rc = esc_feed_open(feed, cli, err);
		if (rc != 0)
			return rc;
		struct epoll_event event = { EPOLLIN, { .ptr = feed } };
		if (epoll_ctl(feeds->fd, EPOLL_CTL_ADD, esc_subscription_fd(feed->subscription),
			      &event) < 0)
			return esc_fail_errno(err, "cannot wait for changes");
	}
	return 0;
}

const struct esc_value *esc_feeds_merge(const struct esc_feeds *feeds, struct esc_arena *arena) {
	const struct esc_value *merged = NULL;
	for (size_t i = 0; i < feeds->count; i++)
		merged = esc_merge(arena, feeds->items[i].update.root, merged);
	return merged;
}

/* Last first, since each puts back the signal mask that it found. */
void esc_feeds_release_signals(struct esc_feeds *feeds) {
	for (size_t i = feeds->count; i-- > 0;)
		esc_feed_release_signals(&feeds->items[i]);
}

enum esc_turn esc_feeds_step(struct esc_feeds *feeds) {
	struct epoll_event event;
	if (epoll_wait(feeds->fd, &event, 1, 0) != 1)
		return ESC_UNCHANGED;
	feeds->last = event.data.ptr;
	esc_feed_step(feeds->last);
	return feeds->last->update.turn;
}

void esc_feeds_done(struct esc_feeds *feeds) {
	for (size_t i = feeds->count; i-- > 0;)
		esc_feed_done(&feeds->items[i]);
	esc_fd_close(&feeds->fd);
}
