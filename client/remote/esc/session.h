/* Requests to the standard ESC API, and what their replies mean. Nothing in a reply is trusted. A
 * session borrows its endpoint, owns the replies, and belongs to one thread. */
#pragma once

#include "client/remote/endpoint.h"
#include "client/remote/reply.h"
#include "core/service/provider/provider.h"
#include "core/service/txn/op.h"

#define ESC_REST_ENVIRONMENTS "/api/esc/environments"

/* The requests of one operation. */
struct esc_rest_session {
	const struct esc_endpoint *endpoint;
	struct esc_name name; /* the environment, project or org that they are about */
	struct esc_err *err;
	struct esc_deadline deadline; /* for all of them; if zeroed, each has the default */
	struct esc_arena scratch;     /* holds the replies, which no result may borrow from */
	/* These are set in the session that an adapter is given. */
	struct esc_conn *conn;
	const struct esc_request *request;
};

#define ESC_REST_SESSION(session, ...)                                                             \
	ESC_AUTO(esc_rest_session_done) struct esc_rest_session session = { __VA_ARGS__ }

static inline void esc_rest_session_done(struct esc_rest_session *session) {
	esc_arena_done(&session->scratch);
}

struct esc_rest_request {
	const char *method; /* NULL is GET */
	const char *path;   /* below the session's name, unless it starts with /api/ */
	const struct esc_value *json;
	struct esc_str yaml, etag;
	struct esc_str token; /* a token in the body, to redact from the reply */
	bool is_idempotent;   /* it is no GET, but may be repeated */
	bool is_sent_once;    /* it changes nothing, but must not be repeated */
	bool wants_json;      /* a success without it is an error */

	int conflict;        /* what a 409 returns; 0 for -EEXIST */
	const char *missing; /* the message for a 404, if not that the name does not exist */
	struct esc_buf *diagnostics, *withheld; /* as in save.h; either may be NULL */
	struct esc_str label;                   /* of the YAML, in diagnostics */
};

struct esc_rest_response {
	struct esc_http_reply reply;
	const struct esc_value *json; /* NULL if the body is something else */
};

/* 404 is -ENOENT, 403 -EACCES, 401 -EKEYREJECTED, and errors in a definition are -EBADMSG. 429,
 * 5xx, and a reply that is late or cut short are ESC_OUTAGE. `ret` may be NULL. */
int esc_rest_send(struct esc_rest_session *session, const struct esc_rest_request *rest_request,
		  struct esc_rest_response *ret);
/* A GET that gives JSON. */
int esc_rest_session_get(struct esc_rest_session *session, const char *path,
			 const struct esc_value **ret);
/* Takes in one page of a listing, and sets `next` to the cursor of another, if there is one. */
typedef int esc_page_reader(struct esc_rest_session *session, const struct esc_value *page,
			    void *context, struct esc_str *next);
/* Gets page after page. The path ends in a query, or in its "?". `first` is NULL if the first
 * request has no cursor. */
int esc_rest_session_pages(struct esc_rest_session *session, const char *path, const char *cursor,
			   const char *first, esc_page_reader *read, void *context);
/* Explains that a reply lacks something, and returns -EPROTO. */
#define esc_rest_malformed(session, what)                                                          \
	esc_fail((session)->err, -EPROTO, "%s gave a reply with no valid %s",                      \
		 (session)->endpoint->address, (what))

/* These live in the scratch arena. */
#define ESC_REST_SESSION_TEXT(session, ...) (esc_arena_printf(&(session)->scratch, __VA_ARGS__).ptr)
const char *esc_rest_session_escape(struct esc_rest_session *session, struct esc_str text);
/* "/versions/VERSION", or nothing for the latest. */
const char *esc_rest_session_version(struct esc_rest_session *session,
				     const struct esc_version *version);
/* The message for a 404 from below that path; NULL for the latest. */
const char *esc_rest_session_no_version(struct esc_rest_session *session,
					const struct esc_version *version);
/* For requests. NULL gives NULL, and so does 0. */
const struct esc_value *esc_rest_session_string(struct esc_rest_session *session, const char *text);
const struct esc_value *esc_rest_session_number(struct esc_rest_session *session, uint32_t number);
const struct esc_value *esc_rest_session_bool(struct esc_rest_session *session, bool truth);
