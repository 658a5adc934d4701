#include "core/api/rpc/protocol.h"

#include "core/api/rpc/shapes.h"

enum argument {
	NAME = 1 << 0, /* of any level */
	ENV = 1 << 1,
	VERSION = 1 << 2,
	REF = ENV | VERSION,
	IMPORTER = 1 << 3,
	TARGET = 1 << 4,
	RIGHTS = 1 << 5,
	DECRYPT = 1 << 6,
	ALL_REVISIONS = 1 << 7,
	REPLACES_STATE = 1 << 8,
	PROTECT = 1 << 9,
	WISH = 1 << 10,
	DEFINITION = 1 << 11,
	PLAINTEXT = 1 << 12,
	APPLICATION = 1 << 13,
	CLONING = 1 << 14,
	LABEL = 1 << 15,
	RETRACTING = 1 << 16,
	ROTATING = 1 << 17,
	SCHEDULE_ID = 1 << 18,
	SCHEDULING = 1 << 19,
	ACCESS = 1 << 20,
	PAGE = 1 << 21,
	HOW = 1 << 22,
	TOKEN_WISH = 1 << 23,
	TOKEN_NAME = 1 << 24,
	SINCE = 1 << 25,
	READABLE = 1 << 26,
};

enum result {
	EXISTS = 1 << 0,
	NAMES = 1 << 1,
	OUTLINE = 1 << 2,
	DETAILS = 1 << 3,
	RECORD = OUTLINE | DETAILS,
	HISTORY = 1 << 4,
	STORED = 1 << 5,
	REVISION = 1 << 6,
	VALUES = 1 << 7,
	REFERRERS = 1 << 8,
	CIPHERTEXT = 1 << 9,
	EFFECTS = 1 << 10,
	ROTATED = 1 << 11,
	SCHEDULE = 1 << 12,
	NEW_ID = 1 << 13,
	GRANTS = 1 << 14,
	EVENTS = 1 << 15,
	VERIFIED = 1 << 16,
	ISSUERS = 1 << 17,
	TOKEN = 1 << 18,
	TOKENS = 1 << 19,
	NEWS = 1 << 20,
};

const struct esc_op_spec esc_op_specs[ESC_OP_COUNT] = {
	[ESC_OP_EXISTS] = { .name = "exists",
			    .takes = NAME,
			    .gives = EXISTS,
			    .manner = ESC_IDEMPOTENT },
	[ESC_OP_LIST] = { .name = "list", .takes = 0, .gives = NAMES, .manner = ESC_IDEMPOTENT },
	[ESC_OP_DESCRIBE] = { .name = "describe",
			      .takes = NAME | RIGHTS,
			      .gives = RECORD,
			      .manner = ESC_IDEMPOTENT },
	[ESC_OP_OUTLINE] = { .name = "outline",
			     .takes = NAME,
			     .gives = OUTLINE,
			     .manner = ESC_IDEMPOTENT },
	[ESC_OP_HISTORY] = { .name = "history",
			     .takes = ENV,
			     .gives = RECORD | HISTORY,
			     .manner = ESC_IDEMPOTENT },
	[ESC_OP_DEFINITION] = { .name = "definition",
				.takes = REF | DECRYPT,
				.gives = STORED,
				.manner = ESC_IDEMPOTENT },
	[ESC_OP_OPEN] = { .name = "open",
			  .takes = REF | WISH,
			  .gives = VALUES,
			  .manner = ESC_IDEMPOTENT | ESC_SLOW },
	[ESC_OP_CHECK] = { .name = "check",
			   .takes = REF,
			   .gives = VALUES,
			   .manner = ESC_IDEMPOTENT | ESC_SLOW },
	[ESC_OP_REFERRERS] = { .name = "referrers",
			       .takes = ENV | ALL_REVISIONS,
			       .gives = REFERRERS,
			       .manner = ESC_IDEMPOTENT },
	[ESC_OP_WAIT_CHANGES] = { .name = "await-news",
				  .takes = SINCE,
				  .gives = NEWS,
				  .manner = ESC_IDEMPOTENT | ESC_SLOW },

	[ESC_OP_CREATE] = { .name = "create", .takes = NAME | DEFINITION },
	[ESC_OP_SAVE] = { .name = "save", .takes = ENV | DEFINITION, .gives = REVISION },
	[ESC_OP_BEGIN_EDIT] = { .name = "begin-edit",
				.takes = ENV,
				.gives = 0,
				.manner = ESC_IDEMPOTENT },
	[ESC_OP_ROLLBACK] = { .name = "rollback",
			      .takes = REF | REPLACES_STATE,
			      .gives = 0,
			      .manner = ESC_SLOW },
	[ESC_OP_ENCRYPT] = { .name = "encrypt",
			     .takes = ENV | PLAINTEXT,
			     .gives = CIPHERTEXT,
			     .manner = ESC_IDEMPOTENT },
	[ESC_OP_APPLY] = { .name = "apply",
			   .takes = APPLICATION,
			   .gives = EFFECTS,
			   .manner = ESC_SLOW },
	[ESC_OP_CLONE] = { .name = "clone", .takes = CLONING, .gives = 0, .manner = ESC_SLOW },
	[ESC_OP_REMOVE] = { .name = "remove", .takes = ENV },
	[ESC_OP_REMOVE_EMPTY] = { .name = "remove-empty", .takes = NAME },
	[ESC_OP_PROTECT] = { .name = "protect", .takes = ENV | PROTECT },
	[ESC_OP_SHARE_HISTORY] = { .name = "share-history", .takes = ENV | READABLE },
	[ESC_OP_FLUSH] = { .name = "flush", .takes = ENV, .gives = 0, .manner = ESC_IDEMPOTENT },
	[ESC_OP_LABEL] = { .name = "label", .takes = ENV | LABEL },
	[ESC_OP_TAG] = { .name = "tag", .takes = REF | TARGET },
	[ESC_OP_UNTAG] = { .name = "untag", .takes = REF },
	[ESC_OP_RETRACT] = { .name = "retract", .takes = RETRACTING },

	[ESC_OP_ROTATE] = { .name = "rotate",
			    .takes = ROTATING,
			    .gives = ROTATED,
			    .manner = ESC_SLOW },
	[ESC_OP_SCHEDULE] = { .name = "schedule",
			      .takes = ENV | SCHEDULE_ID,
			      .gives = SCHEDULE,
			      .manner = ESC_IDEMPOTENT },
	[ESC_OP_CHANGE_SCHEDULE] = { .name = "change-schedule",
				     .takes = SCHEDULING,
				     .gives = NEW_ID },

	[ESC_OP_BEGIN_ACCESS] = { .name = "begin-access",
				  .takes = NAME,
				  .gives = RECORD,
				  .manner = ESC_IDEMPOTENT },
	[ESC_OP_CHANGE_ACCESS] = { .name = "change-access", .takes = NAME | ACCESS },
	[ESC_OP_GRANTS] = { .name = "grants",
			    .takes = ENV,
			    .gives = GRANTS,
			    .manner = ESC_IDEMPOTENT },
	[ESC_OP_REVOKE_GRANT] = { .name = "revoke-grant", .takes = ENV | IMPORTER },
	[ESC_OP_TAKE_OVER_GRANT] = { .name = "take-over-grant", .takes = ENV | IMPORTER },
	[ESC_OP_READ_AUDIT] = { .name = "read-audit",
				.takes = NAME | PAGE,
				.gives = EVENTS,
				.manner = ESC_IDEMPOTENT | ESC_SLOW },
	[ESC_OP_VERIFY_AUDIT] = { .name = "verify-audit",
				  .takes = 0,
				  .gives = VERIFIED,
				  .manner = ESC_IDEMPOTENT | ESC_SLOW },

	[ESC_OP_OIDC_KEYS] = { .name = "oidc-keys",
			       .takes = 0,
			       .gives = ISSUERS,
			       .manner = ESC_IDEMPOTENT },
	[ESC_OP_PUBLISH_OIDC] = { .name = "publish-oidc",
				  .takes = 0,
				  .gives = ISSUERS,
				  .manner = ESC_SLOW },
	[ESC_OP_ROTATE_OIDC] = { .name = "rotate-oidc",
				 .takes = HOW,
				 .gives = 0,
				 .manner = ESC_SLOW },
	[ESC_OP_NEW_TOKEN] = { .name = "new-token", .takes = TOKEN_WISH, .gives = TOKEN },
	[ESC_OP_TOKENS] = { .name = "tokens",
			    .takes = 0,
			    .gives = TOKENS,
			    .manner = ESC_IDEMPOTENT },
	[ESC_OP_REMOVE_TOKEN] = { .name = "remove-token", .takes = TOKEN_NAME },
};

/* What the operation is about. */
static void code_subject(struct esc_codec *codec, unsigned takes, struct esc_parcel *it) {
	if (takes & NAME)
		esc_code_name(codec, "name", &it->ref.name);
	if (takes & ENV)
		esc_code_env(codec, "name", &it->ref.name);
	if (takes & VERSION)
		esc_code_version(codec, "version", &it->ref.version);
	if (takes & IMPORTER)
		esc_code_env(codec, "importer", &it->importer);
	if (takes & SCHEDULE_ID)
		esc_code_text(codec, "id", &it->scheduling.id);
	if (takes & TOKEN_NAME) {
		esc_code_text(codec, "name", &it->token_name);
		esc_codec_require(codec, it->token_name, "name", "is missing");
		ESC_CODE_OPTIONAL(codec, "user", it->token_user, esc_code_user);
	}
}

static void code_question(struct esc_codec *codec, unsigned takes, struct esc_parcel *it) {
	if (takes & RIGHTS)
		ESC_CODE_NUMBER(codec, "rights", it->rights, ESC_MAY_SAVE);
	if (takes & DECRYPT)
		esc_code_flag(codec, "decrypt", &it->decrypt);
	if (takes & ALL_REVISIONS)
		esc_code_flag(codec, "all_revisions", &it->all_revisions);
	if (takes & WISH)
		esc_code_open_options(codec, "wish", &it->wish);
	if (takes & PLAINTEXT)
		esc_code_bytes(codec, "plaintext", &it->plaintext);
	if (takes & SINCE)
		ESC_CODE_NUMBER(codec, "since", it->since, UINT64_MAX);
	if (takes & PAGE) {
		esc_code_signed(codec, "since", &it->page.since);
		ESC_CODE_NUMBER(codec, "skip", it->page.skip, UINT64_MAX);
		ESC_CODE_TIME(codec, "anchor", it->page.anchor);
		ESC_CODE_NUMBER(codec, "limit", it->page.limit, ESC_PAGE_EVENTS_MAX);
		esc_codec_require(codec, it->page.limit, "limit", "is missing");
	}
}

static void code_change(struct esc_codec *codec, unsigned takes, struct esc_parcel *it) {
	static const char *const hows[] = { [ESC_OIDC_WHEN_READY] = "when-ready",
					    [ESC_OIDC_FORCE] = "force",
					    [ESC_OIDC_REVOKE] = "revoke",
					    NULL };
	if (takes & TARGET)
		esc_code_version(codec, "target", &it->target);
	if (takes & REPLACES_STATE)
		esc_code_flag(codec, "replaces_state", &it->replaces_state);
	if (takes & PROTECT)
		esc_code_flag(codec, "protect", &it->protect);
	if (takes & READABLE)
		esc_code_flag(codec, "readable", &it->is_readable);
	if (takes & DEFINITION) {
		ESC_CODE_OPTIONAL(codec, "definition", it->definition, esc_code_definition);
		esc_codec_require(codec,
				  it->definition ? it->ref.name.level == ESC_ENV : takes & NAME,
				  "definition", "is missing, or is not an environment's");
	}
	if (takes & APPLICATION)
		esc_code_application(codec, "application", &it->application);
	if (takes & CLONING)
		esc_code_cloning(codec, "cloning", &it->cloning);
	if (takes & LABEL)
		esc_code_label_edit(codec, "label", &it->label);
	if (takes & RETRACTING)
		esc_code_retracting(codec, "retracting", &it->retracting);
	if (takes & ROTATING)
		esc_code_rotating(codec, "rotating", &it->rotating);
	if (takes & SCHEDULING)
		esc_code_scheduling(codec, "scheduling", &it->scheduling);
	if (takes & ACCESS) {
		ESC_CODE_NUMBER(codec, "version", it->version, UINT64_MAX);
		esc_code_access_edit(codec, "access", &it->access);
	}
	if (takes & HOW)
		it->how = esc_code_choice(codec, "how", it->how, hows);
	if (takes & TOKEN_WISH)
		esc_code_token_options(codec, "token", &it->token_wish);
}

int esc_code_request(enum esc_op operation, struct esc_message *message, struct esc_parcel *parcel,
		     struct esc_err *err) {
	message->is_strict = true;
	message->principal_names = &parcel->principal_names;
	struct esc_codec codec = esc_codec_start(message);
	unsigned takes = esc_op_specs[operation].takes;
	code_subject(&codec, takes, parcel);
	code_question(&codec, takes, parcel);
	code_change(&codec, takes, parcel);
	return esc_codec_finish(&codec, err);
}

/* What there is to know of one environment. */
static void code_contents(struct esc_codec *codec, unsigned gives, struct esc_parcel *it) {
	if (gives & OUTLINE)
		esc_code_outline(codec, "outline", &it->record);
	if (gives & DETAILS) {
		esc_codec_require(codec, it->record.exists, "outline", "is missing");
		esc_code_details(codec, "details", &it->record);
	}
	if (gives & HISTORY)
		esc_code_history(codec, "history", &it->record, &it->history);
	if (gives & STORED) {
		esc_code_base(codec, "base", &it->stored.base);
		esc_code_bytes(codec, "text", &it->stored.text);
	}
	if (gives & VALUES) {
		ESC_CODE_TIME(codec, "expires", it->expires);
		esc_code_values(codec, "values", &it->values);
	}
	if (gives & SCHEDULE) {
		esc_code_schedule(codec, "schedule", &it->schedule);
		esc_codec_require(codec, it->schedule.id || !it->scheduling.id, "id", "is missing");
	}
}

static void code_lists(struct esc_codec *codec, unsigned gives, struct esc_parcel *it) {
	if (gives & NAMES)
		ESC_CODE_LIST(codec, "names", it->names, it->name_count, esc_code_env);
	if (gives & REFERRERS)
		ESC_CODE_LIST(codec, "referrers", it->referrers.items, it->referrers.count,
			      esc_code_referrer);
	if (gives & ROTATED)
		ESC_CODE_LIST(codec, "rotated", it->rotating.items, it->rotating.count,
			      esc_code_rotated);
	if (gives & GRANTS)
		ESC_CODE_LIST(codec, "grants", it->grants, it->grant_count, esc_code_grant);
	if (gives & TOKENS)
		ESC_CODE_LIST(codec, "tokens", it->tokens.items, it->tokens.count, esc_code_token);
	if (gives & EVENTS) {
		esc_code_flag(codec, "more", &it->page.has_more);
		ESC_CODE_LIST(codec, "events", it->page.events, it->page.count, esc_code_event);
		esc_codec_require(codec, it->page.count || !it->page.has_more, "events",
				  "is missing");
	}
}

static void code_others(struct esc_codec *codec, unsigned gives, struct esc_parcel *it) {
	if (gives & EXISTS)
		esc_code_flag(codec, "exists", &it->exists);
	if (gives & CIPHERTEXT) {
		esc_code_bytes(codec, "ciphertext", &it->ciphertext);
		esc_codec_require(codec, it->ciphertext.len, "ciphertext", "is missing");
	}
	if (gives & EFFECTS)
		esc_code_effects(codec, "effects", &it->application);
	if (gives & NEW_ID) {
		esc_code_text(codec, "id", &it->scheduling.id);
		esc_codec_require(codec, it->scheduling.id, "id", "is missing");
	}
	if (gives & VERIFIED)
		ESC_CODE_NUMBER(codec, "verified", it->verified, UINT64_MAX);
	if (gives & ISSUERS)
		esc_code_issuers(codec, "issuers", &it->issuers);
	if (gives & TOKEN) {
		esc_code_bytes(codec, "token", &it->token);
		esc_codec_require(codec, it->token.len, "token", "is missing");
	}
	if (gives & NEWS)
		esc_code_changes(codec, "news", &it->changes);
}

int esc_code_reply(enum esc_op operation, struct esc_message *message, struct esc_parcel *parcel,
		   struct esc_err *err) {
	message->principal_names = &parcel->principal_names;
	struct esc_codec codec = esc_codec_start(message);
	unsigned gives = esc_op_specs[operation].gives;
	esc_code_outcome(&codec, "outcome", &parcel->outcome);
	if (parcel->diagnostics)
		esc_code_buffer(&codec, "diagnostics", parcel->diagnostics);
	if (parcel->withheld)
		esc_code_buffer(&codec, "withheld", parcel->withheld);
	/* A rotation that fails may have made one. */
	if (gives & (REVISION | ROTATED))
		ESC_CODE_NUMBER(&codec, "revision", parcel->revision, UINT32_MAX);
	if (parcel->outcome < 0) {
		esc_code_bytes(&codec, "message", &parcel->explanation);
	} else {
		code_contents(&codec, gives, parcel);
		code_lists(&codec, gives, parcel);
		code_others(&codec, gives, parcel);
	}
	return esc_codec_finish(&codec, err);
}
