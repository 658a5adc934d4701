/* What an operator types: durations, cron expressions and mount options. */
#include <inttypes.h>

#include "core/base/clock.h"
#include "core/service/rotation/cron.h"
#include "fs/options.h"
#include "tests/fuzz/target.h"

#define MINUTE (60 * ESC_SECOND)

/* Written twice, it is twice as long, or too long. */
TARGET(duration) {
	int64_t length, again;
	if (!esc_duration_parse(input, &length))
		return;
	REQUIRE(length >= 0);
	REQUIRE(esc_duration_parse(esc_arena_printf(arena, "%" PRId64 "ns", length), &again));
	REQUIRE(again == length);
	struct esc_str twice = esc_arena_printf(arena, "%.*s%.*s", (int)input.len, input.ptr,
						(int)input.len, input.ptr);
	REQUIRE(esc_duration_parse(twice, &again) ? again - length == length
						  : length > INT64_MAX / 2);
}

/* The next time is a whole minute, none comes before it, and another comes after it. */
TARGET(cron) {
	(void)arena;
	int64_t now = (int64_t)(esc_str_hash(input) % UINT32_MAX) * ESC_SECOND, next, again;
	struct esc_err err = { 0 };
	if (esc_cron_next(input, now, &next, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		return;
	}
	REQUIRE(next > now && next % MINUTE == 0);
	REQUIRE(esc_cron_next(input, now + (next - now) / 2, &again, NO_ERR) == 0 && again == next);
	REQUIRE(esc_cron_next(input, next - 1, &again, NO_ERR) == 0 && again == next);
	REQUIRE(esc_cron_next(input, next, &again, NO_ERR) == 0 && again > next);
}

/* A reload changes nothing that decides who sees what. */
TARGET(mount_options) {
	const char *list = esc_arena_copy(arena, input).ptr;
	const struct esc_mount_options usual = esc_mount_defaults();
	struct esc_mount_options mounted = usual, reloaded = usual;
	struct esc_err err = { 0 };
	if (esc_mount_options_parse(&mounted, list, ESC_AT_MOUNT, &err) < 0) {
		REQUIRE(is_fit_message(err.msg));
		return;
	}
	REQUIRE(mounted.leases.ttl >= 0 && mounted.leases.stale >= 0 && mounted.offline >= 0);
	REQUIRE(mounted.is_read_only || !mounted.has_uid);
	REQUIRE(mounted.root[0] != '/');
	if (esc_mount_options_parse(&reloaded, list, ESC_AT_RELOAD, NO_ERR) == 0)
		REQUIRE(!reloaded.root[0] && !reloaded.has_uid && !reloaded.is_read_only &&
			reloaded.allow_other == usual.allow_other &&
			reloaded.leases.ttl == mounted.leases.ttl);
}
