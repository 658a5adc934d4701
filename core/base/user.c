#include "core/base/user.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/base/utf8.h"

struct esc_user_name esc_user_name(uid_t uid) {
	struct esc_user_name name;
	struct passwd entry, *found = NULL;
	char room[4096];
	if (getpwuid_r(uid, &entry, room, sizeof(room), &found) == 0 && found)
		snprintf(name.text, sizeof(name.text), "%s", found->pw_name);
	else
		snprintf(name.text, sizeof(name.text), "%u", uid);
	return name;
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
	/* To the kernel, the largest number means no one. */
	if (esc_str_to_u32(text, ret) && *ret != UINT32_MAX)
		return 0;
	struct esc_user_name name = { 0 };
	if (text.len < sizeof(name.text) && esc_utf8_plain_length(text) != SIZE_MAX)
		snprintf(name.text, sizeof(name.text), "%.*s", (int)text.len, text.ptr);
	const struct passwd *user = name.text[0] && kind == ESC_USER ? getpwnam(name.text) : NULL;
	const struct group *group = name.text[0] && kind == ESC_GROUP ? getgrnam(name.text) : NULL;
	if (!user && !group)
		return esc_fail(err, -ENOENT, "there is no %s %s; give a name or a number",
				kind == ESC_USER ? "user" : "group", ESC_QUOTE(text));
	*ret = user ? user->pw_uid : group->gr_gid;
	return 0;
}
