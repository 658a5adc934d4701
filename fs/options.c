/* The options of mount.h. */
#include <unistd.h>

#include "core/base/duration.h"
#include "core/base/suggest.h"
#include "fs/mount.h"

struct esc_mount_options esc_mount_defaults(void) {
	return (struct esc_mount_options){ .allow_other = geteuid() == 0,
					   .leases.ttl = 60 * ESC_SECOND };
}

static bool allow_other(struct esc_mount_options *options, struct esc_str value) {
	(void)value;
	options->allow_other = true;
	return true;
}

static bool set_audit(struct esc_mount_options *options, struct esc_str value) {
	options->when_audit_is_full = esc_str_is(value, "lossy") ? ESC_RECORD_GAP : ESC_REFUSE;
	return esc_str_is(value, "lossy") || esc_str_is(value, "strict");
}

/* A bare number is seconds, as with other file systems. */
static bool read_duration(struct esc_str value, int64_t *ret) {
	uint32_t seconds;
	if (!esc_str_to_u32(value, &seconds))
		return esc_duration_parse(value, ret);
	*ret = seconds * ESC_SECOND;
	return true;
}

static bool set_ttl(struct esc_mount_options *options, struct esc_str value) {
	return read_duration(value, &options->leases.ttl);
}

static bool set_stale(struct esc_mount_options *options, struct esc_str value) {
	return read_duration(esc_str_is(value, "off") ? ESC_STR("0") : value,
			     &options->leases.stale);
}

static const struct option {
	const char *name;
	const char *takes; /* NULL for a switch */
	bool (*apply)(struct esc_mount_options *options, struct esc_str value);
} known[] = {
	{ "allow_other", NULL, allow_other },
	{ "audit", "strict or lossy", set_audit },
	{ "stale", "a duration such as 10m, or off", set_stale },
	{ "ttl", "a duration such as 30s or 5m, or 0", set_ttl },
};

static int apply(struct esc_mount_options *options, struct esc_str word, struct esc_err *err) {
	struct esc_suggestion near = { 0 };
	struct esc_str value;
	bool has_value = esc_str_cut(word, '=', &near.typed, &value);
	for (const struct option *option = known; option < known + ESC_COUNT(known); option++) {
		esc_suggestion_offer(&near, esc_str_of(option->name));
		if (!esc_str_is(near.typed, option->name))
			continue;
		if (has_value == (option->takes != NULL) && option->apply(options, value))
			return 0;
		return esc_fail(err, -EINVAL, "invalid mount option %s: %s takes %s",
				ESC_QUOTE(word), option->name,
				option->takes ? option->takes : "no value");
	}
	return esc_fail(err, -EINVAL, "unknown mount option %s%s", ESC_QUOTE(word),
			ESC_HINT(&near));
}

int esc_mount_options_parse(struct esc_mount_options *options, const char *list,
			    struct esc_err *err) {
	int rc = 0;
	for (struct esc_str rest = esc_str_of(list), word; rc == 0 && rest.len;) {
		esc_str_cut(rest, ',', &word, &rest);
		rc = word.len ? apply(options, word, err) : 0;
	}
	return rc;
}
