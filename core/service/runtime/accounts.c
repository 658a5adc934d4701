#include "core/service/runtime/accounts.h"

#include <grp.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/thread.h"

/* The last answer to one question: an account's id, or a user's groups. No ids mean no account. */
struct answer {
	struct esc_gids ids;
	int64_t file_changed; /* the ctime of the local file at the time */
	char question[];
};

/* The answers belong to the process, since they must outlast whatever a cache drops. */
static struct {
	pthread_mutex_t mutex;
	struct esc_map answers;
} memory = { .mutex = PTHREAD_MUTEX_INITIALIZER };

/* 0 if the file is missing. */
static int64_t file_changed(enum esc_account_kind kind) {
	struct stat status;
	return stat(esc_account_file(kind), &status) < 0
		       ? 0
		       : status.st_ctim.tv_sec * ESC_SECOND + status.st_ctim.tv_nsec;
}

/* If memory is short, the earlier answer is forgotten all the same. */
static void remember(enum esc_account_kind kind, struct esc_str question, struct esc_gids ids) {
	int64_t changed = file_changed(kind);
	ESC_LOCKED(&memory.mutex);
	struct answer *answer = esc_map_get(&memory.answers, question);
	if (answer) {
		esc_map_remove(&memory.answers, question);
		free(answer->ids.items);
		free(answer);
	}
	answer = malloc(sizeof(*answer) + question.len);
	gid_t *items = calloc(ids.count + 1, sizeof(*items));
	if (answer && items) {
		*answer = (struct answer){ .ids = { items, ids.count }, .file_changed = changed };
		for (size_t i = 0; i < ids.count; i++)
			items[i] = ids.items[i];
		memcpy(answer->question, question.ptr, question.len);
		if (esc_map_put(&memory.answers, (struct esc_str){ answer->question, question.len },
				answer) == 0)
			return;
	}
	free(items);
	free(answer);
}

/* A name service that is missing may be so for good. An edit of the local file then ends the
 * answers, or an account that was deleted from it would last as long as the process. */
static bool recall(enum esc_account_kind kind, struct esc_str question, int failure,
		   struct esc_arena *arena, struct esc_gids *ret) {
	int64_t changed = failure == -ENOENT ? file_changed(kind) : 0;
	*ret = (struct esc_gids){ 0 };
	ESC_LOCKED(&memory.mutex);
	const struct answer *answer = esc_map_get(&memory.answers, question);
	if (!answer || (changed && changed != answer->file_changed))
		return false;
	for (size_t i = 0; i < answer->ids.count; i++)
		ESC_APPEND(arena, ret->items, ret->count, answer->ids.items[i]);
	return true;
}

static int fail_outage(int failure, const char *subject, struct esc_err *err) {
	return esc_fail(err, ESC_OUTAGE, "cannot look up %s in the user database: %s", subject,
			esc_strerror(failure));
}

int esc_account_recall(enum esc_account_kind kind, const char *name, uint32_t *ret,
		       struct esc_err *err) {
	ESC_ARENA(arena);
	struct esc_str question =
		esc_arena_printf(&arena, "the %s %s", kind == ESC_USER ? "user" : "group", name);
	struct esc_account account = { 0 };
	int rc = arena.exhausted ? -ENOMEM : esc_account_query(kind, name, 0, &account);
	struct esc_gids ids = { &account.id, rc > 0 };
	if (rc >= 0)
		remember(kind, question, ids);
	else if (!recall(kind, question, rc, &arena, &ids))
		return rc == -ENOENT && kind == ESC_GROUP && !file_changed(kind)
			       ? 0 /* a host with no groups at all */
			       : fail_outage(rc, question.ptr, err);
	if (arena.exhausted)
		return esc_fail_memory(err);
	if (ids.count)
		*ret = ids.items[0];
	return ids.count > 0;
}

static int list_groups(const struct esc_account *user, struct esc_arena *arena,
		       struct esc_gids *ret) {
	int count = NGROUPS_MAX;
	gid_t *all = malloc(NGROUPS_MAX * sizeof(*all));
	bool is_whole = all && getgrouplist(user->name.text, user->group, all, &count) >= 0;
	esc_gids_add(ret, user->group, arena);
	for (int i = 0; is_whole && i < count; i++)
		esc_gids_add(ret, all[i], arena);
	free(all);
	return is_whole ? 0 : -ENOMEM;
}

static int check_absent(struct esc_gids expected, struct esc_gids listed) {
	int rc = 0;
	for (size_t i = 0; rc >= 0 && i < expected.count; i++)
		if (!esc_gids_have(listed, expected.items[i]))
			rc = esc_account_query(ESC_GROUP, NULL, expected.items[i],
					       &(struct esc_account){ 0 });
	return ESC_MIN(rc, 0);
}

static int ask_groups(const struct esc_group_query *query, struct esc_gids last,
		      struct esc_arena *arena, struct esc_gids *ret) {
	struct esc_account user = { 0 };
	int rc = esc_account_query(ESC_USER, NULL, query->uid, &user);
	/* A host may have no database at all. */
	if (rc == -ENOENT && !last.count && !file_changed(ESC_USER))
		return 0;
	if (rc <= 0)
		return rc;
	rc = list_groups(&user, arena, ret);
	/* A file that cannot be read leaves the user in no group but its own. */
	if (rc == 0 && ret->count == 1 && file_changed(ESC_GROUP))
		rc = esc_account_check_file(ESC_GROUP);
	if (rc == 0)
		rc = check_absent(query->expected, *ret);
	return rc != 0 ? rc : check_absent(last, *ret);
}

int esc_user_groups(const struct esc_group_query *query, struct esc_arena *arena,
		    struct esc_gids *ret, struct esc_err *err) {
	*ret = (struct esc_gids){ 0 };
	if (esc_unmapped_id_name(query->uid))
		return 0;
	struct esc_str question = esc_arena_printf(arena, "the groups of user %u", query->uid);
	struct esc_gids last;
	(void)recall(ESC_USER, question, -ENOENT, arena, &last);
	int rc = ask_groups(query, last, arena, ret);
	if (rc == 0 && !arena->exhausted)
		remember(ESC_USER, question, *ret);
	if (rc < 0 &&
	    (query->freshness == ESC_FRESH || !recall(ESC_USER, question, rc, arena, ret)))
		return fail_outage(rc, question.ptr, err);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static struct esc_caller with_groups(struct esc_caller caller, struct esc_gids groups) {
	static const gid_t none[1];
	if (!esc_gids_have(groups, caller.gid))
		caller.gid = (gid_t)-1;
	caller.groups = groups.count ? groups.items : none;
	caller.group_count = groups.count;
	return caller;
}

static struct esc_gids common(struct esc_gids own, struct esc_gids listed,
			      struct esc_arena *arena) {
	struct esc_gids both = { 0 };
	for (size_t i = 0; i < own.count; i++)
		if (esc_gids_have(listed, own.items[i]))
			esc_gids_add(&both, own.items[i], arena);
	return both;
}

int esc_caller_as_listed(const struct esc_caller *caller, struct esc_arena *arena,
			 struct esc_caller *ret, bool *ret_is_known, struct esc_err *err) {
	struct esc_gids own = { 0 }, listed;
	for (size_t i = 0; i <= caller->group_count; i++)
		esc_gids_add(&own, i ? caller->groups[i - 1] : caller->gid, arena);
	int rc = esc_user_groups(&(struct esc_group_query){ .uid = caller->uid,
							    .freshness = ESC_FRESH,
							    .expected = own },
				 arena, &listed, err);
	if (rc != 0)
		return rc;
	*ret = with_groups(*caller, listed.count ? common(own, listed, arena) : own);
	*ret_is_known = listed.count > 0;
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

int esc_grant_maker(const struct esc_grant *grant, struct esc_arena *arena, struct esc_caller *ret,
		    struct esc_err *err) {
	struct esc_gids own = { grant->groups, grant->group_count }, listed = { 0 };
	const struct esc_group_query query = { .uid = grant->made.uid,
					       .freshness = ESC_LAST_KNOWN,
					       .expected = own };
	int rc = own.count ? esc_user_groups(&query, arena, &listed, err) : 0;
	if (rc != 0)
		return rc;
	bool was_never_known = !listed.count && !grant->listed;
	*ret = with_groups((struct esc_caller){ .uid = grant->made.uid, .gid = (gid_t)-1 },
			   was_never_known ? own : common(own, listed, arena));
	return arena->exhausted ? esc_fail_memory(err) : 0;
}
