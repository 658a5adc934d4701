#include "fs/options.h"

#include <pwd.h>
#include <stdio.h>
#include <unistd.h>

#include "core/base/clock.h"
#include "core/base/suggest.h"
#include "core/model/user.h"

struct esc_mount_options esc_mount_defaults(void) {
	return (struct esc_mount_options){ .allow_other = geteuid() == 0,
					   .leases.ttl = 60 * ESC_SECOND,
					   .offline = ESC_OFFLINE_DEFAULT };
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

static bool set_offline(struct esc_mount_options *options, struct esc_str value) {
	return read_duration(esc_str_is(value, "off") ? ESC_STR("0") : value, &options->offline);
}

static bool debug_on(struct esc_mount_options *options, struct esc_str value) {
	(void)value;
	options->debug = true;
	return true;
}

static bool debug_off(struct esc_mount_options *options, struct esc_str value) {
	(void)value;
	options->debug = false;
	return true;
}

static bool read_only(struct esc_mount_options *options, struct esc_str value) {
	(void)value;
	options->is_read_only = true;
	return true;
}

/* Turns ENV@TAG into the tree's path for it, ENV/@TAG. */
static bool set_root(struct esc_mount_options *options, struct esc_str value) {
	struct esc_name name = { 0 };
	struct esc_str part, tag = { 0 };
	options->has_root = true;
	if (esc_str_is(value, "/")) {
		options->root[0] = '\0';
		return true;
	}
	value = esc_str_from(value, esc_str_starts(value, "/"));
	while (value.len && value.ptr[value.len - 1] == '/')
		value.len--;
	do {
		esc_str_cut(value, '/', &part, &value);
		if (name.level == ESC_PROJECT && esc_str_cut(part, '@', &part, &tag) && !tag.len)
			return false;
		if (esc_name_append(&name, part, NULL) < 0)
			return false;
	} while (name.level < ESC_ENV && value.len);
	return snprintf(options->root, sizeof(options->root), "%s%s%.*s%s%.*s", name.text,
			tag.len ? "/@" : "", (int)tag.len, tag.len ? tag.ptr : "",
			value.len ? "/" : "", (int)value.len,
			value.len ? value.ptr : "") < (int)sizeof(options->root);
}

static bool set_uid(struct esc_mount_options *options, struct esc_str value) {
	if (esc_account_find(ESC_USER, value, &options->uid, &(struct esc_err){ 0 }) < 0)
		return false;
	options->has_uid = options->is_read_only = true;
	options->allow_other |= options->uid != geteuid();
	const struct passwd *user = getpwuid(options->uid);
	if (!options->has_gid)
		options->gid = user ? user->pw_gid : getegid();
	return true;
}

static bool set_gid(struct esc_mount_options *options, struct esc_str value) {
	options->has_gid = true;
	return esc_account_find(ESC_GROUP, value, &options->gid, &(struct esc_err){ 0 }) == 0;
}

static const struct option {
	const char *name;
	const char *takes; /* NULL for a switch */
	bool (*apply)(struct esc_mount_options *options, struct esc_str value);
	bool may_change;
} known[] = {
	{ "allow_other", NULL, allow_other },
	{ "audit", "strict or lossy", set_audit, true },
	{ "debug", NULL, debug_on, true },
	{ "gid", "a group's name or number", set_gid },
	{ "nodebug", NULL, debug_off, true },
	{ "offline", "a duration such as 10m, or off", set_offline, true },
	{ "ro", NULL, read_only },
	{ "root", "ORG[/PROJECT[/ENV[@TAG][/KEY...]]], or /", set_root },
	{ "stale", "a duration such as 10m, or off", set_stale, true },
	{ "ttl", "a duration such as 30s or 5m, or 0", set_ttl, true },
	{ "uid", "a user's name or number", set_uid },
};

static int apply(struct esc_mount_options *options, struct esc_str word,
		 enum esc_option_phase phase, struct esc_err *err) {
	struct esc_suggestion near = { 0 };
	struct esc_str value;
	bool has_value = esc_str_cut(word, '=', &near.typed, &value);
	for (const struct option *option = known; option < known + ESC_COUNT(known); option++) {
		esc_suggestion_offer(&near, esc_str_of(option->name));
		if (!esc_str_is(near.typed, option->name))
			continue;
		if (phase == ESC_AT_RELOAD && !option->may_change)
			return esc_fail(
				err, -EINVAL,
				"a reload cannot set the option %s; unmount, and mount again",
				option->name);
		if (has_value == (option->takes != NULL) && option->apply(options, value))
			return 0;
		return esc_fail(err, -EINVAL, "invalid mount option %s: %s takes %s",
				ESC_QUOTE(word), option->name,
				option->takes ? option->takes : "no value");
	}
	return esc_fail(err, -EINVAL, "unknown mount option %s%s", ESC_QUOTE(word),
			ESC_HINT(&near));
}

bool esc_mount_option_set(struct esc_mount_options *options, const char *name, const char *value) {
	for (const struct option *option = known; option < known + ESC_COUNT(known); option++)
		if (strcmp(option->name, name) == 0)
			return option->apply(options, esc_str_of(value));
	return false;
}

int esc_mount_options_parse(struct esc_mount_options *options, const char *list,
			    enum esc_option_phase phase, struct esc_err *err) {
	int rc = 0;
	for (struct esc_str rest = esc_str_of(list), word; rc == 0 && rest.len;) {
		esc_str_cut(rest, ',', &word, &rest);
		rc = word.len ? apply(options, word, phase, err) : 0;
	}
	if (rc == 0 && options->has_gid && !options->has_uid)
		return esc_fail(err, -EINVAL, "the mount option gid goes with uid");
	if (rc == 0 && options->has_uid && !options->has_root)
		return esc_fail(
			err, -EINVAL,
			"the mount option uid needs root=, or that user could read every "
			"environment; give root=ORG/PROJECT/ENV, or root=/ if that is meant");
	return rc;
}
