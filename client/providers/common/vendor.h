/* A provider's HTTP requests to its vendor, the outside service that it gets values from. They
 * obey the call's deadline and network settings, and keep credentials out of messages. Replies
 * live in the call's arena, and each call belongs to one thread. */
#pragma once

#include "client/http/http.h"
#include "client/providers/common/setup.h"

#define ESC_FORM_TYPE "application/x-www-form-urlencoded"

/* Adds the vendor's reason for a failure. `json` is the body, or NULL if that is not JSON. */
typedef void esc_reason_fn(struct esc_buf *reason, const struct esc_http_reply *reply,
			   const struct esc_value *json);

struct esc_vendor_request {
	struct esc_http_request http;
	/* If set, it is the body, and the content type is application/json unless one is given. */
	const struct esc_value *json;
	/* More secrets to keep out of messages. These are always kept out: the bearer token, the
	 * signing key, and whatever is marked secret among the headers, `json` and the call's
	 * inputs. */
	struct esc_str credentials[2];
	esc_reason_fn *explain; /* NULL for esc_default_reason */
	/* The URL is from esc_vendor_url(). The administrator chose it, so it may be loopback. */
	bool is_endpoint;
};

/* Knows OAuth's errors, `{error: {code, status, message}}`, `{message}` and `{errors: [...]}`. */
esc_reason_fn esc_default_reason;

/* Fails unless the status is 2xx, with `ORIGIN answered STATUS`, and the reason as by
 * esc_redactor_set_vendor_error(). The reply is set even then; its status is 0 if there was none.
 */
int esc_vendor_call(const struct esc_invocation *call, const struct esc_vendor_request *request,
		    struct esc_http_reply *ret, struct esc_err *err);
/* The same for a reply that must be JSON. Its values are not marked secret. */
int esc_vendor_json(const struct esc_invocation *call, const struct esc_vendor_request *request,
		    const struct esc_value **ret, struct esc_err *err);
/* GETs JSON with a bearer token. The URL starts with one from esc_vendor_url(). */
int esc_vendor_get(const struct esc_invocation *call, const struct esc_buf *url,
		   struct esc_str token, const struct esc_value **ret, struct esc_err *err);
/* POSTs an OAuth token request to such a URL, and gives the reply's access_token. The form's two
 * credentials, which may be empty, are kept out of messages. */
int esc_vendor_access_token(const struct esc_invocation *call, const struct esc_buf *url,
			    const struct esc_buf *form, const struct esc_str credentials[2],
			    struct esc_str *ret, struct esc_err *err);
/* The JSON of a reply. */
int esc_vendor_parse(const struct esc_invocation *call, const struct esc_http_reply *reply,
		     const struct esc_value **ret, struct esc_err *err);
/* The text at a path of a reply, which may be empty but must be there. */
int esc_vendor_text(const struct esc_value *reply, const char *path, struct esc_str *ret,
		    struct esc_err *err);

/* Forgets a failure that the provider has dealt with. */
void esc_vendor_clear_error(const struct esc_invocation *call, struct esc_err *err);

/* esc_vendor_endpoint_write, with the call's setup. */
int esc_vendor_url(const struct esc_invocation *call, enum esc_vendor_endpoint endpoint,
		   struct esc_str label, struct esc_buf *url, struct esc_err *err);
