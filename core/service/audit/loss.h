/* Counting the audit records that a process holds and has not written, so that the log gets a gap
 * for them if it never does. The count is the length of a sparse file, which a full disk still
 * takes. Whichever process of this host next opens the store writes the gap. */
#pragma once

#include "core/model/source.h"

struct esc_unwritten {
	int directory, file; /* negative if nothing can be counted */
	char name[64];
	uint64_t count;
};

/* Starts a count, or goes on with that of the same keeper: the process whose memory holds the
 * records, or 0 for this one. The directory may be NULL. */
struct esc_unwritten esc_unwritten_open(const char *directory, pid_t keeper);
void esc_unwritten_set(struct esc_unwritten *unwritten, uint64_t count);
/* What it counts is lost once the keeper has ended too. */
void esc_unwritten_close(struct esc_unwritten *unwritten);

/* Counts one record as lost. */
void esc_loss_note(const char *directory);
/* Writes a gap for each count that has been left. What cannot be written is kept for later. */
void esc_losses_record(struct esc_source *source, const char *directory);
