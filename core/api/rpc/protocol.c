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
			    .manner = ESC_HARMLESS },
	[ESC_OP_LIST] = { .name = "list", .takes = 0, .gives = NAMES, .manner = ESC_HARMLESS },
	[ESC_OP_DESCRIBE] = { .name = "describe",
			      .takes = NAME | RIGHTS,
			      .gives = RECORD,
			      .manner = ESC_HARMLESS },
	[ESC_OP_OUTLINE] = { .name = "outline",
			     .takes = NAME,
			     .gives = OUTLINE,
			     .manner = ESC_HARMLESS },
	[ESC_OP_HISTORY] = { .name = "history",
			     .takes = ENV,
			     .gives = RECORD | HISTORY,
			     .manner = ESC_HARMLESS },
	[ESC_OP_DEFINITION] = { .name = "definition",
				.takes = REF | DECRYPT,
				.gives = STORED,
				.manner = ESC_HARMLESS },
	[ESC_OP_OPEN] = { .name = "open",
			  .takes = REF | WISH,
			  .gives = VALUES,
			  .manner = ESC_HARMLESS | ESC_SLOW },
	[ESC_OP_CHECK] = { .name = "check",
			   .takes = REF,
			   .gives = VALUES,
			   .manner = ESC_HARMLESS | ESC_SLOW },
	[ESC_OP_REFERRERS] = { .name = "referrers",
			       .takes = ENV | ALL_REVISIONS,
			       .gives = REFERRERS,
			       .manner = ESC_HARMLESS },
	[ESC_OP_AWAIT_NEWS] = { .name = "await-news",
				.takes = SINCE,
				.gives = NEWS,
				.manner = ESC_HARMLESS | ESC_SLOW },

	[ESC_OP_CREATE] = { .name = "create", .takes = NAME | DEFINITION },
	[ESC_OP_SAVE] = { .name = "save", .takes = ENV | DEFINITION, .gives = REVISION },
	[ESC_OP_BEGIN_EDIT] = { .name = "begin-edit",
				.takes = ENV,
				.gives = 0,
				.manner = ESC_HARMLESS },
	[ESC_OP_ROLLBACK] = { .name = "rollback",
			      .takes = REF | REPLACES_STATE,
			      .gives = 0,
			      .manner = ESC_SLOW },
	[ESC_OP_ENCRYPT] = { .name = "encrypt",
			     .takes = ENV | PLAINTEXT,
			     .gives = CIPHERTEXT,
			     .manner = ESC_HARMLESS },
	[ESC_OP_APPLY] = { .name = "apply",
			   .takes = APPLICATION,
			   .gives = EFFECTS,
			   .manner = ESC_SLOW },
	[ESC_OP_CLONE] = { .name = "clone", .takes = CLONING, .gives = 0, .manner = ESC_SLOW },
	[ESC_OP_REMOVE] = { .name = "remove", .takes = ENV },
	[ESC_OP_REMOVE_EMPTY] = { .name = "remove-empty", .takes = NAME },
	[ESC_OP_PROTECT] = { .name = "protect", .takes = ENV | PROTECT },
	[ESC_OP_SHARE_HISTORY] = { .name = "share-history", .takes = ENV | READABLE },
	[ESC_OP_FLUSH] = { .name = "flush", .takes = ENV, .gives = 0, .manner = ESC_HARMLESS },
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
			      .manner = ESC_HARMLESS },
	[ESC_OP_CHANGE_SCHEDULE] = { .name = "change-schedule",
				     .takes = SCHEDULING,
				     .gives = NEW_ID },

	[ESC_OP_BEGIN_ACCESS] = { .name = "begin-access",
				  .takes = NAME,
				  .gives = RECORD,
				  .manner = ESC_HARMLESS },
	[ESC_OP_CHANGE_ACCESS] = { .name = "change-access", .takes = NAME | ACCESS },
	[ESC_OP_GRANTS] = { .name = "grants",
			    .takes = ENV,
			    .gives = GRANTS,
			    .manner = ESC_HARMLESS },
	[ESC_OP_REVOKE_GRANT] = { .name = "revoke-grant", .takes = ENV | IMPORTER },
	[ESC_OP_TAKE_OVER_GRANT] = { .name = "take-over-grant", .takes = ENV | IMPORTER },
	[ESC_OP_READ_AUDIT] = { .name = "read-audit",
				.takes = NAME | PAGE,
				.gives = EVENTS,
				.manner = ESC_HARMLESS | ESC_SLOW },
	[ESC_OP_VERIFY_AUDIT] = { .name = "verify-audit",
				  .takes = 0,
				  .gives = VERIFIED,
				  .manner = ESC_HARMLESS | ESC_SLOW },

	[ESC_OP_OIDC_KEYS] = { .name = "oidc-keys",
			       .takes = 0,
			       .gives = ISSUERS,
			       .manner = ESC_HARMLESS },
	[ESC_OP_PUBLISH_OIDC] = { .name = "publish-oidc",
				  .takes = 0,
				  .gives = ISSUERS,
				  .manner = ESC_SLOW },
	[ESC_OP_ROTATE_OIDC] = { .name = "rotate-oidc",
				 .takes = HOW,
				 .gives = 0,
				 .manner = ESC_SLOW },
	[ESC_OP_NEW_TOKEN] = { .name = "new-token", .takes = TOKEN_WISH, .gives = TOKEN },
	[ESC_OP_TOKENS] = { .name = "tokens", .takes = 0, .gives = TOKENS, .manner = ESC_HARMLESS },
	[ESC_OP_REMOVE_TOKEN] = { .name = "remove-token", .takes = TOKEN_NAME },
};

/* What the operation is about. */
static void carry_subject(struct esc_coder *coder, unsigned takes, struct esc_parcel *it) {
	if (takes & NAME)
		esc_carry_name(coder, "name", &it->ref.name);
	if (takes & ENV)
		esc_carry_env(coder, "name", &it->ref.name);
	if (takes & VERSION)
		esc_carry_version(coder, "version", &it->ref.version);
	if (takes & IMPORTER)
		esc_carry_env(coder, "importer", &it->importer);
	if (takes & SCHEDULE_ID)
		esc_carry_text(coder, "id", &it->scheduling.id);
	if (takes & TOKEN_NAME) {
		esc_carry_text(coder, "name", &it->token_name);
		esc_coder_require(coder, it->token_name, "name", "is missing");
		ESC_CARRY_OPTIONAL(coder, "user", it->token_user, esc_carry_user);
	}
}

static void carry_question(struct esc_coder *coder, unsigned takes, struct esc_parcel *it) {
	if (takes & RIGHTS)
		ESC_CARRY_NUMBER(coder, "rights", it->rights, ESC_MAY_SAVE);
	if (takes & DECRYPT)
		esc_carry_flag(coder, "decrypt", &it->decrypt);
	if (takes & ALL_REVISIONS)
		esc_carry_flag(coder, "all_revisions", &it->all_revisions);
	if (takes & WISH)
		esc_carry_wish(coder, "wish", &it->wish);
	if (takes & PLAINTEXT)
		esc_carry_bytes(coder, "plaintext", &it->plaintext);
	if (takes & SINCE)
		ESC_CARRY_NUMBER(coder, "since", it->since, UINT64_MAX);
	if (takes & PAGE) {
		esc_carry_signed(coder, "since", &it->page.since);
		ESC_CARRY_NUMBER(coder, "skip", it->page.skip, UINT64_MAX);
		ESC_CARRY_TIME(coder, "anchor", it->page.anchor);
		ESC_CARRY_NUMBER(coder, "limit", it->page.limit, ESC_PAGE_EVENTS_MAX);
		esc_coder_require(coder, it->page.limit, "limit", "is missing");
	}
}

static void carry_change(struct esc_coder *coder, unsigned takes, struct esc_parcel *it) {
	static const char *const hows[] = { [ESC_OIDC_WHEN_READY] = "when-ready",
					    [ESC_OIDC_FORCE] = "force",
					    [ESC_OIDC_REVOKE] = "revoke",
					    NULL };
	if (takes & TARGET)
		esc_carry_version(coder, "target", &it->target);
	if (takes & REPLACES_STATE)
		esc_carry_flag(coder, "replaces_state", &it->replaces_state);
	if (takes & PROTECT)
		esc_carry_flag(coder, "protect", &it->protect);
	if (takes & READABLE)
		esc_carry_flag(coder, "readable", &it->is_readable);
	if (takes & DEFINITION) {
		ESC_CARRY_OPTIONAL(coder, "definition", it->definition, esc_carry_definition);
		esc_coder_require(coder,
				  it->definition ? it->ref.name.level == ESC_ENV : takes & NAME,
				  "definition", "is missing, or is not an environment's");
	}
	if (takes & APPLICATION)
		esc_carry_application(coder, "application", &it->application);
	if (takes & CLONING)
		esc_carry_cloning(coder, "cloning", &it->cloning);
	if (takes & LABEL)
		esc_carry_label_edit(coder, "label", &it->label);
	if (takes & RETRACTING)
		esc_carry_retracting(coder, "retracting", &it->retracting);
	if (takes & ROTATING)
		esc_carry_rotating(coder, "rotating", &it->rotating);
	if (takes & SCHEDULING)
		esc_carry_scheduling(coder, "scheduling", &it->scheduling);
	if (takes & ACCESS) {
		ESC_CARRY_NUMBER(coder, "version", it->version, UINT64_MAX);
		esc_carry_access_edit(coder, "access", &it->access);
	}
	if (takes & HOW)
		it->how = esc_carry_choice(coder, "how", it->how, hows);
	if (takes & TOKEN_WISH)
		esc_carry_token_wish(coder, "token", &it->token_wish);
}

int esc_carry_request(enum esc_op operation, struct esc_message *message, struct esc_parcel *parcel,
		      struct esc_err *err) {
	message->is_strict = true;
	message->spellings = &parcel->spellings;
	struct esc_coder coder = esc_coder_start(message);
	unsigned takes = esc_op_specs[operation].takes;
	carry_subject(&coder, takes, parcel);
	carry_question(&coder, takes, parcel);
	carry_change(&coder, takes, parcel);
	return esc_coder_finish(&coder, err);
}

/* What there is to know of one environment. */
static void carry_contents(struct esc_coder *coder, unsigned gives, struct esc_parcel *it) {
	if (gives & OUTLINE)
		esc_carry_outline(coder, "outline", &it->record);
	if (gives & DETAILS) {
		esc_coder_require(coder, it->record.exists, "outline", "is missing");
		esc_carry_details(coder, "details", &it->record);
	}
	if (gives & HISTORY)
		esc_carry_history(coder, "history", &it->record, &it->history);
	if (gives & STORED) {
		esc_carry_base(coder, "base", &it->stored.base);
		esc_carry_bytes(coder, "text", &it->stored.text);
	}
	if (gives & VALUES) {
		ESC_CARRY_TIME(coder, "expires", it->expires);
		esc_carry_values(coder, "values", &it->values);
	}
	if (gives & SCHEDULE) {
		esc_carry_schedule(coder, "schedule", &it->schedule);
		esc_coder_require(coder, it->schedule.id || !it->scheduling.id, "id", "is missing");
	}
}

static void carry_lists(struct esc_coder *coder, unsigned gives, struct esc_parcel *it) {
	if (gives & NAMES)
		ESC_CARRY_LIST(coder, "names", it->names, it->name_count, esc_carry_env);
	if (gives & REFERRERS)
		ESC_CARRY_LIST(coder, "referrers", it->referrers.items, it->referrers.count,
			       esc_carry_referrer);
	if (gives & ROTATED)
		ESC_CARRY_LIST(coder, "rotated", it->rotating.items, it->rotating.count,
			       esc_carry_rotated);
	if (gives & GRANTS)
		ESC_CARRY_LIST(coder, "grants", it->grants, it->grant_count, esc_carry_grant);
	if (gives & TOKENS)
		ESC_CARRY_LIST(coder, "tokens", it->tokens.items, it->tokens.count,
			       esc_carry_token);
	if (gives & EVENTS) {
		esc_carry_flag(coder, "more", &it->page.has_more);
		ESC_CARRY_LIST(coder, "events", it->page.events, it->page.count, esc_carry_event);
		esc_coder_require(coder, it->page.count || !it->page.has_more, "events",
				  "is missing");
	}
}

static void carry_others(struct esc_coder *coder, unsigned gives, struct esc_parcel *it) {
	if (gives & EXISTS)
		esc_carry_flag(coder, "exists", &it->exists);
	if (gives & CIPHERTEXT) {
		esc_carry_bytes(coder, "ciphertext", &it->ciphertext);
		esc_coder_require(coder, it->ciphertext.len, "ciphertext", "is missing");
	}
	if (gives & EFFECTS)
		esc_carry_effects(coder, "effects", &it->application);
	if (gives & NEW_ID) {
		esc_carry_text(coder, "id", &it->scheduling.id);
		esc_coder_require(coder, it->scheduling.id, "id", "is missing");
	}
	if (gives & VERIFIED)
		ESC_CARRY_NUMBER(coder, "verified", it->verified, UINT64_MAX);
	if (gives & ISSUERS)
		esc_carry_issuers(coder, "issuers", &it->issuers);
	if (gives & TOKEN) {
		esc_carry_bytes(coder, "token", &it->token);
		esc_coder_require(coder, it->token.len, "token", "is missing");
	}
	if (gives & NEWS)
		esc_carry_news(coder, "news", &it->news);
}

int esc_carry_reply(enum esc_op operation, struct esc_message *message, struct esc_parcel *parcel,
		    struct esc_err *err) {
	message->spellings = &parcel->spellings;
	struct esc_coder coder = esc_coder_start(message);
	unsigned gives = esc_op_specs[operation].gives;
	esc_carry_outcome(&coder, "outcome", &parcel->outcome);
	if (parcel->diagnostics)
		esc_carry_buffer(&coder, "diagnostics", parcel->diagnostics);
	if (parcel->withheld)
		esc_carry_buffer(&coder, "withheld", parcel->withheld);
	/* A rotation that fails may have made one. */
	if (gives & (REVISION | ROTATED))
		ESC_CARRY_NUMBER(&coder, "revision", parcel->revision, UINT32_MAX);
	if (parcel->outcome < 0) {
		esc_carry_bytes(&coder, "message", &parcel->explanation);
	} else {
		carry_contents(&coder, gives, parcel);
		carry_lists(&coder, gives, parcel);
		carry_others(&coder, gives, parcel);
	}
	return esc_coder_finish(&coder, err);
}
