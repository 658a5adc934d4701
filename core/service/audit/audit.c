#include "core/service/audit/audit.h"

#include "core/service/audit/loss.h"

static const char *outcome_name(int outcome) {
	if (outcome == -EACCES || outcome == -EPERM)
		return "denied";
	return outcome < 0 ? "error" : "ok";
}

struct esc_event esc_event_of(const struct esc_caller *caller, const char *kind,
			      struct esc_str path, int outcome) {
	return (struct esc_event){
		.time = esc_clock_wall(),
		.count = 1,
		.kind = esc_str_of(kind),
		.outcome = esc_str_of(outcome_name(outcome)),
		.uid = caller->uid,
		.gid = caller->gid,
		.pid = caller->pid,
		.exe = esc_str_of(caller->exe ? caller->exe : ""),
		.address = esc_str_of(caller->address ? caller->address : ""),
		.token = esc_str_of(caller->token_name ? caller->token_name : ""),
		.path = path,
	};
}

bool esc_event_can_be_refused(const struct esc_event *event) {
	return esc_event_is_read(event) && esc_str_is(event->outcome, "ok");
}

int esc_audit_record(struct esc_service *service, const struct esc_event *event,
		     enum esc_blocking blocking, struct esc_err *err) {
	if (service->audit_queue)
		return esc_audit_queue_add(service->audit_queue, event, blocking, err);
	if (blocking == ESC_NONBLOCKING)
		return ESC_WOULD_BLOCK;
	int rc = service->repo->log->append(service->repo, event, 1, err);
	if (rc < 0 && !esc_event_can_be_refused(event))
		esc_loss_note(service->loss_directory);
	return rc < 0 ? esc_fail(err, rc, "cannot write to the audit log") : 0;
}

int esc_audit_outcome(struct esc_service *service, const struct esc_caller *caller,
		      const struct esc_event *event, int outcome, struct esc_err *err) {
	if (outcome == 0)
		return esc_audit_record(service, event,
					caller->is_nonblocking ? ESC_NONBLOCKING : ESC_BLOCKING,
					err);
	if (!caller->is_nonblocking)
		(void)esc_audit_record(service, event, ESC_BLOCKING, &(struct esc_err){ 0 });
	return outcome;
}

int esc_audit_expire(struct esc_service *service, struct esc_err *err) {
	struct esc_repository *repo = service->repo;
	esc_losses_record(repo, service->loss_directory);
	if (!service->audit_retention)
		return 0;
	int rc = repo->log->expire(repo, service->audit_retention, err);
	return rc < 0 ? esc_fail(err, rc, "old audit records are being kept") : 0;
}

int esc_trusted_time(struct esc_service *service, int64_t *ret, struct esc_err *err) {
	*ret = esc_clock_wall();
	return service->repo->log->trusted_time(service->repo, ret, err);
}
