#include "core/base/user.h"

#include <grp.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>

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
