#include "core/service/access/feed.h"

#include "core/service/runtime/catalog.h"

/* A position in the feed is the repository's position, with this service's epoch in the high bits.
 * Another service may have other settings, or a restored store that has reached the same position
 * by other changes. */
#define POSITION_BITS 40
#define POSITION_MASK ((UINT64_C(1) << POSITION_BITS) - 1)

static uint64_t epoch_of(const struct esc_service *service) {
	struct esc_str started = { (const char *)&service->started, sizeof(service->started) };
	return (esc_str_hash(started) | 1) << POSITION_BITS;
}

enum visibility {
	UNREACHABLE,
	UNLISTED, /* the caller can reach it by its name, but must not be told that */
	LISTED,
};

struct feed {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena *arena;
	struct esc_changes *reported;
	struct esc_map changed; /* the names in the repository's changes */
	struct esc_map queued;
	struct esc_names queue; /* every topic that was queued, in order */
};

static void feed_done(struct feed *feed) {
	esc_map_done(&feed->changed);
	esc_map_done(&feed->queued);
}

static int visibility_of(const struct feed *feed, const struct esc_name *name,
			 struct esc_err *err) {
	enum visibility visibility = LISTED;
	for (enum esc_level level = ESC_ROOT; level < name->level; level++) {
		struct esc_name above = esc_name_ancestor(name, level);
		ESC_HELD(held);
		int rc = esc_catalog_record(feed->service, &above, ESC_BLOCKING, &held, err);
		if (rc != 0)
			return rc;
		const struct esc_record *record = held->content;
		if (record->exists && !esc_policy_allows(&record->policy, feed->caller, ESC_SEARCH))
			return UNREACHABLE;
		if (!record->exists || !esc_policy_allows(&record->policy, feed->caller, ESC_READ))
			visibility = UNLISTED;
	}
	return (int)visibility;
}

static int enqueue(struct feed *feed, struct esc_str topic, struct esc_err *err) {
	if (esc_map_get(&feed->queued, topic))
		return 0;
	topic = esc_arena_copy(feed->arena, topic);
	ESC_APPEND(feed->arena, feed->queue.items, feed->queue.count, topic);
	return esc_map_put(&feed->queued, topic, feed) < 0 || feed->arena->exhausted
		       ? esc_fail_memory(err)
		       : 0;
}

static int enqueue_importers(struct feed *feed, const struct esc_name *name, struct esc_err *err) {
	ESC_ARENA(scratch);
	ESC_HELD(held);
	int rc = esc_catalog_record(feed->service, name, ESC_BLOCKING, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	/* A deletion or a revocation takes away the very grant that would name the importer. */
	if (esc_map_get(&feed->changed, esc_str_of(name->text)) &&
	    (!record->exists ||
	     esc_map_get(&feed->changed, esc_arena_printf(&scratch, "%s/", name->text)))) {
		struct esc_name project = esc_name_ancestor(name, ESC_PROJECT);
		rc = visibility_of(feed, &project, err);
		feed->reported->everything |= rc > UNREACHABLE;
		return ESC_MIN(rc, 0);
	}
	struct esc_grants grants = { 0 };
	if (record->exists)
		rc = ESC_REPO_CALL(feed->service, grants, &record->id, NULL, &scratch, &grants,
				   err);
	for (size_t i = 0; rc == 0 && i < grants.count; i++)
		rc = enqueue(feed, esc_str_of(grants.items[i].importer_name.text), err);
	return rc == 0 && scratch.exhausted ? esc_fail_memory(err) : rc;
}

/* Returns 1 if the caller may learn what the environment imports, as its definition would tell. */
static int shows_imports(const struct feed *feed, const struct esc_name *name,
			 struct esc_err *err) {
	ESC_HELD(held);
	int rc = esc_catalog_record(feed->service, name, ESC_BLOCKING, &held, err);
	if (rc != 0)
		return rc;
	const struct esc_record *record = held->content;
	return record->exists && esc_policy_allows(&record->policy, feed->caller, ESC_READ);
}

static int report_topic(struct feed *feed, struct esc_str topic, struct esc_err *err) {
	bool is_of_grants = topic.len && topic.ptr[topic.len - 1] == '/';
	struct esc_name name = { 0 };
	int rc = esc_name_extend(&name, esc_str_slice(topic, 0, topic.len - is_of_grants), err);
	int visibility = rc < 0 ? rc : visibility_of(feed, &name, err);
	if (visibility < 0)
		return visibility;
	if (visibility != UNREACHABLE && !esc_map_get(&feed->changed, topic)) {
		rc = shows_imports(feed, &name, err);
		if (rc < 0)
			return rc;
		visibility = rc ? visibility : UNREACHABLE;
	}
	/* The policy of an org or a project shows or hides all that is in it. */
	if (visibility == LISTED && name.level == ESC_ENV)
		ESC_APPEND(feed->arena, feed->reported->names.items, feed->reported->names.count,
			   topic);
	else if (visibility != UNREACHABLE)
		feed->reported->everything = true;
	return name.level == ESC_ENV && !is_of_grants ? enqueue_importers(feed, &name, err) : 0;
}

static int read_feed(struct esc_service *service, const struct esc_caller *caller, uint64_t since,
		     struct esc_arena *arena, struct esc_changes *ret, struct esc_err *err) {
	uint64_t epoch = epoch_of(service);
	since = (since & ~POSITION_MASK) == epoch ? since & POSITION_MASK : 0;
	struct esc_changes changes;
	int rc = ESC_REPO_CALL(service, changes, since, arena, &changes, err);
	/* Syncing second keeps the records that are consulted at least as new as the changes. */
	if (rc == 0)
		rc = esc_service_sync(service, ESC_BLOCKING, err);
	if (rc != 0)
		return rc;

	struct esc_changes reported = { .position = epoch | (changes.position & POSITION_MASK),
					.everything =
						changes.everything || changes.position < since };
	ESC_AUTO(feed_done)
	struct feed feed = {
		.service = service, .caller = caller, .arena = arena, .reported = &reported
	};
	for (size_t i = 0; rc == 0 && i < changes.names.count; i++)
		rc = esc_map_put(&feed.changed, changes.names.items[i], &feed) < 0
			     ? esc_fail_memory(err)
			     : enqueue(&feed, changes.names.items[i], err);
	for (size_t i = 0; rc == 0 && !reported.everything && i < feed.queue.count; i++)
		rc = report_topic(&feed, feed.queue.items[i], err);
	if (reported.everything)
		reported.names = (struct esc_names){ 0 };
	*ret = reported;
	return rc == 0 && arena->exhausted ? esc_fail_memory(err) : rc;
}

static int wait_changes(struct esc_request *request, const uint64_t *since,
			struct esc_changes *result) {
	int rc = read_feed(request->service, request->caller, *since, request->arena, result,
			   request->err);
	bool is_quiet = rc == 0 && !result->everything && !result->names.count;
	return is_quiet && request->may_defer ? ESC_PENDING : rc;
}

static void code_since(struct esc_codec *codec, uint64_t *since) {
	ESC_CODE_NUMBER(codec, "since", *since, UINT64_MAX);
}

/* "NAME" or "NAME/". */
static void code_topic(struct esc_codec *codec, const char *key, struct esc_str *topic) {
	esc_code_bytes(codec, key, topic);
	struct esc_str name = *topic;
	name.len -= name.len && name.ptr[name.len - 1] == '/';
	esc_codec_require(codec, esc_name_extend(&(struct esc_name){ 0 }, name, NULL) == 0, key,
			  "is not a valid name");
}

static void code_changes(struct esc_codec *outer, const uint64_t *since,
			 struct esc_changes *result) {
	(void)since;
	ESC_CODEC_GROUP(codec, outer, "changes");
	ESC_CODE_NUMBER(&codec, "position", result->position, UINT64_MAX);
	esc_codec_require(&codec, result->position, "position", "is missing");
	esc_code_flag(&codec, "everything", &result->everything);
	ESC_CODE_LIST(&codec, "names", result->names.items, result->names.count, code_topic);
}

ESC_DEFINE_OP(esc_wait_changes_op, "wait-changes", ESC_OP_IDEMPOTENT | ESC_OP_SLOW, wait_changes,
	      code_since, code_changes);
