#include "core/api/rpc/protocol.h"

int esc_code_request(struct esc_message *message, const struct esc_op *op, void *args,
		     struct esc_err *err) {
	message->is_strict = true;
	struct esc_codec codec = esc_codec_start(message);
	op->code_args(&codec, args);
	return esc_codec_finish(&codec, err);
}

static void code_outcome(struct esc_codec *codec, const char *key, int *outcome) {
	struct esc_str name = esc_code_word(codec, key, esc_str_of(esc_result_name(*outcome)));
	if (!esc_codec_require(codec, name.len, key, "is missing") || !esc_codec_reads(codec))
		return;
	*outcome = esc_result_parse(name);
	/* These say when to call again, which only this process can know. */
	if (*outcome == ESC_CAS_FAILED || *outcome == ESC_WOULD_BLOCK || *outcome == ESC_PENDING)
		*outcome = -EIO;
}

static bool has_result(const struct esc_op *op, int outcome) {
	return outcome == 0 || op->flags & ESC_OP_PARTIAL ||
	       (outcome == ESC_INCOMPLETE && op->flags & ESC_OP_LISTS);
}

int esc_code_reply(struct esc_message *message, const struct esc_op *op, const void *args,
		   struct esc_reply *reply, struct esc_err *err) {
	struct esc_codec codec = esc_codec_start(message);
	code_outcome(&codec, "outcome", &reply->outcome);
	if (reply->diagnostics)
		esc_code_buffer(&codec, "diagnostics", reply->diagnostics);
	if (reply->withheld)
		esc_code_buffer(&codec, "withheld", reply->withheld);
	if (reply->outcome < 0)
		esc_code_bytes(&codec, "message", &reply->explanation);
	if (has_result(op, reply->outcome))
		op->code_result(&codec, args, reply->result);
	return esc_codec_finish(&codec, err);
}
