/* fn::rotate::aws-iam. A user can hold two keys, so the previous one is deleted before a new one
 * is made.
 *
 * AWS returns a key's secret only once. If that reply is lost, the key is an orphan. So before a
 * key is made, the journal's memo records the time and the existing key, from which the next
 * call can recognise the orphan. */
#include <poll.h>

#include "client/providers/aws/api.h"
#include "client/providers/aws/xml.h"
#include "client/providers/common/aws_partition.h"
#include "client/providers/common/rotator.h"
#include "core/base/limits.h"
#include "core/lang/value/fields.h"
#include "core/service/rotation/journal.h"

/* The skew allowed between the clock that dated the memo and the one that dated a key. */
#define CLOCK_ERROR (300 * ESC_SECOND)
/* The longest that a rotation waits for AWS to accept a new key. */
#define PROPAGATION_MAX (20 * ESC_SECOND)

enum {
	KEYS_MAX = 2,
	POLL_MILLISECONDS = 500,
};

struct key {
	struct esc_str id;
	int64_t created;
};

struct keys {
	struct key *items;
	size_t count;
	int64_t listed; /* by AWS's clock, if it told the time */
};

static struct esc_str user_name(const struct esc_invocation *call) {
	struct esc_str head, rest = esc_field_text(call->inputs, "userArn");
	while (esc_str_cut(rest, '/', &head, &rest))
		continue;
	return head;
}

static struct esc_str region_of(const struct esc_invocation *call) {
	return esc_aws_region_for(esc_field_text(call->inputs, "userArn"),
				  esc_field_text_or(call->inputs, "region", ""));
}

/* Sends an IAM action on the user's keys. `key` may be absent. */
static int call_iam(const struct esc_invocation *call, const char *action, struct esc_str key,
		    struct esc_http_reply *ret, struct esc_err *err) {
	const struct esc_aws_request request = {
		.endpoint = ESC_AWS_IAM,
		.region = region_of(call),
		.login = esc_field(call->inputs, "login"),
		.action = action,
		.may_repeat = strcmp(action, "CreateAccessKey") != 0,
	};
	ESC_BUF(form);
	if (strcmp(action, "GetAccessKeyLastUsed") != 0)
		esc_form_add(&form, "UserName", user_name(call));
	esc_form_add(&form, "AccessKeyId", key);
	int rc = esc_aws_query(call, &request, &form, ret, err);
	return rc < 0 ? esc_fail(err, rc, "%s", action) : 0;
}

/* Sends an action that has no parameters, signed with `login`. A failure leaves no message. */
static int query_as(const struct esc_invocation *call, const struct esc_value *login,
		    enum esc_vendor_endpoint endpoint, const char *action,
		    struct esc_http_reply *ret) {
	const struct esc_aws_request request = { .endpoint = endpoint,
						 .region = region_of(call),
						 .login = login,
						 .action = action,
						 .may_repeat = true };
	ESC_BUF(form);
	return esc_aws_query(call, &request, &form, ret, &(struct esc_err){ 0 });
}

/* Asks STS whose a login is, which takes no permission. Where only IAM's endpoint is set, STS's
 * default may belong to another cloud, so this gives -ENOTSUP and no message. */
static int get_caller_identity(const struct esc_invocation *call, const struct esc_value *login,
			       struct esc_http_reply *ret) {
	const struct esc_provider_setup *setup = call->setup;
	*ret = (struct esc_http_reply){ 0 };
	if (esc_vendor_endpoint_is_set(&setup->endpoints, ESC_AWS_IAM) &&
	    !esc_vendor_endpoint_is_set(&setup->endpoints, ESC_AWS_STS))
		return -ENOTSUP;
	int rc = query_as(call, login, ESC_AWS_STS, "GetCallerIdentity", ret);
	esc_vendor_clear_error(call, &(struct esc_err){ 0 });
	return rc;
}

/* IAM takes a user's name, and looks it up in the login's account. */
static int check_account(const struct esc_invocation *call, struct esc_err *err) {
	struct esc_http_reply reply;
	int rc = get_caller_identity(call, esc_field(call->inputs, "login"), &reply);
	if (rc < 0)
		rc = call_iam(call, "GetUser", (struct esc_str){ 0 }, &reply, err);
	if (rc < 0)
		return esc_fail(err, rc, "cannot learn the login's account");
	struct esc_str account =
		esc_arn_field(esc_xml_text(call->arena, reply.body, "Arn"), ESC_ARN_ACCOUNT);
	if (!account.len ||
	    account.len != strspn(esc_arena_copy(call->arena, account).ptr, "0123456789"))
		return esc_fail(err, -EBADMSG, "the reply does not name the login's account");
	if (!esc_str_eq(account,
			esc_arn_field(esc_field_text(call->inputs, "userArn"), ESC_ARN_ACCOUNT)))
		return esc_fail(err, -EINVAL,
				"the login is for the account %.*s, and userArn names another",
				(int)account.len, account.ptr);
	return 0;
}

static bool is_unknown_key(const struct esc_invocation *call, const struct esc_value *key) {
	struct esc_http_reply reply;
	int rc = get_caller_identity(call, key, &reply);
	if (rc == -ENOTSUP) /* IAM too checks the key before the permissions */
		rc = query_as(call, key, ESC_AWS_IAM, "GetUser", &reply);
	return rc < 0 &&
	       esc_str_is(esc_aws_error_code(&reply, call->arena), "InvalidClientTokenId");
}

/* A new key takes seconds to work, and readers get it as soon as it is saved. Trying it marks it
 * as used, so that it could no longer be found as an orphan: it goes into the journal first. */
static void await_new_key(const struct esc_invocation *call) {
	if (esc_journal_succeed(call->journal, &(struct esc_err){ 0 }) < 0)
		return;
	struct esc_invocation probe = *call;
	probe.deadline.at = ESC_MIN(call->deadline.at, esc_clock_monotonic() + PROPAGATION_MAX);
	while (is_unknown_key(&probe, esc_field(call->value, "current")) &&
	       esc_deadline_left(probe.deadline) > 0)
		(void)poll(NULL, 0, POLL_MILLISECONDS);
}

static int list_keys(const struct esc_invocation *call, struct keys *ret, struct esc_err *err) {
	struct esc_http_reply reply;
	int rc = call_iam(call, "ListAccessKeys", (struct esc_str){ 0 }, &reply, err);
	ret->listed = esc_http_reply_time(&reply);
	for (struct esc_str member; rc == 0 && esc_xml_next(&reply.body, "member", &member);) {
		struct key key = { esc_xml_text(call->arena, member, "AccessKeyId") };
		if (!key.id.len ||
		    !esc_time_parse(esc_xml_text(call->arena, member, "CreateDate"), &key.created))
			return esc_fail(err, -EBADMSG,
					"ListAccessKeys: a key lacks its id or date");
		ESC_APPEND(call->arena, ret->items, ret->count, key);
	}
	return rc;
}

static int delete_key(const struct esc_invocation *call, struct esc_str id, struct esc_err *err) {
	struct esc_http_reply reply;
	int rc = call_iam(call, "DeleteAccessKey", id, &reply, err);
	if (rc == 0 || !esc_str_is(esc_aws_error_code(&reply, call->arena), "NoSuchEntity"))
		return rc;
	esc_vendor_clear_error(call, err);
	return 0;
}

static bool is_at(const struct esc_value *object, const char *path, struct esc_str id) {
	return esc_str_eq(esc_field_text(object, path), id);
}

static bool may_be_orphan(const struct esc_invocation *call, const struct key *key) {
	const struct esc_value *memo = esc_journal_memo(call);
	int64_t asked;
	return esc_field_time(memo, "time", &asked) &&
	       is_at(memo, "userArn", esc_field_text(call->inputs, "userArn")) &&
	       !is_at(memo, "key", key->id) &&
	       !is_at(call->state, "current.accessKeyId", key->id) &&
	       !is_at(call->state, "previous.accessKeyId", key->id) &&
	       !is_at(call->inputs, "login.accessKeyId", key->id) &&
	       key->created >= asked - CLOCK_ERROR &&
	       key->created <= asked + ESC_CALL_SECONDS_MAX * ESC_SECOND + CLOCK_ERROR;
}

/* Nobody has an orphan's secret, so a key that has been used is someone else's. A login that may
 * not ask gets 0, as for an unused key. */
static int was_used(const struct esc_invocation *call, struct esc_str id, struct esc_err *err) {
	struct esc_http_reply reply;
	int rc = call_iam(call, "GetAccessKeyLastUsed", id, &reply, err);
	if (rc == 0)
		return esc_xml_text(call->arena, reply.body, "LastUsedDate").len > 0;
	if (!esc_str_is(esc_aws_error_code(&reply, call->arena), "AccessDenied"))
		return rc;
	esc_vendor_clear_error(call, err);
	return 0;
}

/* The key that an interrupted call made, if exactly one can be. */
static int find_orphan(const struct esc_invocation *call, struct keys keys, struct esc_str *ret,
		       struct esc_err *err) {
	size_t found = 0;
	for (size_t i = 0; i < keys.count; i++) {
		int used = may_be_orphan(call, &keys.items[i])
				   ? was_used(call, keys.items[i].id, err)
				   : 1;
		if (used < 0)
			return used;
		if (!used)
			*ret = found++ ? (struct esc_str){ 0 } : keys.items[i].id;
	}
	return 0;
}

/* Deletes the previous key and any orphan. Gives the key that is kept, if any, and AWS's time. */
static int delete_old_keys(const struct esc_invocation *call, struct esc_str *ret,
			   int64_t *ret_time, struct esc_err *err) {
	struct esc_str previous = esc_field_text(call->state, "previous.accessKeyId"),
		       orphan = { 0 };
	if (is_at(call->state, "current.accessKeyId", previous))
		previous = (struct esc_str){ 0 };
	if (previous.len && is_at(call->inputs, "login.accessKeyId", previous))
		return esc_fail(err, -EINVAL,
				"the login is the previous key, which a rotation deletes; log in "
				"with another");
	struct keys keys = { 0 };
	int rc = list_keys(call, &keys, err);
	if (rc == 0)
		rc = find_orphan(call, keys, &orphan, err);
	*ret_time = keys.listed ? keys.listed : esc_clock_wall();
	size_t kept = 0;
	for (size_t i = 0; i < keys.count; i++)
		if (!esc_str_eq(keys.items[i].id, previous) &&
		    !esc_str_eq(keys.items[i].id, orphan)) {
			*ret = keys.items[i].id;
			kept++;
		}
	if (rc == 0 && kept >= KEYS_MAX)
		return esc_fail(err, -ENOSPC,
				"the user has two access keys, and neither is the state's previous "
				"one; delete one that the state does not name");
	if (rc == 0 && orphan.len)
		rc = delete_key(call, orphan, err);
	return rc == 0 && previous.len ? delete_key(call, previous, err) : rc;
}

static int create_key(struct esc_invocation *call, const struct esc_value *earlier,
		      struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	struct esc_http_reply reply;
	int rc = call_iam(call, "CreateAccessKey", (struct esc_str){ 0 }, &reply, err);
	/* The request was refused and made no key, so restore the memo of the call before. */
	if (rc < 0 && reply.status / 100 == 4)
		(void)esc_journal_commit(call, earlier, &(struct esc_err){ 0 });
	if (rc < 0)
		return rc;
	struct esc_str id = esc_xml_text(arena, reply.body, "AccessKeyId");
	struct esc_str secret = esc_xml_text(arena, reply.body, "SecretAccessKey");
	if (!id.len || !secret.len)
		return esc_fail(err, -EBADMSG, "CreateAccessKey: the reply holds no key");
	int64_t created;
	if (!esc_time_parse(esc_xml_text(arena, reply.body, "CreateDate"), &created))
		created = esc_clock_wall();
	esc_state_advance(call,
			  ESC_OBJECT_OF(arena, { "accessKeyId", esc_plain_string(arena, id) },
					{ "secretAccessKey", esc_secret_string(arena, secret) },
					{ "createdAt", esc_time_string(arena, created) }));
	return 0;
}

static int rotate(struct esc_invocation *call, struct esc_err *err) {
	struct esc_arena *arena = call->arena;
	const struct esc_value *earlier = esc_journal_memo(call);
	struct esc_str kept = { 0 };
	int64_t now = 0;
	int rc = check_account(call, err);
	if (rc == 0)
		rc = delete_old_keys(call, &kept, &now, err);
	if (rc == 0)
		rc = esc_journal_commit(
			call,
			ESC_OBJECT_OF(arena, { "userArn", esc_field(call->inputs, "userArn") },
				      { "key", esc_plain_string(arena, kept) },
				      { "time", esc_time_string(arena, now) }),
			err);
	if (rc == 0)
		rc = create_key(call, earlier, err);
	if (rc == 0 && !arena->exhausted)
		await_new_key(call);
	return rc;
}

#define KEY                                                                                        \
	SCHEMA_OBJECT(SCHEMA_NAMES("accessKeyId", "secretAccessKey"), NAME_FIELD("accessKeyId"),   \
		      STRING_FIELD("secretAccessKey"), STRING_FIELD("createdAt"))
#define USER_ARN SCHEMA_PATTERN("^arn:[a-z-]+:iam::[0-9]+:user/([!-~]*/)?[A-Za-z0-9_+=,.@-]{1,64}$")

const struct esc_provider esc_aws_iam_rotator = {
	.name = "aws-iam",
	.inputs = SCHEMA_OBJECT_WITH(SCHEMA_ROTATE_ONLY("login"), SCHEMA_NAMES("login", "userArn"),
				     SCHEMA_FIELD("login", SCHEMA_AWS_LOGIN),
				     SCHEMA_FIELD("userArn", USER_ARN),
				     SCHEMA_FIELD("region", SCHEMA_AWS_REGION)),
	.state = SCHEMA_CURRENT_AND_PREVIOUS(KEY),
	.outputs = SCHEMA_CURRENT_AND_PREVIOUS(KEY),
	.rotate = rotate,
};
