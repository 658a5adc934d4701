/* The backend's records, lists and definitions, read through the service's cache. Call
 * esc_service_sync() first, and release each item. Nothing here checks access. Thread-safe. */
#pragma once

#include "core/service/runtime/service.h"

/* The top of the tree, which is not stored. Whoever can open the store and its key owns it. */
struct esc_record esc_catalog_root(const struct esc_service *service);
/* The content is a `struct esc_record`, also for a name that does not exist. */
int esc_catalog_record(struct esc_service *service, const struct esc_name *name,
		       enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err);
/* The content is a `struct esc_names`. */
int esc_catalog_children(struct esc_service *service, const struct esc_name *name,
			 enum esc_blocking blocking, struct esc_cached **ret, struct esc_err *err);
/* The content is the text, a `struct esc_str`. Nothing is evaluated. */
int esc_revision_definition(struct esc_revision revision, enum esc_blocking blocking,
			    struct esc_cached **ret, struct esc_err *err);

enum esc_revision_kind {
	ESC_KEY_SNAPSHOT = 's',
	ESC_KEY_DEFINITION = 'd'
};

/* A revision's key in the cache. Its first byte, a NUL, keeps it apart from keys that are names. */
struct esc_revision_key {
	char kind[4];
	uint32_t number;
	struct esc_id id;
};

static inline struct esc_revision_key esc_revision_key(const struct esc_revision *revision,
						       enum esc_revision_kind kind) {
	return (struct esc_revision_key){ .kind = { '\0', (char)kind },
					  .number = revision->number,
					  .id = revision->record->id };
}

static inline struct esc_str esc_revision_key_bytes(const struct esc_revision_key *key) {
	return (struct esc_str){ (const char *)key, sizeof(*key) };
}

/* Gets an item of a revision from the cache. The fetch's context is set to the revision. */
int esc_revision_fetch(struct esc_revision *revision, struct esc_fetch fetch,
		       enum esc_revision_kind kind, struct esc_cached **ret, struct esc_err *err);
