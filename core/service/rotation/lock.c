#include "core/service/rotation/lock.h"

#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/service/runtime/metadata_json.h"

#define ITEM_NAME ESC_STR("rotation/hold")
/* A lock that is not renewed for this long is stale. The waiter measures it, so no two clocks need
 * agree. */
#define STALE_AFTER ((ESC_CALL_SECONDS_MAX + 15) * ESC_SECOND)

enum {
	POLL_MILLISECONDS = 25
};

/* Equal for two processes only if a pid means the same to both. Empty if that is not known. */
static struct esc_str pid_space(struct esc_arena *arena) {
	struct esc_str boot;
	struct stat space;
	char host[256] = "";
	if (esc_file_read("/proc/sys/kernel/random/boot_id", 64, arena, &boot) < 0 ||
	    stat("/proc/self/ns/pid", &space) < 0 || gethostname(host, sizeof(host) - 1) < 0)
		return ESC_STR("");
	boot = esc_str_trim(boot);
	return esc_arena_printf(arena, "%.*s %ju %" PRIx64, (int)boot.len, boot.ptr,
				(uintmax_t)space.st_ino, esc_str_hash(esc_str_of(host)));
}

/* To kill(), a process that nobody has waited for yet is still there. */
static bool has_ended(pid_t pid) {
	ESC_FD(process) = (int)syscall(SYS_pidfd_open, pid, 0);
	if (process >= 0)
		return poll(&(struct pollfd){ .fd = process, .events = POLLIN }, 1, 0) > 0;
	return kill(pid, 0) < 0 && errno == ESRCH;
}

static void put(const struct esc_rotation_lock *lock, struct esc_transaction *transaction,
		struct esc_metadata_item metadata) {
	json_auto_t *json = json_pack("{ss ss si}", "token", lock->token, "space",
				      pid_space(transaction->arena).ptr, "pid", getpid());
	metadata.value = esc_metadata_encode(transaction->arena, json);
	esc_transaction_put_metadata(transaction, transaction->record, metadata);
}

struct lock_attempt {
	struct esc_rotation_lock *lock;
	uint64_t version; /* of the other holder's metadata item */
	int64_t seen;     /* since when, on the monotonic clock */
};

static bool is_stale(struct lock_attempt *lock_attempt, struct esc_transaction *transaction,
		     const struct esc_metadata_item *metadata) {
	if (metadata->version != lock_attempt->version)
		*lock_attempt = (struct lock_attempt){ .lock = lock_attempt->lock,
						       .version = metadata->version,
						       .seen = esc_clock_monotonic() };
	json_auto_t *json = esc_metadata_decode(metadata);
	const char *space;
	int pid;
	if (json_unpack(json, "{ss si}", "space", &space, "pid", &pid) == 0 && space[0] &&
	    esc_str_is(pid_space(transaction->arena), space) && has_ended(pid))
		return true;
	return esc_clock_monotonic() - lock_attempt->seen > STALE_AFTER;
}

static int plan_take(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	struct lock_attempt *lock_attempt = context;
	const struct esc_record *record = transaction->record;
	struct esc_metadata_item metadata;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_transaction_metadata(transaction, record, ITEM_NAME, &metadata, err);
	if (rc != 0)
		return rc;
	if (metadata.version && !is_stale(lock_attempt, transaction, &metadata))
		return ESC_PENDING;
	lock_attempt->lock->id = record->id;
	put(lock_attempt->lock, transaction, metadata);
	return 0;
}

int esc_rotation_lock_take(struct esc_rotation_lock *lock, struct esc_err *err) {
	snprintf(lock->token, sizeof(lock->token), "%d %" PRId64 " %" PRId64, gettid(),
		 esc_clock_wall(), esc_clock_monotonic());
	struct lock_attempt lock_attempt = { .lock = lock };
	while (!esc_rotation_lock_is_abandoned(lock)) {
		int rc = esc_transact(lock->service, lock->caller, &lock->name, "rotate", plan_take,
				      &lock_attempt, err);
		if (rc != ESC_PENDING)
			return rc;
		(void)poll(NULL, 0, POLL_MILLISECONDS);
	}
	return esc_fail(err, -ECANCELED, "it was abandoned");
}

struct locked_plan {
	const struct esc_rotation_lock *lock;
	esc_plan *plan;
	void *context;
};

static int plan_locked(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct locked_plan *locked_plan = context;
	const struct esc_record *record = transaction->record;
	if (!record->exists || !esc_id_eq(&record->id, &locked_plan->lock->id))
		return esc_fail(err, -ENOENT, "%s was deleted while it was being rotated",
				record->name.text);
	return locked_plan->plan(transaction, locked_plan->context, err);
}

int esc_rotation_lock_transact(const struct esc_rotation_lock *lock, esc_plan *plan, void *context,
			       struct esc_err *err) {
	return esc_transact(lock->service, lock->caller, &lock->name, "rotate", plan_locked,
			    &(struct locked_plan){ .lock = lock, .plan = plan, .context = context },
			    err);
}

static int read_own(const struct esc_rotation_lock *lock, struct esc_transaction *transaction,
		    struct esc_metadata_item *ret, struct esc_err *err) {
	int rc = esc_transaction_metadata(transaction, transaction->record, ITEM_NAME, ret, err);
	if (rc != 0)
		return rc;
	json_auto_t *json = esc_metadata_decode(ret);
	const char *token = json_string_value(json_object_get(json, "token"));
	if (token && strcmp(token, lock->token) == 0)
		return 0;
	return esc_fail(err, -ENOLCK, "this rotation stalled, and another has taken its place");
}

int esc_rotation_lock_renew(const struct esc_rotation_lock *lock,
			    struct esc_transaction *transaction, struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = read_own(lock, transaction, &metadata, err);
	if (rc == 0)
		put(lock, transaction, metadata);
	return rc;
}

static int plan_release(struct esc_transaction *transaction, void *lock, struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = read_own(lock, transaction, &metadata, err);
	if (rc == 0)
		esc_transaction_remove_metadata(transaction, transaction->record, metadata);
	return rc;
}

void esc_rotation_lock_release(const struct esc_rotation_lock *lock) {
	(void)esc_rotation_lock_transact(lock, plan_release, (void *)lock, &(struct esc_err){ 0 });
}
