/* The records of orgs, projects and environments, and the rules for finding a revision in one. A
 * record points into the arena that it was read in. Threads may read one at once. */
#pragma once

#include "core/model/event.h"
#include "core/model/name.h"
#include "core/model/policy.h"

struct esc_names {
	struct esc_str *items;
	size_t count;
};

/* Who did something, and when. */
struct esc_author_stamp {
	int64_t time;
	uid_t uid;
};

struct esc_tag {
	struct esc_str name;
	uint32_t revision;
	struct esc_author_stamp moved;
};

/* A `name=value` on a whole environment, which the command line calls its tag. */
struct esc_label {
	struct esc_str name, value;
	struct esc_author_stamp set;
};

/* The revisions from `first` to `last` can no longer be read. */
struct esc_retraction {
	uint32_t first, last, replacement;
	struct esc_str reason;
	struct esc_author_stamp made;
};

/* What is known of a revision without opening it. */
struct esc_revision_info {
	uint32_t revision;
	struct esc_author_stamp made;
	struct esc_names imports; /* as written; includes what `environments` refers to */
	bool is_lost;             /* a repair has set it aside, so it cannot be read */
};

struct esc_history {
	struct esc_revision_info *items;
	size_t count;
};

/* Lets one environment import another. */
struct esc_grant {
	struct esc_id imported, importer;
	struct esc_name importer_name;
	struct esc_author_stamp made;
	/* The groups of the grant's author at the time. The first `listed` came from the user
	 * database, and the rest only from the author's process. */
	gid_t *groups;
	size_t group_count, listed;
};

struct esc_grants {
	struct esc_grant *items;
	size_t count;
};

/* The parts of a record that a service may withhold from a token which can read the rest. */
enum esc_record_part {
	ESC_PART_REVISIONS = 1,
	ESC_PART_TAGS = 2,
	ESC_PART_LABELS = 4,
	ESC_PART_SETTINGS = 8,
};

/* What is known under a name: an org, a project, an environment, or nothing. */
struct esc_record {
	struct esc_name name;
	bool exists;
	bool was_deleted; /* it does not exist, but it did */
	uint64_t version; /* differs after every change */
	struct esc_id id;
	struct esc_policy policy;
	int64_t created, modified;

	/* Orgs and projects only: the default ACL. */
	bool has_defaults;
	struct esc_policy defaults;

	/* Environments only. */
	uint32_t latest;
	struct esc_tag *tags; /* by name */
	size_t tag_count;
	bool has_damaged_tag; /* such a tag is not in `tags`, and could have any name */
	struct esc_label *labels;
	size_t label_count;
	struct esc_retraction *retractions; /* oldest first */
	size_t retraction_count;
	int64_t flushed;       /* when its leases were last ended; it only ever grows */
	bool is_protected;     /* against deletion */
	bool history_readable; /* rx opens every revision, and not only the latest and the tagged */
	bool is_closed;        /* the mount's token may not read it; only its name is known */
	unsigned withheld;     /* those of enum esc_record_part that are unknown */
	struct esc_str key;    /* the data key, wrapped */

	/* As it was read, if it has members that only a newer escfs knows; they are kept. */
	struct esc_str stored;
};

/* -EACCES if one of these parts is withheld, and -EIO if it is damaged. */
int esc_record_require(const struct esc_record *record, unsigned parts, struct esc_err *err);

/* These return -ENOENT, or -EIO for a tag that may be damaged, and `err` may be NULL. */
int esc_record_must_exist(const struct esc_record *record, struct esc_err *err);
int esc_record_revision(const struct esc_record *record, const struct esc_version *version,
			uint32_t *ret, struct esc_err *err);
/* The same for a revision that is to be read or tagged, which must not be retracted. */
int esc_record_readable(const struct esc_record *record, const struct esc_version *version,
			uint32_t *ret, struct esc_err *err);
/* NULL if the revision is not retracted. */
const struct esc_retraction *esc_record_retraction(const struct esc_record *record,
						   uint32_t revision);

/* The tags by name, with `latest`, from the record and its whole history. */
int esc_record_all_tags(const struct esc_record *record, struct esc_history history,
			struct esc_arena *arena, struct esc_tag **ret, size_t *ret_count,
			struct esc_err *err);
/* Searches the result of esc_record_all_tags(). NULL if there is no such tag. */
const struct esc_tag *esc_tag_among(const struct esc_tag *tags, size_t count, struct esc_str name);
