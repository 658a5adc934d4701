#include "core/base/user.h"

#include <pwd.h>
#include <stdio.h>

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
