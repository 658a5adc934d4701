/* The inside of a service, for core/service alone. */
#pragma once

#include "core/service/runtime/service.h"
#include "core/service/runtime/write_error.h"

struct esc_service {
	struct esc_source *source;
	struct esc_conn *upstream;
	struct esc_providers providers;
	struct esc_leases *leases;
	const char *issuer, *loss_directory;
	void (*report)(const char *message);
	int64_t audit_retention, started;
	struct esc_write_errors write_errors;
	struct esc_cache cache;
	_Atomic uint64_t evaluations;        /* of snapshots */
	struct esc_audit_queue *audit_queue; /* NULL while each event is written at once */

	pthread_mutex_t syncing;
	_Atomic uint64_t position; /* in the source's news; the cache holds nothing older */
	pthread_mutex_t listening;
	struct esc_listener listener;
};

void esc_service_report(const struct esc_service *service, const struct esc_err *err);
/* Outdates what the cache and the listener have of a name, for a change that is not in the source.
 */
void esc_service_invalidate(struct esc_service *service, struct esc_str name);
/* Tells the listener alone. */
void esc_service_announce(struct esc_service *service, const char *name);
