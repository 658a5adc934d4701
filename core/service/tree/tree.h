/* Environments as files: what is at a path such as `ORG/PROJECT/ENV/@TAG/KEY`, and who may open
 * it. A struct esc_file holds cached items until esc_file_done(). Threads may search at once. */
#pragma once

#include "core/format/listing.h"
#include "core/service/runtime/service.h"

/* Equal versions mean equal content. Of two searches for one path that overlap in time, the one
 * with the lower version may be out of date. */
struct esc_file_version {
	uint64_t record, content;
};

/* What can be written, by those who may save the environment. It follows from the path alone. */
enum esc_role {
	ESC_FIXED,
	ESC_DOT_ESC,    /* ENV/.esc */
	ESC_DEFINITION, /* ENV/.esc/definition.yaml */
	ESC_SCRATCH, /* any new name in ENV/.esc: an editor's own file, which the tree does not keep
		      */
	ESC_TAG_FOLDER, /* ENV/.esc/tags */
	ESC_TAG,
};

/* The role that a regular file of this name has, or would have, in a directory. */
enum esc_role esc_tree_role_in(enum esc_role directory, struct esc_str name);

struct esc_file {
	enum esc_file_type type;
	enum esc_role role;
	struct esc_str
		bytes;   /* a file's content, a link's target, or a listing if one was asked for */
	bool is_dynamic; /* a provider's result went into it */
	bool is_pending; /* it waits for a provider, so it has no bytes yet */
	/* The backend has no change feed. All its values then come from one lease, but the file is
	 * not called dynamic, since `stat` renews that lease too. */
	bool is_polled;
	int64_t renews; /* if dynamic or polled: when it expires, on the steady clock; else 0 */
	const struct esc_value *value; /* of a directory of values that was listed; else NULL */
	enum esc_depth depth_of_keys;  /* in that value */
	struct esc_file_version stamp;
	int64_t modified; /* it has not changed since */

	/* The org, project or environment that it belongs to. NULL if that does not exist. */
	const struct esc_record *record;
	uint32_t revision;
	bool takes_rwx; /* it is under an `@N` that `rx` does not open */
	struct esc_ids subjects;
	/* For a search with a caller: how many bytes at the end of the path the audit log must not
	 * have. They are keys that are inside a secret, or may be. */
	size_t secret_tail;

	/* For a search with a caller: the policies of its org and its project, each a
	 * `struct esc_policy`. NULL for those that are above the mount's root. */
	struct esc_cached *held_above[ESC_PROJECT];

	struct esc_cached *held_record, *held_content, *held_bytes;
};

#define ESC_FILE(name) ESC_AUTO(esc_file_done) struct esc_file name = { 0 }

/* Where readers find the tree: its path `root` is mounted at `directory`. */
struct esc_mount_location {
	struct esc_str directory, root;
};

struct esc_search {
	struct esc_str path; /* no slash at either end; the empty path is the top */
	enum esc_blocking blocking;
	/* Gives a directory's names too. With a caller in the lease request, that makes it an open,
	 * which calls the providers that the content needs. Otherwise only those that the type
	 * needs are called. */
	bool wants_content;
	struct esc_lease_request lease_request;
	const struct esc_caller *effective_caller; /* as in struct esc_open_check */
	struct esc_mount_location site;
	bool wants_secret_tail; /* sets the file's `secret_tail` even without a caller */
};

static inline bool esc_search_opens(const struct esc_search *search) {
	return search->wants_content && search->lease_request.caller;
}

/* The result is the same for everyone, so check access before giving anything away. A missing file
 * is no error. A failed evaluation is -EBADMSG, which leaves the record and the revision set. So do
 * ESC_PENDING, while providers are running, and ESC_UNRESOLVED, if there is no caller to run them
 * for. Call esc_file_done() whatever the result. */
int esc_tree_find(struct esc_service *service, const struct esc_search *search,
		  struct esc_file *ret, struct esc_err *err);
void esc_file_done(struct esc_file *file);

static inline bool esc_file_version_eq(struct esc_file_version a, struct esc_file_version b) {
	return a.record == b.record && a.content == b.content;
}

static inline bool esc_file_version_before(struct esc_file_version a, struct esc_file_version b) {
	return a.record != b.record ? a.record < b.record : a.content < b.content;
}

struct esc_open_check {
	const struct esc_caller *caller;
	/* The kernel, which knows the caller's groups, has applied the file's present policy. */
	bool kernel_checked;
	struct esc_str path;
	const struct esc_file *file;
	int outcome; /* of finding it */
	enum esc_blocking blocking;
	/* If set, this one's access is checked. The audit log still names `caller`. */
	const struct esc_caller *effective_caller;
};

/* Whether the caller may read the file or list the directory: 0 or -EACCES. */
int esc_tree_permit(const struct esc_open_check *check);
/* The same, and it records the attempt. Serve the file only if this returns 0. */
int esc_tree_open(struct esc_service *service, const struct esc_open_check *check,
		  struct esc_err *err);
/* Whether those two functions would look at the caller's supplementary groups. */
bool esc_tree_needs_groups(const struct esc_open_check *check);

/* Records what a directory holds, for esc_dir_snapshot_compare(). It calls no provider. The search
 * needs only its path and location. Fails as esc_tree_find() does; a missing directory is empty. */
int esc_dir_snapshot_take(struct esc_service *service, struct esc_search search,
			  struct esc_buf *ret, struct esc_err *err);

/* Adds to a listing each child that is new or differs, at any depth. Returns 1 if any has gone as
 * well, 0 if none has, or -ENOMEM. */
int esc_dir_snapshot_compare(struct esc_str before, struct esc_str after, struct esc_buf *changed);
