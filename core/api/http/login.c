/* Finds out who sends a request, and counts and audits failed logins. */
#include "core/api/http/answer.h"

#include "core/model/user.h"
#include "core/service/audit/audit.h"

/* Whoever sends a token is told whether it is in force, however often the address has failed: a
 * client takes 429 for an outage, and goes on serving what it has. No token can be guessed, so only
 * requests without one are throttled. */
static int refuse(struct esc_server *server, const struct esc_peer *peer, bool may_hold_back,
		  const char *reason, int64_t *ret_wait, struct esc_err *err) {
	struct esc_throttle_result verdict =
		esc_throttle_count(&server->throttle, peer->key, esc_clock_monotonic());
	server->counters.failed_logins++;
	*ret_wait = may_hold_back ? verdict.wait : 0;
	if (verdict.should_audit) {
		struct esc_caller caller = { .uid = (uid_t)-1,
					     .gid = (gid_t)-1,
					     .address = peer->address };
		struct esc_event event = esc_event_of(peer->is_local ? &peer->caller : &caller,
						      "login", ESC_STR(""), -EACCES);
		event.detail = verdict.wait ? ESC_STR("too many failures") : ESC_STR("");
		(void)esc_audit_record(server->service, &event, ESC_BLOCKING,
				       &(struct esc_err){ 0 });
	}
	return esc_fail(err, -EKEYREJECTED, "%s%s",
			*ret_wait ? "too many failed logins from this address: " : "", reason);
}

static struct esc_caller token_caller(const struct esc_cached *held, const struct esc_peer *peer) {
	struct esc_caller caller = *(const struct esc_caller *)held->content;
	caller.pid = peer->caller.pid;
	caller.token_name = caller.bearer->name;
	caller.address = peer->address;
	return caller;
}

bool esc_login_nonblocking(struct esc_server *server, const struct esc_peer *peer,
			   struct esc_str token, struct esc_cached **ret_held,
			   struct esc_caller *ret) {
	bool is_known = token.ptr ? esc_token_login(server->service, token, ESC_NONBLOCKING,
						    ret_held, &(struct esc_err){ 0 }) == 0
				  : peer->is_local && !peer->is_foreign;
	if (is_known)
		*ret = token.ptr ? token_caller(*ret_held, peer) : peer->caller;
	return is_known;
}

int esc_login(struct esc_server *server, const struct esc_peer *peer, struct esc_str token,
	      struct esc_cached **ret_held, struct esc_caller *ret, int64_t *ret_wait,
	      struct esc_err *err) {
	if (esc_login_nonblocking(server, peer, token, ret_held, ret))
		return 0;
	if (!token.ptr && !peer->is_local)
		return refuse(server, peer, true, "send the header `Authorization: token TOKEN`",
			      ret_wait, err);
	if (!token.ptr) {
		struct esc_err reason = { 0 };
		esc_err_prefix(
			&reason,
			"%s connects from another pid or user namespace, such as a container's, "
			"and so needs a token; make one on the host with `escfs token new NAME "
			"--user %s`, and set PULUMI_ACCESS_TOKEN",
			esc_user_phrase(peer->caller.uid).text,
			esc_user_name(peer->caller.uid).text);
		return refuse(server, peer, false, reason.msg, ret_wait, err);
	}
	int rc = esc_token_login(server->service, token, ESC_BLOCKING, ret_held, err);
	if (rc == -EKEYREJECTED && !err->msg[0])
		return refuse(server, peer, false,
			      "the token is not known here, has expired or was removed", ret_wait,
			      err);
	if (rc != 0)
		return rc == -EKEYREJECTED ? -EIO : rc; /* the store's key, and not the caller's */
	*ret = token_caller(*ret_held, peer);
	return 0;
}
