/* The server's own routes, and the dispatch to the RPC and the ESC API. */
#include "core/api/http/answer.h"

#include <inttypes.h>

#include "core/api/esc/routes.h"
#include "core/api/rpc/routes.h"
#include "core/model/user.h"
#include "core/service/access/access.h"
#include "core/service/audit/audit.h"
#include "core/service/oidc/keys.h"
#include "core/service/session/session.h"

/* Whether the parts of the path from `first` on start with those of the text. Returns the index of
 * the next, or 0. */
static size_t match(struct esc_names path, size_t first, const char *text) {
	for (struct esc_str part, rest = esc_str_of(text); rest.len;) {
		esc_str_cut(rest, '/', &part, &rest);
		if (part.len && (first >= path.count || !esc_str_eq(path.items[first++], part)))
			return 0;
	}
	return first;
}

static void write_account(struct esc_json_writer *out, const char *name) {
	esc_out_open(out, NULL, '{');
	esc_out_text(out, "githubLogin", name);
	esc_out_text(out, "name", name);
}

static int show_user(struct esc_server *server, struct esc_server_request *http,
		     struct esc_err *err) {
	const struct esc_caller *caller = http->caller;
	struct esc_names orgs;
	const struct esc_request request = {
		.service = server->service, .caller = caller, .arena = http->arena, .err = err
	};
	int rc = ESC_RUN(&request, esc_orgs_op, NULL, &orgs);
	if (rc != 0)
		return rc;
	struct esc_json_writer *reply = ESC_JSON_COMPACT(&http->reply);
	struct esc_user_name login = esc_user_name(caller->uid);
	write_account(reply, login.text);
	esc_out_text(reply, "id", login.text);
	esc_out_text(reply, "email", "");
	esc_out_text(reply, "avatarUrl", "");
	esc_out_open(reply, "organizations", '[');
	for (size_t i = 0; i < orgs.count; i++) {
		write_account(reply, orgs.items[i].ptr);
		esc_out_close(reply, '}');
	}
	esc_out_close(reply, ']');
	if (caller->bearer) {
		esc_out_open(reply, "tokenInfo", '{');
		esc_out_text(reply, "name", caller->bearer->name);
		esc_out_close(reply, '}');
	}
	esc_out_close(reply, '}');
	esc_buf_putc(reply->buf, '\n');
	esc_reply_header(http, ESC_PROTOCOL_HEADER, ESC_PROTOCOL_VERSION);
	return 0;
}

static int show_default_org(struct esc_server *server, struct esc_server_request *http,
			    struct esc_err *err) {
	(void)server, (void)err;
	struct esc_json_writer *reply = ESC_JSON_COMPACT(&http->reply);
	esc_out_open(reply, NULL, '{');
	esc_out_text(reply, "GitHubLogin", esc_user_name(http->caller->uid).text);
	esc_out_open(reply, "Messages", '[');
	esc_out_close_list(reply);
	esc_buf_putc(reply->buf, '\n');
	return 0;
}

static int show_health(struct esc_server *server, struct esc_server_request *http,
		       struct esc_err *err) {
	(void)err;
	bool answers = esc_service_probe(server->service, &(struct esc_err){ 0 }) == 0,
	     records = !esc_audit_queue_is_failing(server->service);
	http->status = answers && records ? HTTP_OK : HTTP_SERVUNAVAIL;
	struct esc_json_writer *reply = ESC_JSON_COMPACT(&http->reply);
	esc_out_open(reply, NULL, '{');
	esc_out_text(reply, "store", answers ? "ok" : "failing");
	esc_out_text(reply, "audit", records ? "ok" : "failing");
	esc_out_close(reply, '}');
	esc_buf_putc(reply->buf, '\n');
	return 0;
}

static void write_heading(struct esc_buf *buf, const char *name, const char *help) {
	esc_buf_printf(buf, "# HELP escfs_%s %s.\n# TYPE escfs_%s %s\n", name, help, name,
		       strstr(name, "_total") ? "counter" : "gauge");
}

/* Metrics name no user or environment, so every user may read them. */
static int show_metrics(struct esc_server *server, struct esc_server_request *http,
			struct esc_err *err) {
	(void)err;
	struct esc_buf *reply = &http->reply;
	const struct esc_counters *counters = &server->counters;
	write_heading(reply, "replies_total", "Replies, by the class of their status");
	for (size_t i = 1; i < ESC_COUNT(counters->replies); i++)
		esc_buf_printf(reply, "escfs_replies_total{code=\"%zuxx\"} %" PRIu64 "\n", i + 1,
			       (uint64_t)counters->replies[i]);
	const struct {
		const char *name, *help;
		double value;
	} metrics[] = {
		{ "answering_seconds_total", "Time spent on answers",
		  (double)counters->reply_time / ESC_SECOND },
		{ "failed_logins_total", "Requests with no token in force",
		  (double)counters->failed_logins },
		{ "dropped_connections_total", "Connections cut short by a limit",
		  (double)counters->dropped },
		{ "connections", "Open connections", (double)counters->connections },
		{ "parked_requests", "Requests that wait for news", (double)counters->parked },
		{ "sessions", "Open sessions", (double)esc_sessions_count(server->sessions) },
		{ "audit_failing", "Whether the audit log cannot be written",
		  esc_audit_queue_is_failing(server->service) },
	};
	for (size_t i = 0; i < ESC_COUNT(metrics); i++) {
		write_heading(reply, metrics[i].name, metrics[i].help);
		esc_buf_printf(reply, "escfs_%s %.15g\n", metrics[i].name, metrics[i].value);
	}
	http->content_type = "text/plain; version=0.0.4; charset=utf-8";
	return 0;
}

/* Finds the issuer whose URL has the path that comes before the last two parts. */
static int find_issuer(struct esc_server_request *http, struct esc_issuer_keys *ret,
		       struct esc_err *err) {
	struct esc_issuers issuers;
	int rc = esc_oidc_public(http->service, http->arena, &issuers, err);
	if (rc != 0)
		return rc;
	for (size_t i = 0; issuers.has_url && i < ESC_ISSUER_COUNT; i++) {
		const char *host = strstr(issuers.of[i].url.ptr, "//"),
			   *path = host ? strchrnul(host + 2, '/') : "";
		path = esc_arena_printf(http->arena, "%s" ESC_WELL_KNOWN, path).ptr;
		if (match(http->path, 0, path) == http->path.count - 1) {
			*ret = issuers.of[i];
			return 0;
		}
	}
	return esc_fail(err, -ENOENT, "no OIDC issuer is set up at this path");
}

static int show_discovery(struct esc_server *server, struct esc_server_request *http,
			  struct esc_err *err) {
	(void)server;
	struct esc_issuer_keys issuer;
	int rc = find_issuer(http, &issuer, err);
	if (rc == 0)
		esc_discovery_write(&http->reply, &issuer);
	return rc;
}

static int show_jwks(struct esc_server *server, struct esc_server_request *http,
		     struct esc_err *err) {
	(void)server;
	struct esc_issuer_keys issuer;
	int rc = find_issuer(http, &issuer, err);
	return rc != 0 ? rc : esc_jwks_write(&http->reply, &issuer, err);
}

/* This route is public, since a client that asks for it has no token yet. */
static int refuse_token_exchange(struct esc_server *server, struct esc_server_request *http,
				 struct esc_err *err) {
	(void)server, (void)http;
	return esc_fail(err, -EINVAL, "escfs has no token exchange; see `escfs token new`");
}

static const struct route {
	const char *path;
	int (*answer)(struct esc_server *server, struct esc_server_request *http,
		      struct esc_err *err);
	bool is_public;
	bool is_anywhere; /* its two parts may follow any others */
	bool is_post;
} routes[] = {
	{ "/api/user", show_user },
	{ "/api/user/organizations/default", show_default_org },
	{ "/api/oauth/token", refuse_token_exchange, true, .is_post = true },
	{ "/metrics", show_metrics },
	{ "/healthz", show_health, true },
	{ ESC_DISCOVERY_PATH, show_discovery, true, true },
	{ ESC_JWKS_PATH, show_jwks, true, true },
};

static const struct route *own_route(const struct esc_server_request *http) {
	struct esc_names path = http->path;
	bool is_post = strcmp(http->method, "POST") == 0;
	if (!path.count ||
	    (!is_post && strcmp(http->method, "GET") != 0 && strcmp(http->method, "HEAD") != 0))
		return NULL;
	/* An environment can be called .well-known/jwks. */
	bool may_be_issuer = path.count >= 2 && !match(path, 0, "/api/esc");
	for (size_t i = 0; i < ESC_COUNT(routes); i++) {
		size_t first = routes[i].is_anywhere && may_be_issuer ? path.count - 2 : 0;
		if (routes[i].is_post == is_post &&
		    match(path, first, routes[i].path) == path.count)
			return &routes[i];
	}
	return NULL;
}

bool esc_route_is_public(const struct esc_server_request *http) {
	const struct route *route = own_route(http);
	return route && route->is_public;
}

int esc_route(struct esc_server *server, struct esc_server_request *http, struct esc_err *err) {
	const struct route *route = own_route(http);
	if (route) {
		http->content_type = ESC_JSON_TYPE;
		return route->answer(server, http, err);
	}
	return match(http->path, 0, ESC_RPC_PREFIX) ? esc_rpc_answer(http, err)
						    : esc_api_answer(http, err);
}
