/* Which events `escfs audit` is asked for. */
#pragma once

#include "client/cli/common/cli.h"
#include "core/model/event.h"

extern const struct esc_flag_spec esc_flag_user, esc_flag_event, esc_flag_outcome, esc_flag_since,
	esc_flag_until;

struct esc_audit_filter {
	int64_t since, until;
	/* An empty list lets everything through. */
	uid_t *users;
	size_t user_count;
	struct esc_words {
		struct esc_str *items;
		size_t count;
	} kinds, outcomes;
};

int esc_audit_filter_read(struct esc_cli *cli, struct esc_audit_filter *ret, struct esc_err *err);
bool esc_audit_filter_passes(const struct esc_audit_filter *filter, const struct esc_event *event);
