/* The flush of env.h. It goes through the store, so that it reaches every mount and server. */
#include "core/service/env/env.h"
#include "core/service/txn/transaction.h"

static int plan_flush(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	(void)context;
	struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc < 0)
		return rc;
	record->flushed = ESC_MAX(transaction->stamp.time, record->flushed + 1);
	esc_transaction_record(transaction, record, (struct esc_event){ 0 });
	return 0;
}

static int flush(struct esc_request *request, const struct esc_name *name) {
	return esc_request_transact(request, name, "flush", plan_flush, NULL);
}

ESC_DEFINE_CHANGE(esc_flush_op, "flush", ESC_OP_ON_ENV | ESC_OP_IDEMPOTENT, flush, esc_code_target);
