/* Separates escfs's mount options from the generic ones of an fstab line. */

#include <fnmatch.h>

#include "client/cli/mount/helper.h"

static const char *const ignored[] = {
	/* For mount(8) and systemd. */
	"defaults", "auto", "noauto", "nofail", "_netdev", "comment=*", "[xX]-*", "user", "user=*",
	"users", "nouser", "owner", "noowner", "group", "nogroup", "silent", "loud",
	/* These always hold. A remount without an fstab line passes the kernel's own list. */
	"rw", "nosuid", "nodev", "noexec", "nomand", "default_permissions", "user_id=*",
	"group_id=*",
	/* No access time is kept, and a save is durable when it returns. */
	"atime", "noatime", "diratime", "nodiratime", "relatime", "norelatime", "strictatime",
	"nostrictatime", "lazytime", "nolazytime", "iversion", "noiversion", "async", "dirsync"
};

static const struct refusal {
	const char *pattern, *reason;
} refusals[] = {
	{ "exec", "a mount is always noexec" },
	{ "suid", "a mount is always nosuid" },
	{ "dev", "a mount is always nodev" },
	{ "sync", "a definition is saved whole, not at each write" },
	{ "mand", "it has no mandatory locks" },
	{ "nosymfollow", "its links are always followed" },
	{ "*context=*", "it passes no SELinux label to the kernel" },
};

static int classify(const char *word, struct esc_buf *own, struct esc_fstab_options *options,
		    struct esc_err *err) {
	for (size_t i = 0; i < ESC_COUNT(ignored); i++)
		if (fnmatch(ignored[i], word, 0) == 0)
			return 0;
	struct esc_str name, value;
	bool has_value = esc_str_cut(esc_str_of(word), '=', &name, &value);
	if (esc_str_is(name, "config")) {
		/* mount(8) runs in any directory. */
		if (!has_value || !esc_str_starts(value, "/"))
			return esc_fail(err, -EINVAL,
					"invalid mount option %s: config takes an absolute path",
					ESC_QUOTE_TEXT(word));
		options->config = value.ptr;
		return 0;
	}
	for (size_t i = 0; i < ESC_COUNT(refusals); i++)
		if (fnmatch(refusals[i].pattern, word, 0) == 0)
			return esc_fail(err, -EINVAL, "escfs cannot honour the mount option %s: %s",
					ESC_QUOTE(name), refusals[i].reason);
	if (strcmp(word, "remount") == 0)
		options->is_remount = true;
	else
		esc_buf_printf(own, "%s%s", own->len ? "," : "", word);
	return 0;
}

/* A comma between double quotes is part of a value. */
static size_t length_of_first(struct esc_str list, bool *ret_is_open) {
	size_t len = 0;
	for (*ret_is_open = false; len < list.len && (*ret_is_open || list.ptr[len] != ','); len++)
		*ret_is_open ^= list.ptr[len] == '"';
	return len;
}

int esc_fstab_options_read(struct esc_str list, struct esc_arena *arena,
			   struct esc_fstab_options *ret, struct esc_err *err) {
	struct esc_fstab_options options = { 0 };
	ESC_BUF(own);
	while (list.len) {
		bool is_open;
		size_t len = length_of_first(list, &is_open);
		if (is_open) /* it would swallow what follows, such as root= */
			return esc_fail(err, -EINVAL,
					"a quote is not closed in the mount option %s",
					ESC_QUOTE(list));
		const char *word = esc_arena_copy(arena, esc_str_slice(list, 0, len)).ptr;
		int rc = len ? classify(word, &own, &options, err) : 0;
		if (rc < 0)
			return rc;
		list = esc_str_from(list, ESC_MIN(len + 1, list.len));
	}
	options.own = esc_buf_to_arena(&own, arena).ptr;
	if (arena->exhausted)
		return esc_fail_memory(err);
	*ret = options;
	return 0;
}
