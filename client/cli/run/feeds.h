/* The merged values of the environments of `run --watch`, as they change. */
#pragma once

#include "client/cli/run/env_watch.h"

struct esc_feeds {
	struct esc_feed *items;
	size_t count;
	int fd;                /* can be read from when it is time for a step */
	struct esc_feed *last; /* that took a step */
};

#define ESC_FEEDS(name) ESC_AUTO(esc_feeds_done) struct esc_feeds name = { .fd = -1 }

/* Waits for the first values of each. */
int esc_feeds_open(struct esc_feeds *feeds, struct esc_cli *cli, struct esc_err *err);
/* Each environment over those before it. It lasts until the next step. Check the arena. */
const struct esc_value *esc_feeds_merge(const struct esc_feeds *feeds, struct esc_arena *arena);
void esc_feeds_release_signals(struct esc_feeds *feeds);
/* Takes the next update of one of them, and tells what that brought. */
enum esc_turn esc_feeds_step(struct esc_feeds *feeds);
void esc_feeds_done(struct esc_feeds *feeds);
