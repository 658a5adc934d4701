/* One request to the API and its reply, apart from how they travel. */
#pragma once

#include "core/service/runtime/service.h"

/* In the reply to GET /api/user: the version of escfs's own protocol, which is under this path. */
#define ESC_PROTOCOL_HEADER "Escfs-Protocol"
#define ESC_PROTOCOL_VERSION "2"
#define ESC_NATIVE_PREFIX "/api/escfs/v" ESC_PROTOCOL_VERSION "/"

#define ESC_JSON_TYPE "application/json"

struct esc_field {
	struct esc_str name, value;
};

struct esc_fields {
	struct esc_field *items;
	size_t count;
};

struct esc_sessions;

struct esc_exchange {
	struct esc_service *service;
	struct esc_sessions *sessions;
	const struct esc_caller *caller; /* who has logged in */
	struct esc_arena *arena;         /* lasts until the reply is sent */

	const char *method;
	struct esc_names path;     /* its parts, decoded, without empty ones */
	struct esc_fields query;   /* decoded as a form */
	struct esc_fields headers; /* their names are in lower case */
	struct esc_str body;
	bool is_overdue; /* it has waited for news long enough, and must be answered */

	/* The reply. */
	int status; /* 200 to begin with */
	const char *content_type;
	struct esc_fields reply_headers;
	struct esc_buf reply;
};

/* Answers an exchange, on any thread, and may take its time. It returns 0 with the reply filled in,
 * whatever its status. With -errno and a message, the server makes the API's error reply. With
 * ESC_PENDING it is called again, on no thread meanwhile, once the store has news or it is
 * overdue.
 */
typedef int esc_handler(struct esc_exchange *exchange, struct esc_err *err);

/* The first of that name; its pointer is NULL if there is none. */
static inline struct esc_str esc_fields_get(struct esc_fields fields, const char *name) {
	for (size_t i = 0; i < fields.count; i++)
		if (esc_str_is(fields.items[i].name, name))
			return fields.items[i].value;
	return (struct esc_str){ 0 };
}

/* Both must last as long as the exchange's arena. */
static inline void esc_reply_header(struct esc_exchange *exchange, const char *name,
				    const char *value) {
	ESC_APPEND(exchange->arena, exchange->reply_headers.items, exchange->reply_headers.count,
		   (struct esc_field){ esc_str_of(name), esc_str_of(value) });
}
