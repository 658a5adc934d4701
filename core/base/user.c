#include "core/base/user.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/stranger.h"
#include "core/base/utf8.h"

/* A group's entry lists its members. */
enum {
	ENTRY_BYTES_MAX = 64 * 1024
};

struct esc_user_name esc_account_export(enum esc_account_kind kind, uint32_t id) {
	struct passwd user, *found_user = NULL;
	struct group group, *found_group = NULL;
	char room[ENTRY_BYTES_MAX];
	const char *text = esc_stranger_name(id);
	if (!text && kind == ESC_USER &&
	    getpwuid_r(id, &user, room, sizeof(room), &found_user) == 0 && found_user)
		text = user.pw_name;
	if (!text && kind == ESC_GROUP &&
	    getgrgid_r(id, &group, room, sizeof(room), &found_group) == 0 && found_group)
		text = group.gr_name;
	struct esc_user_name name;
	if (text)
		snprintf(name.text, sizeof(name.text), "%s", text);
	else
		snprintf(name.text, sizeof(name.text), "%u", id);
	return name;
}

struct esc_user_name esc_user_name(uid_t uid) {
	return esc_account_export(ESC_USER, uid);
}

static bool look_up(enum esc_account_kind kind, struct esc_str text, uint32_t *ret) {
	/* To the kernel, the largest number means no one. */
	if (esc_str_to_u32(text, ret) && *ret != UINT32_MAX)
		return true;
	struct esc_user_name name;
	if (!text.len || text.len >= sizeof(name.text) || esc_utf8_plain_length(text) == SIZE_MAX)
		return false;
	snprintf(name.text, sizeof(name.text), "%.*s", (int)text.len, text.ptr);
	struct passwd user, *found_user = NULL;
	struct group group, *found_group = NULL;
	char room[ENTRY_BYTES_MAX];
	if (kind == ESC_USER &&
	    getpwnam_r(name.text, &user, room, sizeof(room), &found_user) == 0 && found_user)
		*ret = user.pw_uid;
	if (kind == ESC_GROUP &&
	    getgrnam_r(name.text, &group, room, sizeof(room), &found_group) == 0 && found_group)
		*ret = group.gr_gid;
	return found_user || found_group;
}

uint32_t esc_account_import(enum esc_account_kind kind, struct esc_str text) {
	uint32_t id;
	return look_up(kind, text, &id) ? id : esc_stranger_id(text);
}

bool esc_user_is_listed(uid_t uid, gid_t gid) {
	struct passwd entry, *found = NULL;
	char room[4096];
	if (getpwuid_r(uid, &entry, room, sizeof(room), &found) != 0 || !found)
		return false;
	int count = NGROUPS_MAX;
	gid_t *groups = malloc(NGROUPS_MAX * sizeof(*groups));
	bool listed = false;
	if (groups && getgrouplist(found->pw_name, found->pw_gid, groups, &count) >= 0)
		while (!listed && count > 0)
			listed = groups[--count] == gid;
	free(groups);
	return listed;
}

int esc_account_find(enum esc_account_kind kind, struct esc_str text, uint32_t *ret,
		     struct esc_err *err) {
	if (look_up(kind, text, ret))
		return 0;
	return esc_fail(err, -ENOENT, "there is no %s %s; give a name or a number",
			kind == ESC_USER ? "user" : "group", ESC_QUOTE(text));
}
