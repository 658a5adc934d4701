/* Questions to the running kernel. Any thread may ask them. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "core/base/err.h"

/* -ENOSYS if the running kernel is too old. */
int esc_kernel_check(struct esc_err *err);
/* How long a request may go unanswered before the kernel aborts the whole mount, as the sysctls of
 * fs.fuse set it. 0 if there is no limit. */
int64_t esc_kernel_request_timeout(void);
/* The device number of what is mounted at a path, or 0. It sends that mount no request. */
dev_t esc_device_of(int directory, const char *path);
