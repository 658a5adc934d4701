/* The flush of env.h. It goes through the store, so that it reaches every mount and server. */
#include "core/service/env/env.h"
#include "core/service/txn/transaction.h"

static int plan_flush(struct esc_transaction *transaction, void *context, struct esc_err *err) {
	(void)context;
	struct esc_record *record = transaction->record;
	int rc = esc_authz_rights(record, transaction->caller, ESC_MAY_SAVE, err);
	if (rc < 0)
		return rc;
	record->flushed = ESC_MAX(transaction->mark.time, record->flushed + 1);
	esc_transaction_record(transaction, record, (struct esc_event){ 0 });
	return 0;
}

int esc_env_flush(struct esc_service *service, const struct esc_caller *caller,
		  const struct esc_name *name, struct esc_err *err) {
	return esc_transact(service, caller, name, "flush", plan_flush, NULL, err);
}
