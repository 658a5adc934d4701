#include "core/model/idmap.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/map.h"
#include "core/base/thread.h"

enum {
	QUERY_BYTES_MAX = 1 + sizeof(struct esc_user_name)
};

/* A query is the kind, in one byte, and a principal name. An answer with no name means no match. */
struct entry {
	struct entry *older;
	struct esc_account answer;
	bool is_unanswered; /* the user database has failed each time so far */
	struct esc_str query;
	char bytes[];
};

struct file_state {
	int64_t inode, size, seconds, nanoseconds;
};

struct account_files {
	struct file_state users, groups;
};

static struct {
	pthread_mutex_t mutex; /* never held while the user database is asked */
	struct esc_map entries;
	struct entry *newest;
	_Atomic uint64_t generation;

	pthread_mutex_t refreshing;
	struct account_files files;
	int64_t refreshed;
} idmap = { .mutex = PTHREAD_MUTEX_INITIALIZER, .refreshing = PTHREAD_MUTEX_INITIALIZER };

static bool is_number(struct esc_str principal, uint32_t *ret) {
	return principal.len && principal.ptr[0] == ESC_IDMAP_NUMBER &&
	       esc_str_to_u32(esc_str_from(principal, 1), ret) && *ret != UINT32_MAX;
}

/* A name and a number belong together only if each leads to the other. Otherwise reading a record
 * and writing it back could change its owner. */
static int look_up(struct esc_str query, struct esc_account *ret) {
	enum esc_account_kind kind = (enum esc_account_kind)query.ptr[0];
	struct esc_str principal = esc_str_from(query, 1);
	struct esc_account forward = { 0 }, back = { 0 };
	uint32_t id;
	int rc;
	if (is_number(principal, &id)) {
		rc = esc_account_by_id(kind, id, &forward);
		if (rc > 0)
			rc = esc_account_by_name(kind, esc_str_of(forward.name.text), &back);
		rc = rc > 0 ? back.id == id : rc;
	} else {
		rc = esc_account_by_name(kind, principal, &forward);
		if (rc > 0)
			rc = esc_account_by_id(kind, forward.id, &back);
		rc = rc > 0 ? esc_str_is(principal, back.name.text) : rc;
	}
	bool found = rc > 0 && back.id != 0 && back.name.text[0] != ESC_IDMAP_NUMBER;
	*ret = found ? back : (struct esc_account){ 0 };
	return ESC_MIN(rc, 0);
}

static bool cache_get(struct esc_str query, struct esc_account *ret) {
	ESC_LOCKED(&idmap.mutex);
	const struct entry *entry = esc_map_get(&idmap.entries, query);
	if (!entry || entry->is_unanswered)
		return false;
	*ret = entry->answer;
	return true;
}

/* The generation changes under the same lock as the answer, so whoever gets the new answer also
 * sees the new generation. */
static void update_entry(struct entry *entry, const struct esc_account *answer) {
	if (!entry->is_unanswered && entry->answer.id == answer->id &&
	    strcmp(entry->answer.name.text, answer->name.text) == 0)
		return;
	entry->answer = *answer;
	entry->is_unanswered = false;
	idmap.generation++;
}

/* A failure is cached too. The first success then changes the generation, so that whatever the
 * failure kept out is read again. */
static int cache_put(struct esc_str query, struct esc_account *answer, int failure) {
	ESC_LOCKED(&idmap.mutex);
	struct entry *entry = esc_map_get(&idmap.entries, query);
	if (entry) {
		if (entry->is_unanswered && !failure)
			update_entry(entry, answer);
		*answer = entry->answer;
		return entry->is_unanswered ? failure : 0;
	}
	entry = malloc(sizeof(*entry) + query.len);
	if (!entry)
		return -ENOMEM;
	*entry = (struct entry){ .older = idmap.newest,
				 .answer = *answer,
				 .is_unanswered = failure != 0,
				 .query = { entry->bytes, query.len } };
	memcpy(entry->bytes, query.ptr, query.len);
	if (esc_map_put(&idmap.entries, entry->query, entry) < 0) {
		free(entry);
		return -ENOMEM;
	}
	idmap.newest = entry;
	return failure;
}

static int find(enum esc_account_kind kind, struct esc_str principal, struct esc_account *ret,
		struct esc_err *err) {
	*ret = (struct esc_account){ 0 };
	char bytes[QUERY_BYTES_MAX] = { (char)kind };
	if (!principal.len || principal.len >= sizeof(bytes))
		return 0;
	memcpy(bytes + 1, principal.ptr, principal.len);
	struct esc_str query = { bytes, principal.len + 1 };
	if (cache_get(query, ret))
		return 0;
	int rc = cache_put(query, ret, look_up(query, ret));
	return rc == 0 ? 0
		       : esc_fail(err, -EIO, "cannot look up the %s %s in this host's database: %s",
				  kind == ESC_USER ? "user" : "group", ESC_QUOTE(principal),
				  strerror(-rc));
}

static struct esc_user_name number_principal(uint32_t id) {
	struct esc_user_name number;
	snprintf(number.text, sizeof(number.text), "%c%u", ESC_IDMAP_NUMBER, id);
	return number;
}

int esc_idmap_principal(enum esc_account_kind kind, uint32_t id, struct esc_user_name *ret,
			struct esc_err *err) {
	struct esc_account account;
	*ret = number_principal(id);
	int rc = find(kind, esc_str_of(ret->text), &account, err);
	if (rc == 0 && account.name.text[0])
		*ret = account.name;
	return rc;
}

int esc_idmap_resolve(enum esc_account_kind kind, struct esc_str principal, uint32_t *ret,
		      struct esc_err *err) {
	struct esc_account account;
	int rc = find(kind, principal, &account, err);
	if (rc < 0)
		return rc;
	uint32_t number;
	if (is_number(principal, &number))
		*ret = number && !account.id ? number : esc_unmapped_id(principal);
	else
		*ret = account.id ? account.id : esc_unmapped_id(principal);
	/* Cache the reverse mapping too. Otherwise, if the account were removed now, its id would
	 * be written back as a number. */
	if (*ret == account.id)
		rc = find(kind, esc_str_of(number_principal(account.id).text), &account, err);
	return rc;
}

static struct file_state file_state_of(const char *path) {
	struct stat status;
	if (stat(path, &status) < 0)
		return (struct file_state){ 0 };
	return (struct file_state){ .inode = (int64_t)status.st_ino,
				    .size = status.st_size,
				    .seconds = status.st_ctim.tv_sec,
				    .nanoseconds = status.st_ctim.tv_nsec };
}

static struct entry *newest_entry(void) {
	ESC_LOCKED(&idmap.mutex);
	return idmap.newest;
}

static void update_entry_locking(struct entry *entry, const struct esc_account *answer) {
	ESC_LOCKED(&idmap.mutex);
	update_entry(entry, answer);
}

void esc_idmap_refresh(int64_t timeout) {
	ESC_LOCKED(&idmap.refreshing);
	struct account_files files = { file_state_of("/etc/passwd"), file_state_of("/etc/group") };
	int64_t now = esc_clock_monotonic();
	if (memcmp(&files, &idmap.files, sizeof(files)) == 0 && now - idmap.refreshed <= timeout)
		return;
	idmap.files = files;
	idmap.refreshed = now;
	for (struct entry *entry = newest_entry(); entry; entry = entry->older) {
		struct esc_account answer;
		if (look_up(entry->query, &answer) == 0)
			update_entry_locking(entry, &answer);
	}
}

uint64_t esc_idmap_generation(void) {
	return idmap.generation;
}
