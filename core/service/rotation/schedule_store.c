#include "core/service/rotation/schedule_store.h"

#include "core/model/owner.h"
#include "core/model/user.h"
#include "core/service/rotation/cron.h"
#include "core/service/runtime/metadata_json.h"

#define ITEM_NAME ESC_STR("schedule")
#define AUTHOR "author"
#define FAR_AHEAD (ESC_SECOND * 24 * 3600)
/* A host that lacks the author cannot tell their groups, so it lets the others go first. */
#define UNKNOWN_AUTHOR_DELAY (300 * ESC_SECOND)

static int fail_damaged(const struct esc_metadata_item *metadata, struct esc_err *err) {
	return esc_fail(err, -EIO, "the store's note %s is damaged", ESC_QUOTE(metadata->name));
}

static int read_author(const struct esc_metadata_item *metadata, const json_t *json, uid_t *ret,
		       struct esc_err *err) {
	int rc = esc_owner_read(json_object_get(json, AUTHOR), ESC_USER, ret, err);
	return rc == -EINVAL ? fail_damaged(metadata, err) : rc;
}

int esc_schedule_spell_author(struct esc_metadata_item *metadata, struct esc_arena *arena,
			      struct esc_err *err) {
	if (!esc_str_eq(metadata->name, ITEM_NAME) &&
	    !esc_str_starts(metadata->name, ESC_DUE_ENTRY_PREFIX))
		return 0;
	json_auto_t *json = esc_metadata_decode(metadata);
	int rc = esc_owner_convert(json, AUTHOR, ESC_USER, ESC_BY_NAME, err);
	if (rc > 0)
		metadata->value = esc_metadata_encode(arena, json);
	return arena->exhausted ? esc_fail_memory(err) : rc;
}

static int put(struct esc_transaction *transaction, const struct esc_record *record,
	       struct esc_metadata_item metadata, const json_t *json, struct esc_err *err) {
	metadata.value = esc_metadata_encode(transaction->arena, json);
	int rc = transaction->service->repo->is_shared
			 ? esc_schedule_spell_author(&metadata, transaction->arena, err)
			 : 0;
	esc_transaction_put_metadata(transaction, record, metadata);
	return ESC_MIN(rc, 0);
}

struct esc_str esc_due_entry_name(struct esc_arena *arena, const struct esc_id *id) {
	return esc_arena_printf(arena, ESC_DUE_ENTRY_PREFIX "%s", ESC_ID_TEXT(id));
}

/* A time that was worked out while the clock was far ahead would put off every run until then. */
static int correct_due(const char *cron, int64_t written, int64_t *due, struct esc_err *err) {
	int64_t now = esc_clock_wall();
	return cron && written - now > FAR_AHEAD ? esc_cron_next(esc_str_of(cron), now, due, err)
						 : 0;
}

int esc_due_entry_read(const struct esc_metadata_item *metadata, struct esc_due_entry *ret,
		       struct esc_err *err) {
	json_auto_t *json = esc_metadata_decode(metadata);
	ESC_ARENA(arena);
	const char *id =
		esc_arena_copy(&arena, esc_str_from(metadata->name, strlen(ESC_DUE_ENTRY_PREFIX)))
			.ptr;
	const char *name, *cron = NULL;
	json_int_t due, written;
	*ret = (struct esc_due_entry){ .version = metadata->version };
	if (json_unpack(json, "{ss sI sI s?s}", "env", &name, "due", &due, "written", &written,
			"cron", &cron) < 0 ||
	    esc_name_extend(&ret->name, esc_str_of(name), NULL) < 0 || !esc_id_parse(id, &ret->id))
		return fail_damaged(metadata, err);
	int rc = read_author(metadata, json, &ret->author, err);
	if (rc < 0)
		return rc;
	ret->due = due;
	if (esc_unmapped_id_name(ret->author) && due < INT64_MAX - UNKNOWN_AUTHOR_DELAY)
		ret->due += UNKNOWN_AUTHOR_DELAY;
	return correct_due(cron, written, &ret->due, err);
}

static bool read_runs(const json_t *runs, struct esc_arena *arena, struct esc_schedule *ret) {
	for (size_t i = 0; i < json_array_size(runs); i++) {
		const char *id, *failure = NULL;
		json_int_t time, revision;
		if (json_unpack(json_array_get(runs, i), "{ss sI sI s?s}", "id", &id, "time", &time,
				"revision", &revision, "failure", &failure) < 0)
			return false;
		ESC_APPEND(
			arena, ret->runs, ret->run_count,
			(struct esc_schedule_run){ .id = esc_arena_strdup(arena, id),
						   .time = time,
						   .revision = (uint32_t)revision,
						   .failure = esc_arena_strdup(arena, failure) });
	}
	return true;
}

int esc_schedule_read(struct esc_repository *repo, const struct esc_record *record,
		      struct esc_arena *arena, struct esc_schedule *ret,
		      struct esc_metadata_item *ret_metadata, struct esc_err *err) {
	*ret = (struct esc_schedule){ 0 };
	int rc = repo->ops->metadata(repo, record, ITEM_NAME, arena, ret_metadata, err);
	if (rc != 0 || !ret_metadata->version)
		return rc;
	json_auto_t *json = esc_metadata_decode(ret_metadata);
	const char *id, *cron = NULL;
	json_int_t once, set, next;
	json_t *runs;
	if (json_unpack(json, "{ss s?s sI sI sI so}", "id", &id, "cron", &cron, "once", &once,
			"set", &set, "next", &next, "runs", &runs) < 0)
		return fail_damaged(ret_metadata, err);
	*ret = (struct esc_schedule){ .id = esc_arena_strdup(arena, id),
				      .timing = { esc_arena_strdup(arena, cron), once },
				      .set = { set },
				      .next = next };
	if (!read_runs(runs, arena, ret))
		return fail_damaged(ret_metadata, err);
	if (arena->exhausted)
		return esc_fail_memory(err);
	int64_t last_run = ret->run_count ? ret->runs[ret->run_count - 1].time : 0;
	rc = correct_due(cron, ESC_MAX(set, last_run), &ret->next, err);
	return rc != 0 ? rc : read_author(ret_metadata, json, &ret->set.uid, err);
}

static json_t *runs_json(const struct esc_schedule *schedule) {
	json_auto_t *runs = json_array();
	size_t count = schedule->run_count;
	for (size_t i = count - ESC_MIN(count, ESC_RUNS_KEPT); i < count; i++) {
		const struct esc_schedule_run *run = &schedule->runs[i];
		if (json_array_append_new(runs, json_pack("{ss sI sI ss*}", "id", run->id, "time",
							  (json_int_t)run->time, "revision",
							  (json_int_t)run->revision, "failure",
							  run->failure)) < 0)
			return NULL;
	}
	return json_incref(runs);
}

static int write_due_entry(struct esc_transaction *transaction, const struct esc_record *record,
			   const struct esc_schedule *schedule, struct esc_err *err) {
	struct esc_metadata_item metadata;
	int rc = esc_transaction_metadata(transaction, NULL,
					  esc_due_entry_name(transaction->arena, &record->id),
					  &metadata, err);
	if (rc != 0)
		return rc;
	metadata.is_announced = true;
	if (!schedule->next) {
		esc_transaction_remove_metadata(transaction, NULL, metadata);
		return 0;
	}
	json_auto_t *json = json_pack(
		"{ss so sI sI ss*}", "env", record->name.text, AUTHOR,
		esc_owner_json(schedule->set.uid), "due", (json_int_t)schedule->next, "written",
		(json_int_t)transaction->stamp.time, "cron", schedule->timing.cron);
	return put(transaction, NULL, metadata, json, err);
}

int esc_schedule_write(struct esc_transaction *transaction, const struct esc_record *record,
		       const struct esc_schedule *schedule, struct esc_metadata_item metadata,
		       struct esc_err *err) {
	if (schedule->id) {
		json_auto_t *json = json_pack(
			"{ss ss* sI sI so sI so}", "id", schedule->id, "cron",
			schedule->timing.cron, "once", (json_int_t)schedule->timing.once, "set",
			(json_int_t)schedule->set.time, AUTHOR, esc_owner_json(schedule->set.uid),
			"next", (json_int_t)schedule->next, "runs", runs_json(schedule));
		int rc = put(transaction, record, metadata, json, err);
		if (rc < 0)
			return rc;
	} else {
		esc_transaction_remove_metadata(transaction, record, metadata);
	}
	return write_due_entry(transaction, record, schedule, err);
}
