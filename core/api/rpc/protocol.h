/* escfs's own protocol: its operations, and what each takes and gives. Both ends go by this.
 *
 * It is a promise to clients in the field. Add operations and members; rename and remove none. */
#pragma once

#include "core/service/conn.h"
#include "core/service/txn/codec.h"

#define ESC_NATIVE_TYPE "application/json"

/* Most are the desk's of that name. The rest are steps of those that call back. */
enum esc_op {
	ESC_OP_EXISTS,
	ESC_OP_LIST,
	ESC_OP_DESCRIBE,
	ESC_OP_OUTLINE,
	ESC_OP_HISTORY,
	ESC_OP_DEFINITION,
	ESC_OP_OPEN,
	ESC_OP_CHECK,
	ESC_OP_REFERRERS,
	ESC_OP_WAIT_CHANGES,
	ESC_OP_CREATE,
	ESC_OP_SAVE,
	ESC_OP_BEGIN_EDIT, /* is refused, and audited, just as an edit would be */
	ESC_OP_ROLLBACK,
	ESC_OP_ENCRYPT,
	ESC_OP_APPLY,
	ESC_OP_CLONE,
	ESC_OP_REMOVE,
	ESC_OP_REMOVE_EMPTY,
	ESC_OP_PROTECT,
	ESC_OP_FLUSH,
	ESC_OP_LABEL,
	ESC_OP_TAG,
	ESC_OP_UNTAG,
	ESC_OP_RETRACT,
	ESC_OP_ROTATE,
	ESC_OP_SCHEDULE,
	ESC_OP_CHANGE_SCHEDULE,
	ESC_OP_BEGIN_ACCESS,  /* the same for a change of access, and gives the record */
	ESC_OP_CHANGE_ACCESS, /* -ESTALE unless the record is still at that version */
	ESC_OP_GRANTS,
	ESC_OP_REVOKE_GRANT,
	ESC_OP_TAKE_OVER_GRANT,
	ESC_OP_READ_AUDIT, /* one page */
	ESC_OP_VERIFY_AUDIT,
	ESC_OP_OIDC_KEYS,
	ESC_OP_PUBLISH_OIDC, /* stores the keys that are to be published, and gives them */
	ESC_OP_ROTATE_OIDC,
	ESC_OP_NEW_TOKEN,
	ESC_OP_TOKENS,
	ESC_OP_REMOVE_TOKEN,
	ESC_OP_SHARE_HISTORY,
	ESC_OP_COUNT
};

enum {
	ESC_PAGE_EVENTS_MAX = 100000
};

/* A page of the audit log. Events are not in strict order of time, so it goes by their count. */
struct esc_log_page {
	int64_t since;
	uint64_t skip;
	int64_t anchor; /* the time of the last event to skip, which shows if the log has shifted */
	size_t limit;

	struct esc_event *events;
	size_t count;
	bool has_more;
};

/* The arguments and the results of one operation, which uses only a few. Start it zeroed. */
struct esc_parcel {
	struct esc_ref ref;
	struct esc_name importer;
	struct esc_version target;
	enum esc_rights rights;
	bool decrypt, all_revisions, replaces_state, protect, is_readable;
	struct esc_open_options wish;
	const struct esc_definition *definition;
	struct esc_str plaintext;
	struct esc_application application;
	struct esc_cloning cloning;
	struct esc_label_edit label;
	struct esc_retracting retracting;
	struct esc_rotating rotating;
	struct esc_scheduling scheduling;
	struct esc_access_edit access;
	uint64_t version; /* of the record that the access was edited on */
	struct esc_log_page page;
	enum esc_oidc_rotation how;
	struct esc_token_options token_wish;
	const char *token_name;
	const uid_t *token_user;
	uint64_t since;

	int outcome;
	struct esc_str explanation;
	struct esc_buf *diagnostics, *withheld; /* each may be NULL */
	bool exists;
	struct esc_name *names;
	size_t name_count;
	struct esc_record record;
	struct esc_history history;
	struct esc_stored stored;
	uint32_t revision;
	const struct esc_value *values;
	int64_t expires;
	struct esc_referrers referrers;
	struct esc_str ciphertext, token;
	struct esc_schedule schedule;
	struct esc_standing_grant *grants;
	size_t grant_count;
	uint64_t verified;
	struct esc_issuers issuers;
	struct esc_tokens tokens;
	struct esc_changes changes;

	struct esc_principal_names principal_names;
};

enum esc_manner {
	ESC_IDEMPOTENT = 1 << 0, /* doing it twice does no harm */
	ESC_SLOW = 1 << 1,       /* it waits for providers, or goes through much of the store */
};

struct esc_op_spec {
	const char *name; /* its route, after ESC_NATIVE_PREFIX */
	unsigned takes, gives;
	unsigned manner;
};

extern const struct esc_op_spec esc_op_specs[ESC_OP_COUNT];

/* Each writes or reads the message, and returns as esc_codec_finish() does. */
int esc_code_request(enum esc_op operation, struct esc_message *message, struct esc_parcel *parcel,
		     struct esc_err *err);
int esc_code_reply(enum esc_op operation, struct esc_message *message, struct esc_parcel *parcel,
		   struct esc_err *err);
