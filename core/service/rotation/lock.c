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
#include "core/service/runtime/note_json.h"

#define NOTE_NAME ESC_STR("rotation/hold")
/* It is measured by whoever waits, so no two clocks need agree. */
#define SILENCE ((ESC_CALL_SECONDS_MAX + 15) * ESC_SECOND)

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

static void put(const struct esc_rotation_lock *hold, struct esc_transaction *transaction,
		struct esc_metadata_item metadata) {
	json_auto_t *json = json_pack("{ss ss si}", "token", hold->token, "space",
				      pid_space(transaction->arena).ptr, "pid", getpid());
	metadata.value = esc_metadata_encode(transaction->arena, json);
	esc_transaction_put_metadata(transaction, transaction->record, metadata);
}

struct taking {
	struct esc_rotation_lock *hold;
	uint64_t version; /* of the other holder's note */
	int64_t seen;     /* since when, on the steady clock */
};

static bool is_stale(struct taking *taking, struct esc_transaction *transaction,
		     const struct esc_metadata_item *metadata) {
	if (metadata->version != taking->version)
		*taking = (struct taking){ .hold = taking->hold,
					   .version = metadata->version,
					   .seen = esc_clock_monotonic() };
	json_auto_t *json = esc_metadata_decode(metadata);
	const char *space;
	int pid;
	if (json_unpack(json, "{ss si}", "space", &space, "pid", &pid) == 0 && space[0] &&
	    esc_str_is(pid_space(transaction->arena), space) && has_ended(pid))
		return true;
	return esc_clock_monotonic() - taking->seen > SILENCE;
}

static int plan_take(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	struct taking *taking = context;
	const struct esc_record *record = transaction->record;
	struct esc_metadata_item metadata;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc == 0)
		rc = esc_transaction_metadata(transaction, record, NOTE_NAME, &metadata, err);
	if (rc != 0)
		return rc;
	if (metadata.version && !is_stale(taking, transaction, &metadata))
		return ESC_PENDING;
	taking->hold->id = record->id;
	put(taking->hold, transaction, metadata);
	return 0;
}

int esc_rotation_lock_take(struct esc_rotation_lock *hold, struct esc_err *err) {
	snprintf(hold->token, sizeof(hold->token), "%d %" PRId64 " %" PRId64, gettid(),
		 esc_clock_wall(), esc_clock_monotonic());
	struct taking taking = { .hold = hold };
	while (!esc_rotation_lock_is_abandoned(hold)) {
		int rc = esc_transact(hold->service, hold->caller, &hold->name, "rotate", plan_take,
				      &taking, err);
		if (rc != ESC_PENDING)
			return rc;
		(void)poll(NULL, 0, POLL_MILLISECONDS);
	}
	return esc_fail(err, -ECANCELED, "it was abandoned");
}

struct planning {
	const struct esc_rotation_lock *hold;
	esc_plan *plan;
	void *context;
};

static int plan_held(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	const struct planning *planning = context;
	const struct esc_record *record = transaction->record;
	if (!record->exists || !esc_id_eq(&record->id, &planning->hold->id))
		return esc_fail(err, -ENOENT, "%s was deleted while it was being rotated",
				record->name.text);
	return planning->plan(transaction, planning->context, err);
}

int esc_rotation_lock_transact(const struct esc_rotation_lock *hold, esc_plan *plan, void *context,
			       struct esc_err *err) {
	return esc_transact(hold->service, hold->caller, &hold->name, "rotate", plan_held,
			    &(struct planning){ .hold = hold, .plan = plan, .context = context },
			    err);
}

static int read_own(const struct esc_rotation_lock *hold, struct esc_transaction *transaction,
		    struct esc_metadata_item *ret, struct esc_err *err) {
	int rc = esc_transaction_metadata(transaction, transaction->record, NOTE_NAME, ret, err);
	if (rc != 0)
		return rc;
	json_auto_t *json = esc_metadata_decode(ret);
	const char *token = json_string_value(json_object_get(json, "token"));
	if (token && strcmp(token, hold->token) == 0)
		return 0;
	return esc_fail(err, -ENOLCK, "this rotation stalled, and another has taken its place");
}

int esc_rotation_lock_renew(const struct esc_rotation_lock *hold,
			    struct esc_transaction *transaction, struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = read_own(hold, transaction, &metadata, err);
	if (rc == 0)
		put(hold, transaction, metadata);
	return rc;
}

static int plan_release(struct esc_transaction *transaction, void *hold, struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = read_own(hold, transaction, &metadata, err);
	if (rc == 0)
		esc_transaction_remove_metadata(transaction, transaction->record, metadata);
	return rc;
}

void esc_rotation_lock_release(const struct esc_rotation_lock *hold) {
	(void)esc_rotation_lock_transact(hold, plan_release, (void *)hold, &(struct esc_err){ 0 });
}
