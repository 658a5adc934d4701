/* What /proc tells of a writer as it closes a descriptor. Nothing here sends the mount a request.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* The signal that the thread is dying of, or 0. */
int esc_fatal_signal(pid_t tid);
/* Whether `closer` is the opener or one of its descendants, and none of them still has the file
 * open for writing. False if that cannot be seen. */
bool esc_is_last_close(pid_t opener, pid_t closer, dev_t device, ino_t ino);
