#include "client/etcd/gateway.h"

#include <poll.h>

#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/thread.h"
#include "core/base/utf8.h"
#include "core/lang/value/json.h"

#define TIMEOUT_DEFAULT (10 * ESC_SECOND)
#define NO_GATEWAY                                                                                 \
	"escfs needs etcd's JSON gateway: name the address in its --listen-client-http-urls, if "  \
	"it has one, and set enable-grpc-gateway"

enum {
	PAUSE_MS = 50, /* between rounds of the members */
	REPLY_BYTES_MAX = 2 * ESC_DEFINITION_BYTES_MAX,
	PASSWORD_BYTES_MAX = 4096,
	LOGINS_MAX = 3, /* for one request; a change to any user or role ends a token */
};

/* One request to one member. */
struct attempt {
	struct esc_gateway *gateway;
	const char *member;
	struct esc_deadline deadline;
	struct esc_arena arena;
	bool was_sent;
};

static void attempt_done(struct attempt *attempt) {
	esc_arena_done(&attempt->arena);
}

void esc_gateway_init(struct esc_gateway *gateway, const struct esc_etcd_address *address,
		      const struct esc_etcd_settings *settings, const struct esc_network *network) {
	*gateway = (struct esc_gateway){ .address = *address,
					 .settings = *settings,
					 .network = network,
					 .mutex = PTHREAD_MUTEX_INITIALIZER };
	gateway->settings.peer.reply_bytes_max = REPLY_BYTES_MAX;
	if (!settings->timeout)
		gateway->settings.timeout = TIMEOUT_DEFAULT;
}

void esc_gateway_done(struct esc_gateway *gateway) {
	esc_buf_done(&gateway->token);
}

struct esc_deadline esc_gateway_deadline(const struct esc_gateway *gateway) {
	return (struct esc_deadline){ esc_clock_monotonic() + gateway->settings.timeout,
				      &gateway->is_down };
}

/* How long one member is waited for. */
static int64_t timeout_of(const struct esc_gateway *gateway) {
	size_t count = gateway->address.count;
	return gateway->settings.timeout / (int64_t)(count > 1 ? count + 1 : 1);
}

void esc_gateway_next_member(struct esc_gateway *gateway, size_t member_index) {
	(void)atomic_compare_exchange_strong(&gateway->member_index, &member_index,
					     member_index + 1);
}

/* Maps etcd's error to an errno by its text, since many errors share a status and a code. No
 * refusal becomes -EACCES, which would be mistaken for denying the caller access. */
static int explain(const struct esc_http_reply *reply, const json_t *json, struct esc_str body,
		   struct esc_str token, struct esc_err *err) {
	static const char too_large[] = "one change must fit in etcd's --max-request-bytes, 1.5 "
					"MiB unless raised; make it in parts";
	static const struct {
		const char *words;
		int rc;
		const char *advice;
	} known[] = {
		{ "has been compacted", ESC_ETCD_COMPACTED },
		/* From version 3.6, its status is that of a bad request. */
		{ "not supported for learner", ESC_OUTAGE },
		{ "invalid auth token", ESC_ETCD_TOKEN_REFUSED },
		{ "revision of auth store is old", ESC_ETCD_TOKEN_REFUSED },
		{ "revision in header is old", ESC_ETCD_TOKEN_REFUSED },
		{ "user name is empty", ESC_ETCD_TOKEN_REFUSED,
		  "set user and password_file in the etcd section of config.yaml" },
		{ "authentication is not enabled", ESC_ETCD_AUTH_IS_OFF },
		{ "authentication failed", -EREMOTEIO,
		  "check user and password_file in config.yaml" },
		{ "permission denied", -EREMOTEIO,
		  "the user needs a role that may read and write the store's prefix" },
		{ "request is too large", -EFBIG, too_large },
		{ "larger than max", -EFBIG, too_large },
		{ "too many operations", -EFBIG, "escfs needs a --max-txn-ops of at least 128" },
		{ "database space exceeded", -ENOSPC,
		  "compact and defragment it, and disarm the alarm; see escfs-etcd(7)" },
	};
	const char *message = json_string_value(json_object_get(json, "message"));
	struct esc_str words = message ? esc_str_of(message) : esc_str_trim(reply->body);
	int rc = reply->outcome;
	for (size_t i = 0; message && i < ESC_COUNT(known); i++) {
		if (!strstr(message, known[i].words))
			continue;
		rc = known[i].rc;
		if (known[i].advice)
			esc_err_prefix(err, "%s", known[i].advice);
		break;
	}
	if (!message && reply->status == 404)
		esc_err_prefix(err, NO_GATEWAY);
	if (esc_http_is_echo(words, body) || esc_http_is_echo(words, token))
		return esc_fail(err, rc, "etcd at %s answered %d", reply->origin, reply->status);
	return esc_fail(err, rc, "etcd at %s answered %d %s", reply->origin, reply->status,
			ESC_QUOTE(words));
}

static int post(struct attempt *attempt, const struct esc_etcd_call *call, struct esc_str token,
		json_t **ret, struct esc_err *err) {
	struct esc_gateway *gateway = attempt->gateway;
	const struct esc_http_request request = {
		.url = esc_arena_printf(&attempt->arena, "%s/v3/%s", attempt->member, call->path),
		/* A member that is cut off from the others then says so, and ends its watches. */
		.headers = { { .name = "Grpc-Metadata-hasleader", .value = ESC_STR("true") },
			     { .name = "Authorization", .value = token, .is_secret = true } },
		.content_type = "application/json",
		.body = call->body,
		.may_repeat = call->retry != ESC_ETCD_WRITE,
		.peer = &gateway->settings.peer,
		.stream = call->stream,
		.is_tried_once = true,
		.ret_was_sent = &attempt->was_sent,
	};
	struct esc_http_reply reply;
	int rc = esc_http_call(gateway->network, &request, attempt->deadline, &attempt->arena,
			       &reply, err);
	if (rc == -EPROTO && attempt->was_sent) /* as from a port that speaks only gRPC */
		return esc_fail(err, rc, NO_GATEWAY);
	if (rc != 0)
		return rc;
	ESC_ETCD_JSON(json);
	json = json_loadb(reply.body.ptr, reply.body.len, 0, NULL);
	if (reply.outcome)
		return explain(&reply, json, call->body, token, err);
	if (!esc_wire_revision(json))
		return esc_fail(err, -EPROTO, "%s does not answer as etcd does", reply.origin);
	gateway->revision = esc_wire_revision(json);
	*ret = json_incref(json);
	return 0;
}

/* The file is read each time, so that the password can be changed under a running mount. */
static int write_login(const struct esc_etcd_settings *settings, struct esc_arena *arena,
		       struct esc_str *ret, struct esc_err *err) {
	struct esc_str password;
	int rc = esc_credential_read(settings->password_file, PASSWORD_BYTES_MAX, arena, &password,
				     err);
	if (rc == 0 && !esc_utf8_is_valid(password)) /* JSON could not carry it */
		rc = esc_fail(err, -EILSEQ, "it is not valid UTF-8; save it as UTF-8");
	if (rc < 0)
		return esc_fail(err, -EINVAL, "cannot read etcd's password from %s",
				ESC_QUOTE_TEXT(settings->password_file));
	ESC_BUF(login); /* not jansson, which would leave the password unwiped */
	esc_buf_puts(&login, "{\"name\":");
	esc_json_write_string(&login, esc_str_of(settings->user));
	esc_buf_puts(&login, ",\"password\":");
	esc_json_write_string(&login, password);
	esc_buf_putc(&login, '}');
	*ret = esc_buf_to_arena(&login, arena);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static int log_in(struct attempt *attempt, struct esc_err *err) {
	struct esc_gateway *gateway = attempt->gateway;
	struct esc_etcd_call call = { .path = "auth/authenticate" };
	ESC_ETCD_JSON(reply);
	int rc = write_login(&gateway->settings, &attempt->arena, &call.body, err);
	if (rc == 0)
		rc = post(attempt, &call, ESC_STR(""), &reply, err);
	if (rc != 0 && rc != ESC_ETCD_AUTH_IS_OFF)
		return rc;
	esc_err_clear(err);
	const char *token = json_string_value(json_object_get(reply, "token"));
	ESC_LOCKED(&gateway->mutex);
	esc_buf_done(&gateway->token);
	esc_buf_puts(&gateway->token, token ? token : "");
	gateway->has_logged_in = true;
	return 0;
}

/* False if there must be a login first. */
static bool copy_token(struct attempt *attempt, struct esc_str *ret) {
	struct esc_gateway *gateway = attempt->gateway;
	ESC_LOCKED(&gateway->mutex);
	*ret = esc_buf_to_arena(&gateway->token, &attempt->arena);
	return gateway->has_logged_in || !gateway->settings.user;
}

static int post_with_login(struct attempt *attempt, struct esc_etcd_call *call, json_t **ret,
			   struct esc_err *err) {
	for (int logins = 0;; logins++) {
		struct esc_str token;
		int rc = copy_token(attempt, &token) ? post(attempt, call, token, ret, err)
						     : ESC_ETCD_TOKEN_REFUSED;
		if (rc != ESC_ETCD_TOKEN_REFUSED) {
			call->is_in_doubt = call->retry == ESC_ETCD_WRITE && attempt->was_sent &&
					    (rc == ESC_OUTAGE || rc == -EPROTO || rc == -ENOMEM);
			return rc;
		}
		if (!attempt->gateway->settings.user || logins == LOGINS_MAX)
			return -EREMOTEIO;
		esc_err_clear(err);
		rc = log_in(attempt, err);
		if (rc != 0)
			return rc;
	}
}

static const char *member_at(const struct esc_gateway *gateway, size_t member_index) {
	return gateway->address.members[member_index % gateway->address.count];
}

/* Tries each member at most once. If any was reached, the error reported is from such a member. */
static int try_members(struct esc_gateway *gateway, struct esc_etcd_call *call, bool *ret_reached,
		       json_t **ret, struct esc_err *err) {
	size_t first = gateway->member_index;
	*ret_reached = false;
	for (size_t member_index = first;
	     member_index < first + gateway->address.count && esc_deadline_left(call->deadline);
	     member_index++) {
		int64_t until = esc_clock_monotonic() + timeout_of(gateway);
		ESC_AUTO(attempt_done)
		struct attempt attempt = { .gateway = gateway,
					   .member = member_at(gateway, member_index),
					   .deadline = { ESC_MIN(until, call->deadline.at),
							 call->deadline.abandoned } };
		struct esc_err cause = { 0 };
		int rc = post_with_login(&attempt, call, ret, &cause);
		/* A retry that the deadline cuts short says less than the failure before it. */
		bool is_cut_short = err->msg[0] && !esc_deadline_left(call->deadline);
		if (rc != ESC_OUTAGE || (!is_cut_short && (attempt.was_sent || !*ret_reached)))
			*err = cause;
		if (rc != ESC_OUTAGE)
			return rc;
		*ret_reached |= attempt.was_sent;
		esc_gateway_next_member(gateway, member_index);
		if (call->is_in_doubt)
			break;
	}
	return ESC_OUTAGE;
}

int esc_gateway_call(struct esc_gateway *gateway, struct esc_etcd_call *call,
		     const struct esc_arena *arena, json_t **ret, struct esc_err *err) {
	if (arena->exhausted)
		return esc_fail_memory(err);
	struct esc_err cause = { 0 };
	int rc;
	for (bool reached;
	     (rc = try_members(gateway, call, &reached, ret, &cause)) == ESC_OUTAGE;) {
		if (call->is_in_doubt || call->retry == ESC_ETCD_PROBE ||
		    !esc_deadline_left(call->deadline) ||
		    (!reached && call->retry != ESC_ETCD_PERSIST)) {
			esc_err_prefix(&cause, "etcd is unavailable");
			break;
		}
		(void)poll(NULL, 0, PAUSE_MS);
	}
	return rc == 0 ? 0 : esc_fail(err, rc, "%s", cause.msg);
}

void esc_gateway_listen(struct esc_gateway *gateway, struct esc_etcd_call *call) {
	ESC_AUTO(attempt_done)
	struct attempt attempt = { .gateway = gateway,
				   .member = member_at(gateway, gateway->member_index),
				   .deadline = call->deadline };
	ESC_ETCD_JSON(reply);
	(void)post_with_login(&attempt, call, &reply, &(struct esc_err){ 0 });
}
