/* A request that has been matched to its route, and helpers that read its query and body. A call
 * belongs to one thread, and what it reads lives in its arena.
 * The first error is kept, so read freely and check it once, before acting. */
#pragma once

#include "core/api/server_request.h"
#include "core/service/ops.h"

struct esc_api_call {
	struct esc_server_request *http;
	struct esc_request request; /* for ESC_API_RUN() */
	struct esc_arena *arena;
	struct esc_json_writer *reply;
	struct esc_err *err;

	/* From the path. */
	struct esc_ref ref;
	bool has_version;
	const char *item; /* a tag, a session or a schedule */

	const struct esc_value *body; /* once it has been read */
	struct esc_buf diagnostics;   /* become the reply if the route gives -EBADMSG */
	int error;                    /* 0 or -errno */
};

/* Returns 0 or -errno. Without a body, the status is 200 unless it says otherwise. */
typedef int esc_api_route(struct esc_api_call *call);

enum {
	ESC_API_PAGE_MAX = 500
};

/* Sets the call's error to -EINVAL, unless it has one. */
#define esc_api_reject(call, ...)                                                                  \
	((call)->error ? (void)0                                                                   \
		       : (void)((call)->error = esc_fail((call)->err, -EINVAL, __VA_ARGS__)))

/* Runs an operation for the caller, unless the request is malformed. */
#define ESC_API_RUN(call, op, args, result)                                                        \
	((call)->error ? (call)->error : ESC_RUN(&(call)->request, op, args, result))

/* Reads the record of the path's environment, which takes `r`. */
int esc_api_describe(const struct esc_api_call *call, struct esc_record *ret);

/* Parameters of the query. One that is absent is empty, 0 or false. */
struct esc_str esc_api_query(const struct esc_api_call *call, const char *name);
uint32_t esc_api_query_number(struct esc_api_call *call, const char *name);
bool esc_api_query_bool(struct esc_api_call *call, const char *name);
/* The size of a page: `most`, unless fewer are asked for. */
uint32_t esc_api_page_size(struct esc_api_call *call, const char *name, uint32_t most);

/* The body as a JSON object, which is empty if there is none. */
const struct esc_value *esc_api_body(struct esc_api_call *call);
/* Members are found as Go finds them: in any case, and null is absent. One that is absent is NULL,
 * 0 or false, and so is any member of a NULL object. */
const struct esc_value *esc_api_member(struct esc_api_call *call, const struct esc_value *object,
				       const char *name, enum esc_kind kind);
/* The empty text is absent too. */
const char *esc_api_text(struct esc_api_call *call, const struct esc_value *object,
			 const char *name);
/* A missing member is an error, and gives the empty text. */
const char *esc_api_required_text(struct esc_api_call *call, const struct esc_value *object,
				  const char *name);
uint32_t esc_api_number(struct esc_api_call *call, const struct esc_value *object,
			const char *name);
bool esc_api_bool(struct esc_api_call *call, const struct esc_value *object, const char *name);

/* Whether the client is Pulumi's SDK for that language, which is `ts` or `go`. If so, and the
 * pointer is not NULL, it takes the SDK's version. */
bool esc_api_is_sdk(const struct esc_api_call *call, const char *language,
		    struct esc_str *ret_version);

/* For a route whose success has the status 204. It returns the outcome. */
int esc_api_no_content(const struct esc_api_call *call, int outcome);

/* What a route reads. The lists have spaces between their names, and may be NULL. */
struct esc_api_inputs {
	const char *query;
	const char *members; /* of a JSON body; those of an inner object are OUTER.INNER */
	bool takes_definition;
	bool takes_precondition;
};

/* Rejects the call if it has a part that the route does not read, unless empty, 0 or false. */
void esc_api_refuse_unknown_inputs(struct esc_api_call *call, const struct esc_api_inputs *inputs);

/* Adds the member `diagnostics` to the reply, unless the call has none. */
void esc_api_diagnostics(struct esc_api_call *call);
