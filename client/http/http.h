/* The HTTP client, which makes every request of escfs. Any thread may call, several at once. A
 * request is borrowed for the call, and its reply lives in the caller's arena.
 *
 * Only http and https are spoken, certificates are always verified, and nothing is sent that the
 * request does not hold. A redirect is followed only within one scheme, host and port. Each
 * address is checked by address.h once it is resolved. */
#pragma once

#include "client/http/request.h"

/* Returns 0 once there is a last reply, whatever its status; it lives in the arena. Without one,
 * returns ESC_OUTAGE or a refusal, and the message holds no more of the request than its
 * scheme, host and port. */
int esc_http_call(const struct esc_network *network, const struct esc_http_request *request,
		  struct esc_deadline deadline, struct esc_arena *arena, struct esc_http_reply *ret,
		  struct esc_err *err);

/* The value of the first header of that name, in any case. Empty if there is none. */
struct esc_str esc_http_reply_header(const struct esc_http_reply *reply, const char *name);

/* The server's time, since 1970, from the Date header. 0 if there is none. */
int64_t esc_http_reply_time(const struct esc_http_reply *reply);

/* Whether a server's message repeats what was sent to it, which may be secret. Such a message
 * must not be shown. */
bool esc_http_is_echo(struct esc_str message, struct esc_str sent);
