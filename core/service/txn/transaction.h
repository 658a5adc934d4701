/* How every change is made: read, decide, commit, and start again if someone else came first. */
#pragma once

#include "core/service/txn/authz.h"
#include "core/service/txn/op.h"

struct esc_transaction {
	struct esc_service *service;
	const struct esc_caller *caller;
	struct esc_arena *arena;       /* lasts for one try */
	struct esc_author_stamp stamp; /* the caller, now */
	const char *kind;              /* names the change in the audit log */
	struct esc_record *record;     /* the one being dealt with; it may not exist */
	struct esc_change change;
	struct esc_buf *diagnostics, *withheld; /* the request's, if there is one */
	/* Checks that read imports. Their verdicts tell of the imports' secrets, so they are
	 * audited even if the plan fails or changes nothing. */
	struct esc_event *checks;
	size_t check_count;
	/* Several steps of a save need the latest definition, so the last text read is kept. */
	struct esc_text_read {
		struct esc_id id;
		uint32_t revision;
		struct esc_str text;
	} last_read;
};

/* Checks the caller, changes records and adds actions. With no action, nothing is committed. */
typedef int esc_plan(struct esc_transaction *transaction, void *context, struct esc_err *err);

/* The plan starts at the record of that name. A refusal is audited too. */
int esc_transact(struct esc_service *service, const struct esc_caller *caller,
		 const struct esc_name *name, const char *kind, esc_plan *plan, void *context,
		 struct esc_err *err);

/* The same for an operation's rule. `context` is often its arguments. */
int esc_request_transact(const struct esc_request *request, const struct esc_name *name,
			 const char *kind, esc_plan *plan, const void *context);

/* Defines a change that is one transaction on its target. The plan's context is the arguments. */
#define ESC_DEFINE_TRANSACTION(op, route, op_flags, kind, plan, args_codec)                        \
	static int op##_transact(struct esc_request *request, const op##_args *args) {             \
		return esc_request_transact(request, esc_op_target(&(op), args), kind, plan,       \
					    args);                                                 \
	}                                                                                          \
	ESC_DEFINE_CHANGE(op, route, op_flags, op##_transact, args_codec)

/* A record as the change so far leaves it: a copy, to change, which lasts for the try. */
int esc_transaction_read(struct esc_transaction *transaction, const struct esc_name *name,
			 struct esc_record **ret, struct esc_err *err);
/* A metadata item as it is stored, whatever the change does to it. With no record, one of the
 * store's. */
int esc_transaction_metadata(struct esc_transaction *transaction, const struct esc_record *record,
			     struct esc_str name, struct esc_metadata_item *ret,
			     struct esc_err *err);

/* These fail only by exhausting the arena. */
void esc_transaction_add(struct esc_transaction *transaction, struct esc_action action);
/* These take an item that was read, once in a change. Its value must last for the try. */
void esc_transaction_put_metadata(struct esc_transaction *transaction,
				  const struct esc_record *record,
				  struct esc_metadata_item metadata);
void esc_transaction_remove_metadata(struct esc_transaction *transaction,
				     const struct esc_record *record,
				     struct esc_metadata_item metadata);
/* Stores the record as it will stand when the plan returns. */
void esc_transaction_store(struct esc_transaction *transaction, const struct esc_record *record);
/* Stores it and audits that. Unless the event has its own, the path is the record's and the kind is
 * the transaction's; of the rest, only the revision and the detail are read. */
void esc_transaction_record(struct esc_transaction *transaction, const struct esc_record *record,
			    struct esc_event event);
/* The same without storing. */
void esc_transaction_audit(struct esc_transaction *transaction, const struct esc_record *record,
			   struct esc_event event);

/* What a change, which may be NULL, will store. NULL or false if it has no such action. */
const struct esc_record *esc_change_record(const struct esc_change *change,
					   const struct esc_name *name);
const struct esc_str *esc_change_definition(const struct esc_change *change,
					    const struct esc_id *id, uint32_t revision);
bool esc_change_grants(const struct esc_change *change, const struct esc_id *imported,
		       const struct esc_id *importer);
