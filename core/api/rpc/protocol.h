/* The RPC's two messages, for any operation. The client and the server both use these functions,
 * which write or read a message as codec.h describes, and return as esc_codec_finish() does. */
#pragma once

#include "core/service/txn/op.h"

/* A request is the operation's arguments. */
int esc_code_request(struct esc_message *message, const struct esc_op *op, void *args,
		     struct esc_err *err);

struct esc_reply {
	int outcome;
	struct esc_str explanation;             /* of a failure */
	struct esc_buf *diagnostics, *withheld; /* either may be NULL */
	void *result;                           /* left alone if the outcome has none */
};

int esc_code_reply(struct esc_message *message, const struct esc_op *op, const void *args,
		   struct esc_reply *reply, struct esc_err *err);
