#include "core/service/tree/subscription.h"

#include <stdlib.h>

#include "core/base/backoff.h"
#include "core/base/digest.h"
#include "core/service/audit/audit.h"
#include "core/service/env/open.h"
#include "core/service/eval/partial_eval.h"
#include "core/service/eval/provider_error.h"
#include "core/service/runtime/wakeup_fd.h"
#include "core/service/txn/authz.h"

/* The environment as one step found it. */
struct resolution {
	struct esc_cached *record, *layer; /* held, or NULL if it did not get so far */
	uint32_t revision;
};

struct esc_subscription {
	struct esc_service *service;
	struct esc_ref ref;
	struct esc_lease_request lease_request;
	struct esc_wakeup_fd wakeup;

	struct resolution held;
	struct esc_digest values; /* of what is held */
	const struct esc_value *root;
	size_t expired;             /* how many of its results have expired */
	struct esc_arena unexpired; /* has the root once any has */

	bool is_waiting;       /* for a provider */
	int64_t answered, due; /* when the lease request was met, and the next is due */
	struct esc_poll_interval store_backoff, retry_backoff;
	struct esc_digest trouble, retry_reason; /* the last that were reported */
	struct esc_buf diagnostics;

	enum esc_update_kind retry; /* the update to retry */
	int64_t retry_at;
};

static void resolution_done(struct resolution *resolution) {
	esc_cached_release(&resolution->record);
	esc_cached_release(&resolution->layer);
}

static const struct esc_record *record_of(const struct resolution *resolution) {
	return resolution->record ? resolution->record->content : NULL;
}

static const struct esc_snapshot *layer_of(const struct resolution *resolution) {
	return resolution->layer ? resolution->layer->content : NULL;
}

static void wake(void *context, bool failed) {
	(void)failed;
	esc_wakeup_fd_signal(context);
}

int esc_subscription_new(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_ref *ref, struct esc_subscription **ret,
			 struct esc_err *err) {
	struct esc_subscription *subscription = malloc(sizeof(*subscription));
	if (!subscription)
		return esc_fail_memory(err);
	*subscription = (struct esc_subscription){ .service = service,
						   .ref = *ref,
						   .lease_request = { .caller = caller } };
	int rc = esc_wakeup_fd_open(&subscription->wakeup, service, err);
	if (rc < 0) {
		esc_subscription_free(subscription);
		return rc;
	}
	/* The descriptor watches the store's changes itself. */
	esc_service_listen(service, &(struct esc_listener){ .context = &subscription->wakeup,
							    .answered = wake });
	esc_wakeup_fd_signal(&subscription->wakeup);
	*ret = subscription;
	return 0;
}

void esc_subscription_free(struct esc_subscription *subscription) {
	if (!subscription)
		return;
	esc_service_listen(subscription->service, NULL);
	esc_wakeup_fd_done(&subscription->wakeup);
	resolution_done(&subscription->held);
	esc_arena_done(&subscription->unexpired);
	esc_buf_done(&subscription->diagnostics);
	free(subscription);
}

int esc_subscription_fd(const struct esc_subscription *subscription) {
	return subscription->wakeup.fd;
}

/* Resolving */

static void explain(struct esc_subscription *subscription, const struct esc_snapshot *layer) {
	for (size_t i = 0; i < layer->answered.count; i++) {
		const struct esc_call *call = layer->answered.items[i];
		struct esc_provider_error provider_error = {
			.declarer = *call->module->origin,
			.provider = call->provider,
			.reason = layer->results[i]->answer.failure
		};
		if (!provider_error.reason)
			continue;
		provider_error.reason = esc_provider_error_reason(
			layer->results[i], &provider_error.declarer, subscription->service,
			subscription->lease_request.caller);
		if (!esc_provider_error_is_for_caller(&provider_error, subscription->service,
						      subscription->lease_request.caller))
			provider_error.reason =
				"the reason is for those who may open that environment";
		esc_provider_error_write(&subscription->diagnostics, &provider_error);
	}
	if (!subscription->diagnostics.len)
		esc_buf_add(&subscription->diagnostics, layer->errors);
}

static int resolve(struct esc_subscription *subscription, struct resolution *ret,
		   struct esc_err *err) {
	int rc = esc_authz_find(subscription->service, subscription->lease_request.caller,
				&subscription->ref.name, ESC_MAY_OPEN, &ret->record, err);
	if (rc == 0)
		rc = esc_authz_version(record_of(ret), subscription->lease_request.caller,
				       &subscription->ref.version, &ret->revision, err);
	const struct esc_eval_args args = {
		.revision = esc_revision_of(subscription->service, record_of(ret), ret->revision),
		.blocking = ESC_BLOCKING,
		.lease_request = &subscription->lease_request
	};
	if (rc == 0)
		rc = esc_revision_snapshot(args.revision, ESC_BLOCKING, &ret->layer, err);
	while (rc == 0 && layer_of(ret)->root && layer_of(ret)->root->flags & ESC_HOLDS_CALL) {
		ESC_HELD(above);
		rc = esc_partial_eval_above(&args, ret->layer, layer_of(ret)->root, &above, err);
		if (rc == 0) {
			esc_cached_release(&ret->layer);
			ret->layer = esc_cached_hold(above);
		}
	}
	if (rc != 0 || layer_of(ret)->root)
		return rc;
	explain(subscription, layer_of(ret));
	return esc_fail(err, -EBADMSG, "cannot evaluate %s", subscription->ref.name.text);
}

static int audit(const struct esc_subscription *subscription, const struct resolution *seen,
		 int outcome, struct esc_err *err) {
	const struct esc_record *record = record_of(seen);
	ESC_ARENA(arena);
	struct esc_event event =
		esc_event_of(subscription->lease_request.caller, "open",
			     esc_ref_path(&subscription->ref, "", &arena), outcome);
	event.revision = seen->revision;
	if (seen->layer)
		event.subjects = layer_of(seen)->subjects;
	else if (record && record->exists)
		event.subjects = (struct esc_ids){ &record->id, 1 };
	else if (outcome != -EACCES)
		return 0;
	return arena.exhausted ? esc_fail_memory(err)
			       : esc_audit_record(subscription->service, &event, ESC_BLOCKING, err);
}

/* The current values */

static void release_values(struct esc_subscription *subscription) {
	resolution_done(&subscription->held);
	esc_arena_done(&subscription->unexpired);
	subscription->expired = 0;
}

static int take(struct esc_subscription *subscription, struct resolution *seen,
		enum esc_update_kind *ret, struct esc_err *err) {
	struct resolution *held = &subscription->held;
	if (seen->layer == held->layer)
		return 0;
	ESC_BUF(key);
	esc_value_write_key(&key, layer_of(seen)->root);
	if (key.failed)
		return esc_fail_memory(err);
	struct esc_digest values = esc_digest_of(esc_buf_str(&key));
	bool differ = !esc_digest_eq(&values, &subscription->values);
	int rc = differ || seen->revision != held->revision ? audit(subscription, seen, 0, err) : 0;
	if (rc < 0)
		return rc;
	/* What this cannot remove, the next will. */
	(void)esc_audit_expire(subscription->service, &(struct esc_err){ 0 });
	release_values(subscription);
	*held = (struct resolution){ .record = esc_cached_hold(seen->record),
				     .layer = esc_cached_hold(seen->layer),
				     .revision = seen->revision };
	subscription->values = values;
	subscription->root = layer_of(held)->root;
	*ret = differ ? ESC_RENEWED : ESC_UNCHANGED;
	return 0;
}

/* An import that was deleted, or whose grant was revoked, fails an evaluation as a mistake does.
 * But then the evaluation has not read it. */
static bool has_lost_access(const struct esc_subscription *subscription,
			    const struct resolution *seen) {
	const struct resolution *held = &subscription->held;
	const struct esc_record *record = seen->record->content;
	if (!esc_id_eq(&record->id, &((const struct esc_record *)held->record->content)->id) ||
	    esc_record_retraction(record, held->revision))
		return true;
	/* A service refuses a past revision to a token with `rx`, which proves nothing. */
	if (subscription->service->backend->uses_token &&
	    esc_revision_takes_rwx(record, held->revision))
		return ((const struct esc_snapshot *)esc_partial_eval_bottom(seen->layer)->content)
			->is_refused;
	ESC_AUTO(resolution_done) struct resolution today = { 0 };
	if (esc_revision_snapshot(esc_revision_of(subscription->service, record, held->revision),
				  ESC_BLOCKING, &today.layer, &(struct esc_err){ 0 }) != 0)
		return false;
	struct esc_ids sources = layer_of(held)->subjects;
	for (size_t i = 0; !layer_of(&today)->root && i < sources.count; i++)
		if (!esc_ids_have(layer_of(&today)->subjects, &sources.items[i]))
			return true;
	return layer_of(&today)->is_refused;
}

/* Returns when the next result expires. */
static int64_t drop_expired(struct esc_subscription *subscription, enum esc_update_kind *turn) {
	const struct esc_snapshot *layer = layer_of(&subscription->held);
	int64_t next = INT64_MAX;
	size_t expired = layer ? esc_partial_eval_count_expired(layer, &next) : 0;
	if (expired <= subscription->expired)
		return next;
	esc_arena_done(&subscription->unexpired);
	subscription->root = esc_partial_eval_unexpired(layer, &subscription->unexpired);
	subscription->values = (struct esc_digest){ 0 };
	subscription->expired = expired;
	*turn = ESC_EXPIRED;
	return next;
}

static void withdraw(struct esc_subscription *subscription, enum esc_update_kind *turn) {
	release_values(subscription);
	subscription->values = (struct esc_digest){ 0 };
	subscription->root = &esc_empty_object;
	*turn = ESC_WITHDRAWN;
}

/* Reporting */

struct outage_search {
	const struct esc_snapshot *layer;
	struct esc_err *trouble;
};

/* A result that is served through an outage shows no sign of it, but its lease does. */
static void note_outage(void *context, const struct esc_lease_summary *lease) {
	const struct outage_search *outage_search = context;
	for (const struct esc_snapshot *layer = outage_search->layer;
	     lease->failures && layer->below; layer = layer->below->content)
		for (size_t i = 0; i < layer->answered.count; i++)
			if (layer->results[i]->serves_until == lease->renews &&
			    !outage_search->trouble->msg[0])
				esc_err_prefix(
					outage_search->trouble,
					"the provider %s of %s is down; using its last result",
					ESC_QUOTE_TEXT(lease->provider), lease->environment);
}

static bool is_new_message(struct esc_digest *last, const struct esc_err *message,
			   struct esc_str more) {
	const struct esc_digest parts[] = { esc_digest_of(esc_str_of(message->msg)),
					    esc_digest_of(more) };
	struct esc_digest before = *last;
	*last = esc_digest_of((struct esc_str){ (const char *)parts, sizeof(parts) });
	return !esc_digest_eq(&before, last);
}

static void report_problem(struct esc_subscription *subscription, const struct resolution *seen,
			   struct esc_update *update) {
	if (!update->failure)
		esc_leases_visit(subscription->service->leases, note_outage,
				 &(struct outage_search){ layer_of(seen), &update->trouble });
	/* A provider may word each failure of one outage anew. */
	bool is_static = !seen->layer || !layer_of(seen)->below;
	struct esc_str diagnostics = esc_buf_str(&subscription->diagnostics);
	if (!is_new_message(&subscription->trouble, &update->trouble,
			    is_static ? diagnostics : ESC_STR("")) &&
	    update->turn != ESC_WITHDRAWN) {
		esc_err_clear(&update->trouble);
		return;
	}
	update->diagnostics = diagnostics;
	if (update->failure)
		(void)audit(subscription, seen, update->failure, &(struct esc_err){ 0 });
}

/* Timing */

/* When a snapshot must be made again because it depends on something with no change feed. */
static int64_t snapshot_expiry(struct esc_cached *layer) {
	int64_t expires = layer ? esc_partial_eval_bottom(layer)->expires : 0;
	return expires ? expires + ESC_MILLISECOND : INT64_MAX;
}

/* A change just after the last lease request makes no new one, or it would end a lease of no
 * length. */
static void renew_lease_request(struct esc_subscription *subscription) {
	int64_t now = esc_clock_monotonic();
	if (subscription->is_waiting ||
	    (now < subscription->due && now < subscription->answered + ESC_POLL_INTERVAL_MIN))
		return;
	subscription->lease_request.since = now;
	subscription->is_waiting = true;
}

/* A change tells when these refusals end. A refused token is not among them: only another try
 * finds a new one. */
static bool is_refusal(int rc) {
	return rc == -EACCES || rc == -ENOENT;
}

static bool is_shut_out(const struct esc_subscription *subscription, int rc) {
	return is_refusal(rc) ||
	       (rc == -EKEYREJECTED && subscription->service->backend->uses_token);
}

static void plan(struct esc_subscription *subscription, const struct resolution *seen, int rc) {
	if (subscription->is_waiting)
		subscription->answered = esc_clock_monotonic();
	subscription->is_waiting = false;
	if (rc != 0 && !is_refusal(rc) && !(rc == -EBADMSG && seen->layer)) {
		subscription->due = esc_poll_interval_failed(&subscription->store_backoff);
		return;
	}
	subscription->store_backoff = (struct esc_poll_interval){ 0 };
	subscription->due =
		seen->layer ? esc_poll_interval_renewal(esc_partial_eval_renews(layer_of(seen)),
							subscription->answered)
			    : INT64_MAX;
}

static void retry_if_due(struct esc_subscription *subscription, struct esc_update *update) {
	if (update->turn == ESC_UNCHANGED && subscription->retry != ESC_UNCHANGED) {
		if (esc_clock_monotonic() < subscription->retry_at)
			return;
		update->turn = subscription->retry;
	} else if (update->turn != ESC_UNCHANGED) {
		subscription->retry_backoff = (struct esc_poll_interval){ 0 };
		subscription->retry_reason = (struct esc_digest){ 0 };
	}
	subscription->retry = ESC_UNCHANGED;
}

void esc_subscription_step(struct esc_subscription *subscription, struct esc_update *ret) {
	*ret = (struct esc_update){ 0 };
	esc_wakeup_fd_reset(&subscription->wakeup);
	esc_buf_clear(&subscription->diagnostics);
	renew_lease_request(subscription);
	ESC_AUTO(resolution_done) struct resolution seen = { 0 };
	int rc = resolve(subscription, &seen, &ret->trouble);
	/* A service may refuse a revision that a save has just superseded. */
	for (int tries = 1; rc == -ESTALE && tries < ESC_STALE_TRIES_MAX; tries++) {
		resolution_done(&seen);
		esc_err_clear(&ret->trouble);
		rc = resolve(subscription, &seen, &ret->trouble);
	}
	if (rc == 0)
		rc = take(subscription, &seen, &ret->turn, &ret->trouble);
	if (rc != 0 && subscription->held.layer &&
	    (is_shut_out(subscription, rc) ||
	     (seen.record && seen.layer && has_lost_access(subscription, &seen)))) {
		withdraw(subscription, &ret->turn);
		if (!is_shut_out(subscription, rc))
			esc_err_prefix(&ret->trouble, "the last values may no longer be read");
	}
	if (rc == ESC_PENDING) {
		subscription->is_waiting = true;
		subscription->due = INT64_MAX;
	} else {
		ret->failure = rc;
		report_problem(subscription, &seen, ret);
		plan(subscription, &seen, rc);
	}
	if (rc == -EBADMSG && seen.layer && subscription->held.layer)
		esc_partial_eval_void_refused(layer_of(&subscription->held), layer_of(&seen));
	int64_t expires = drop_expired(subscription, &ret->turn);
	retry_if_due(subscription, ret);
	ret->root = subscription->root;
	esc_wakeup_fd_set(&subscription->wakeup, subscription->due);
	esc_wakeup_fd_set(&subscription->wakeup, expires);
	esc_wakeup_fd_set(&subscription->wakeup, snapshot_expiry(seen.layer));
	if (seen.record && seen.record->expires)
		esc_wakeup_fd_set(&subscription->wakeup,
				  ESC_MAX(seen.record->expires,
					  esc_clock_monotonic() + ESC_POLL_INTERVAL_MIN));
	if (subscription->retry != ESC_UNCHANGED)
		esc_wakeup_fd_set(&subscription->wakeup, subscription->retry_at);
}

bool esc_subscription_retry(struct esc_subscription *subscription, const struct esc_update *update,
			    const struct esc_err *reason) {
	subscription->retry = update->turn;
	subscription->retry_at = esc_poll_interval_failed(&subscription->retry_backoff);
	esc_wakeup_fd_set(&subscription->wakeup, subscription->retry_at);
	return is_new_message(&subscription->retry_reason, reason, ESC_STR(""));
}
