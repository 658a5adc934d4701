/* An environment's values, kept current for a long-running command. A subscription renews its
 * leases, and never waits for a provider. Each new set of values, and each new failure, is audited
 * as an open. The last values outlast a revision that cannot be evaluated and a provider that
 * fails, but neither the caller's right to them nor a credential's expiry. One thread uses it. */
#pragma once

#include "core/service/runtime/service.h"

enum esc_update_kind {
	ESC_UNCHANGED,
	ESC_RENEWED,   /* the values are whole, and differ from the last */
	ESC_EXPIRED,   /* the last values, with unknowns for what has expired or been refused */
	ESC_WITHDRAWN, /* nothing may be kept: the root is an empty object */
};

/* An update lasts until the next step. */
struct esc_update {
	enum esc_update_kind turn;
	const struct esc_value *root; /* NULL until there have been values */
	int failure;                  /* -errno while the latest values cannot be had */
	/* These are empty unless something is wrong that was not at the last step. */
	struct esc_err trouble;
	struct esc_str diagnostics;
};

struct esc_subscription;

/* The subscription becomes the service's listener. The caller is borrowed. */
int esc_subscription_new(struct esc_service *service, const struct esc_caller *caller,
			 const struct esc_ref *ref, struct esc_subscription **ret,
			 struct esc_err *err);
/* Accepts NULL. */
void esc_subscription_free(struct esc_subscription *subscription);

/* A descriptor that is readable when it is time for a step. */
int esc_subscription_fd(const struct esc_subscription *subscription);
void esc_subscription_step(struct esc_subscription *subscription, struct esc_update *ret);
/* For an update that could not be put to use: it will be given again after a pause, unless a newer
 * one comes first. Returns whether the reason is a new one. */
bool esc_subscription_retry(struct esc_subscription *subscription, const struct esc_update *update,
			    const struct esc_err *reason);
