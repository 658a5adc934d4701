#include "core/model/idmap.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "core/base/lock.h"
#include "core/base/map.h"
#include "core/model/unmapped_id.h"

enum {
	QUESTION_BYTES_MAX = 1 + sizeof(struct esc_user_name)
};

/* The question is the kind, in one byte, and a spelling. An answer with no name is "no one". */
struct entry {
	struct entry *older;
	struct esc_account answer;
	bool is_unanswered; /* the user database has failed each time so far */
	struct esc_str question;
	char room[];
};

struct stamp {
	int64_t inode, size, seconds, nanoseconds;
};

struct stamps {
	struct stamp users, groups;
};

static struct {
	pthread_mutex_t mutex; /* never held while the user database is asked */
	struct esc_map entries;
	struct entry *newest;
	_Atomic uint64_t generation;

	pthread_mutex_t refreshing;
	struct stamps stamps;
	int64_t refreshed;
} idmap = { .mutex = PTHREAD_MUTEX_INITIALIZER, .refreshing = PTHREAD_MUTEX_INITIALIZER };

static bool is_number(struct esc_str spelling, uint32_t *ret) {
	return spelling.len && spelling.ptr[0] == ESC_IDMAP_NUMBER &&
	       esc_str_to_u32(esc_str_from(spelling, 1), ret) && *ret != UINT32_MAX;
}

/* A name and a number belong together only if each leads to the other. Otherwise reading a record
 * and writing it back could change its owner. */
static int ask(struct esc_str question, struct esc_account *ret) {
	enum esc_account_kind kind = (enum esc_account_kind)question.ptr[0];
	struct esc_str spelling = esc_str_from(question, 1);
	struct esc_account there = { 0 }, back = { 0 };
	uint32_t id;
	int rc;
	if (is_number(spelling, &id)) {
		rc = esc_account_by_id(kind, id, &there);
		if (rc > 0)
			rc = esc_account_by_name(kind, esc_str_of(there.name.text), &back);
		rc = rc > 0 ? back.id == id : rc;
	} else {
		rc = esc_account_by_name(kind, spelling, &there);
		if (rc > 0)
			rc = esc_account_by_id(kind, there.id, &back);
		rc = rc > 0 ? esc_str_is(spelling, back.name.text) : rc;
	}
	bool found = rc > 0 && back.id != 0 && back.name.text[0] != ESC_IDMAP_NUMBER;
	*ret = found ? back : (struct esc_account){ 0 };
	return ESC_MIN(rc, 0);
}

static bool recall(struct esc_str question, struct esc_account *ret) {
	ESC_LOCKED(&idmap.mutex);
	const struct entry *entry = esc_map_get(&idmap.entries, question);
	if (!entry || entry->is_unanswered)
		return false;
	*ret = entry->answer;
	return true;
}

/* The edition moves with the answer, so whoever is given the new one can tell. */
static void revise(struct entry *entry, const struct esc_account *answer) {
	if (!entry->is_unanswered && entry->answer.id == answer->id &&
	    strcmp(entry->answer.name.text, answer->name.text) == 0)
		return;
	entry->answer = *answer;
	entry->is_unanswered = false;
	idmap.generation++;
}

/* A failure is remembered too, so that its end is a change, and what it dropped is read again. */
static int remember(struct esc_str question, struct esc_account *answer, int failure) {
	ESC_LOCKED(&idmap.mutex);
	struct entry *entry = esc_map_get(&idmap.entries, question);
	if (entry) {
		if (entry->is_unanswered && !failure)
			revise(entry, answer);
		*answer = entry->answer;
		return entry->is_unanswered ? failure : 0;
	}
	entry = malloc(sizeof(*entry) + question.len);
	if (!entry)
		return -ENOMEM;
	*entry = (struct entry){ .older = idmap.newest,
				 .answer = *answer,
				 .is_unanswered = failure != 0,
				 .question = { entry->room, question.len } };
	memcpy(entry->room, question.ptr, question.len);
	if (esc_map_put(&idmap.entries, entry->question, entry) < 0) {
		free(entry);
		return -ENOMEM;
	}
	idmap.newest = entry;
	return failure;
}

static int find(enum esc_account_kind kind, struct esc_str spelling, struct esc_account *ret,
		struct esc_err *err) {
	*ret = (struct esc_account){ 0 };
	char room[QUESTION_BYTES_MAX] = { (char)kind };
	if (!spelling.len || spelling.len >= sizeof(room))
		return 0;
	memcpy(room + 1, spelling.ptr, spelling.len);
	struct esc_str question = { room, spelling.len + 1 };
	if (recall(question, ret))
		return 0;
	int rc = remember(question, ret, ask(question, ret));
	return rc == 0 ? 0
		       : esc_fail(err, -EIO, "cannot look up the %s %s in this host's database: %s",
				  kind == ESC_USER ? "user" : "group", ESC_QUOTE(spelling),
				  strerror(-rc));
}

static struct esc_user_name spell_number(uint32_t id) {
	struct esc_user_name number;
	snprintf(number.text, sizeof(number.text), "%c%u", ESC_IDMAP_NUMBER, id);
	return number;
}

int esc_idmap_spell(enum esc_account_kind kind, uint32_t id, struct esc_user_name *ret,
		    struct esc_err *err) {
	struct esc_account account;
	*ret = spell_number(id);
	int rc = find(kind, esc_str_of(ret->text), &account, err);
	if (rc == 0 && account.name.text[0])
		*ret = account.name;
	return rc;
}

int esc_idmap_resolve(enum esc_account_kind kind, struct esc_str spelling, uint32_t *ret,
		      struct esc_err *err) {
	struct esc_account account;
	int rc = find(kind, spelling, &account, err);
	if (rc < 0)
		return rc;
	uint32_t number;
	if (is_number(spelling, &number))
		*ret = number && !account.id ? number : esc_unmapped_id(spelling);
	else
		*ret = account.id ? account.id : esc_unmapped_id(spelling);
	/* Or, were the account removed now, it would be written back as a number. */
	if (*ret == account.id)
		rc = find(kind, esc_str_of(spell_number(account.id).text), &account, err);
	return rc;
}

static struct stamp stamp_of(const char *path) {
	struct stat status;
	if (stat(path, &status) < 0)
		return (struct stamp){ 0 };
	return (struct stamp){ .inode = (int64_t)status.st_ino,
			       .size = status.st_size,
			       .seconds = status.st_ctim.tv_sec,
			       .nanoseconds = status.st_ctim.tv_nsec };
}

static struct entry *newest_entry(void) {
	ESC_LOCKED(&idmap.mutex);
	return idmap.newest;
}

static void take_in(struct entry *entry, const struct esc_account *answer) {
	ESC_LOCKED(&idmap.mutex);
	revise(entry, answer);
}

void esc_idmap_refresh(int64_t timeout) {
	ESC_LOCKED(&idmap.refreshing);
	struct stamps stamps = { stamp_of("/etc/passwd"), stamp_of("/etc/group") };
	int64_t now = esc_clock_steady();
	if (memcmp(&stamps, &idmap.stamps, sizeof(stamps)) == 0 && now - idmap.refreshed <= timeout)
		return;
	idmap.stamps = stamps;
	idmap.refreshed = now;
	for (struct entry *entry = newest_entry(); entry; entry = entry->older) {
		struct esc_account answer;
		if (ask(entry->question, &answer) == 0)
			take_in(entry, &answer);
	}
}

uint64_t esc_idmap_generation(void) {
	return idmap.generation;
}
