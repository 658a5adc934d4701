#include "core/model/user.h"

#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/utf8.h"

/* A group's entry lists its members. */
enum {
	ENTRY_BYTES_USUAL = 16 * 1024,
	ENTRY_BYTES_MAX = 16 * 1024 * 1024,
};

static bool is_name(struct esc_str text) {
	return text.len && text.len < sizeof(struct esc_user_name) &&
	       esc_utf8_plain_length(text) != SIZE_MAX;
}

static int set_account(const char *name, uint32_t id, struct esc_account *ret) {
	ret->id = id;
	snprintf(ret->name.text, sizeof(ret->name.text), "%s", name);
	return is_name(esc_str_of(name));
}

/* By name or, with none, by number. */
static int query_nss(char *buffer, size_t size, enum esc_account_kind kind, const char *name,
		     uint32_t id, struct esc_account *ret) {
	if (kind == ESC_USER) {
		struct passwd user, *found = NULL;
		int error = name ? getpwnam_r(name, &user, buffer, size, &found)
				 : getpwuid_r(id, &user, buffer, size, &found);
		ret->group = found ? user.pw_gid : 0;
		return found ? set_account(user.pw_name, user.pw_uid, ret) : -error;
	}
	struct group group, *found = NULL;
	int error = name ? getgrnam_r(name, &group, buffer, size, &found)
			 : getgrgid_r(id, &group, buffer, size, &found);
	return found ? set_account(group.gr_name, group.gr_gid, ret) : -error;
}

const char *esc_account_file(enum esc_account_kind kind) {
	return kind == ESC_USER ? "/etc/passwd" : "/etc/group";
}

int esc_account_check_file(enum esc_account_kind kind) {
	ESC_FD(file) = open(esc_account_file(kind), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	return file < 0 || read(file, &(char){ 0 }, 1) < 0 ? -errno : 0;
}

int esc_account_query(enum esc_account_kind kind, const char *name, uint32_t id,
		      struct esc_account *ret) {
	int rc = -ERANGE;
	for (size_t size = ENTRY_BYTES_USUAL; rc == -ERANGE && size <= ENTRY_BYTES_MAX; size *= 4) {
		char *buffer = malloc(size);
		rc = buffer ? query_nss(buffer, size, kind, name, id, ret) : -ENOMEM;
		free(buffer);
	}
	return rc == 0 || rc == -ESRCH ? esc_account_check_file(kind) : rc;
}

static int query(enum esc_account_kind kind, const char *name, uint32_t id,
		 struct esc_account *ret) {
	int rc = esc_account_query(kind, name, id, ret);
	/* A host may have no /etc/passwd at all. */
	return rc == -ENOENT ? 0 : rc;
}

int esc_account_by_id(enum esc_account_kind kind, uint32_t id, struct esc_account *ret) {
	return query(kind, NULL, id, ret);
}

int esc_account_by_name(enum esc_account_kind kind, struct esc_str text, struct esc_account *ret) {
	if (!is_name(text))
		return 0;
	struct esc_user_name name;
	snprintf(name.text, sizeof(name.text), "%.*s", (int)text.len, text.ptr);
	return query(kind, name.text, 0, ret);
}

struct esc_user_name esc_account_export(enum esc_account_kind kind, uint32_t id) {
	struct esc_account account = { 0 };
	const char *unmapped = esc_unmapped_id_name(id);
	if ((unmapped ? set_account(unmapped, id, &account)
		      : esc_account_by_id(kind, id, &account)) <= 0)
		snprintf(account.name.text, sizeof(account.name.text), "%u", id);
	return account.name;
}

struct esc_user_name esc_user_name(uid_t uid) {
	return esc_account_export(ESC_USER, uid);
}

struct esc_user_name esc_user_phrase(uid_t uid) {
	struct esc_user_name name = esc_user_name(uid);
	if (esc_str_to_u32(esc_str_of(name.text), &uid))
		snprintf(name.text, sizeof(name.text), "user %u", uid);
	return name;
}

/* Returns 1, 0 or -errno. */
static int look_up(enum esc_account_kind kind, struct esc_str text, uint32_t *ret) {
	/* To the kernel, the largest number means no one. */
	if (esc_str_to_u32(text, ret) && *ret != UINT32_MAX)
		return 1;
	struct esc_account account = { 0 };
	int rc = esc_account_by_name(kind, text, &account);
	if (rc > 0)
		*ret = account.id;
	return rc;
}

uint32_t esc_account_import(enum esc_account_kind kind, struct esc_str text) {
	uint32_t id;
	return look_up(kind, text, &id) > 0 ? id : esc_unmapped_id(text);
}

bool esc_gids_have(struct esc_gids gids, gid_t gid) {
	for (size_t i = 0; i < gids.count; i++)
		if (gids.items[i] == gid)
			return true;
	return false;
}

void esc_gids_add(struct esc_gids *gids, gid_t gid, struct esc_arena *arena) {
	if (!esc_gids_have(*gids, gid))
		ESC_APPEND(arena, gids->items, gids->count, gid);
}

int esc_account_find(enum esc_account_kind kind, struct esc_str text, uint32_t *ret,
		     struct esc_err *err) {
	int rc = look_up(kind, text, ret);
	if (rc > 0)
		return 0;
	if (rc < 0)
		return esc_fail(err, -EIO, "cannot look up %s in this host's user database: %s",
				ESC_QUOTE(text), strerror(-rc));
	return esc_fail(err, -ENOENT, "there is no %s %s; give a name or a number",
			kind == ESC_USER ? "user" : "group", ESC_QUOTE(text));
}
