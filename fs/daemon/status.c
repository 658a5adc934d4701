/* The JSON that answers `escfs status`. */

#include <jansson.h>
#include <stdlib.h>

#include "core/service/runtime/service.h"
#include "fs/daemon/control.h"
#include "fs/request/requests.h"

enum {
	LEASES_LISTED_MAX = 256 /* so that it all fits in one datagram */
};

static const char *const count_names[ESC_COUNTS] = {
	[ESC_COUNT_OPENS] = "opens",
	[ESC_COUNT_DENIED] = "opens_denied",
	[ESC_COUNT_FAILED] = "opens_failed",
	[ESC_COUNT_CALLS] = "provider_calls",
	[ESC_COUNT_CALLS_FAILED] = "provider_failures",
	[ESC_COUNT_RESTARTS] = "restarts",
	[ESC_COUNT_RELOADS] = "reloads",
	[ESC_COUNT_REPLAYED] = "requests_replayed",
	[ESC_COUNT_GIVEN_UP] = "requests_given_up",
};

struct listing {
	json_t *leases;
	json_int_t count;
};

static json_t *seconds_until(int64_t time) {
	return time ? json_integer((time - esc_clock_monotonic()) / ESC_SECOND) : json_null();
}

static void list_lease(void *context, const struct esc_lease_summary *lease) {
	struct listing *listing = context;
	bool is_live =
		lease->is_running || lease->failures || lease->renews > esc_clock_monotonic();
	if (!is_live || ++listing->count > LEASES_LISTED_MAX)
		return;
	const char *state = lease->failures ? "failing" : "held";
	json_array_append_new(listing->leases,
			      json_pack("{ss ss ss so so}", "environment", lease->environment,
					"provider", lease->provider, "state",
					lease->is_running ? "calling" : state, "renews_in",
					seconds_until(lease->renews), "expires_in",
					seconds_until(lease->expires)));
}

static json_t *worker_status(struct esc_fs *fs) {
	json_t *problems = json_array();
	if (esc_audit_queue_is_failing(fs->service))
		json_array_append_new(problems, json_string("the audit log cannot be written"));
	int rc = esc_service_sync(fs->service, ESC_BLOCKING, &(struct esc_err){ 0 });
	struct esc_backend_health health = fs->service->backend->ops->health(fs->service);
	if (rc == 0)
		rc = health.failure;
	if (rc == -EKEYREJECTED && fs->service->backend->uses_token)
		json_array_append_new(
			problems,
			json_string("the service refuses the mount's token; log in again"));
	else if (rc != 0)
		json_array_append_new(problems, json_string("the store cannot be read"));
	struct listing listing = { json_array() };
	esc_leases_visit(fs->service->leases, list_lease, &listing);
	pthread_mutex_lock(&fs->table.mutex);
	uint64_t shared_bytes = fs->table.shm->live;
	pthread_mutex_unlock(&fs->table.mutex);
	const struct {
		const char *name;
		uint64_t value;
	} numbers[] = {
		{ "store_position", fs->service->position },
		{ "shared_bytes", shared_bytes },
		{ "evaluations", fs->service->evaluations },
		{ "waiting_requests", esc_queue_parked(esc_requests_queue(fs->requests)) },
		{ "lease_count", (uint64_t)listing.count },
	};
	json_t *status =
		json_pack("{ss so ss}", "health", json_array_size(problems) ? "degraded" : "ok",
			  "problems", problems, "version", ESCFS_VERSION);
	for (size_t i = 0; i < ESC_COUNT(numbers); i++)
		json_object_set_new(status, numbers[i].name,
				    json_integer((json_int_t)numbers[i].value));
	json_object_set_new(status, "leases", listing.leases);
	bool is_upgrade_due = health.needs_upgrade;
	json_object_set_new(status, "upgrade_due", json_boolean(is_upgrade_due));
	if (is_upgrade_due)
		json_object_set_new(status, "notice", json_string(ESC_UPGRADE_DUE));
	return status;
}

void esc_status_send(int socket, const struct esc_shared *shared, struct esc_fs *fs) {
	const struct esc_health *health = &shared->health;
	json_t *counters = json_object();
	for (size_t i = 0; i < ESC_COUNTS; i++)
		json_object_set_new(counters, count_names[i],
				    json_integer((json_int_t)health->counts[i]));
	json_auto_t *status = json_pack(
		"{ss s[s] si so sI so}", "health", "down", "problems",
		health->worker ? "the worker does not answer"
			       : "no worker can start; the log says why",
		"supervisor_pid", health->supervisor, "worker_pid",
		health->worker ? json_integer(health->worker) : json_null(), "uptime_seconds",
		(json_int_t)((esc_clock_monotonic() - health->started) / ESC_SECOND), "counters",
		counters);
	if (fs)
		json_object_update_new(status, worker_status(fs));
	char *text = json_dumps(status, JSON_COMPACT);
	if (text)
		(void)esc_control_send_text(socket, ESC_MSG_STATUS, text);
	free(text);
}
