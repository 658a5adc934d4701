/* One HTTP request and its reply, as the handlers of the ESC API and of the RPC see them. The
 * server owns the exchange, and lends it to one handler, on one thread, at a time. */
#pragma once

#include "core/service/runtime/service.h"

/* The reply to GET /api/user announces the RPC's version in this header. */
#define ESC_PROTOCOL_HEADER "Escfs-Protocol"
#define ESC_PROTOCOL_VERSION "2"
#define ESC_RPC_PREFIX "/api/escfs/v" ESC_PROTOCOL_VERSION "/"

#define ESC_JSON_TYPE "application/json"

struct esc_field {
	struct esc_str name, value;
};

struct esc_fields {
	struct esc_field *items;
	size_t count;
};

struct esc_sessions;

struct esc_server_request {
	struct esc_service *service;
	struct esc_sessions *sessions;
	const struct esc_caller *caller; /* who has logged in */
	struct esc_arena *arena;         /* lasts until the reply is sent */

	const char *method;
	struct esc_names path;     /* decoded segments, without empty ones */
	struct esc_fields query;   /* decoded as a form */
	struct esc_fields headers; /* their names are in lower case */
	struct esc_str body;
	bool is_overdue; /* it has waited long enough for a change, and must be answered */

	/* The reply. */
	int status; /* 200 to begin with */
	const char *content_type;
	struct esc_fields reply_headers;
	struct esc_buf reply;
};

/* Answers an exchange, on any thread, and may block. Returns 0 once the reply is filled in,
 * whatever its status. For -errno with a message, the server writes the API's error reply. After
 * ESC_PENDING the exchange waits, holding no thread, and the handler is called again when the store
 * changes or the exchange is overdue. */
typedef int esc_handler(struct esc_server_request *exchange, struct esc_err *err);

/* The value of the first field with that name. Its pointer is NULL if there is none. */
static inline struct esc_str esc_fields_get(struct esc_fields fields, const char *name) {
	for (size_t i = 0; i < fields.count; i++)
		if (esc_str_is(fields.items[i].name, name))
			return fields.items[i].value;
	return (struct esc_str){ 0 };
}

/* The name and the value must last as long as the exchange's arena. */
static inline void esc_reply_header(struct esc_server_request *exchange, const char *name,
				    const char *value) {
	ESC_APPEND(exchange->arena, exchange->reply_headers.items, exchange->reply_headers.count,
		   (struct esc_field){ esc_str_of(name), esc_str_of(value) });
}
