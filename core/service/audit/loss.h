/* Counts the audit records that a process holds and has not written, so that the log gets a gap
 * for them if it never does. The count is the length of a sparse file, which works on a full disk.
 * The next process of this host to open the store writes the gap. A count takes no lock. */
#pragma once

#include "core/model/repository.h"

struct esc_unwritten {
	int directory, file; /* negative if nothing can be counted */
	char name[64];
	uint64_t count;
};

/* Starts a count, or continues that of the same owner: the process whose memory holds the
 * records, or 0 for this one. The directory may be NULL. */
struct esc_unwritten esc_unwritten_open(const char *directory, pid_t owner);
void esc_unwritten_set(struct esc_unwritten *unwritten, uint64_t count);
/* The counted records are lost once the owner has ended too. */
void esc_unwritten_close(struct esc_unwritten *unwritten);

/* Counts one record as lost. */
void esc_loss_note(const char *directory);
/* Writes a gap for each count that has been left. What cannot be written is kept for later. */
void esc_losses_record(struct esc_repository *repo, const char *directory);
