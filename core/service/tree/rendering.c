#include "core/service/tree/rendering.h"

#include "core/service/eval/partial_eval.h"

int esc_walk_arrive_at_rendering(struct esc_walk *walk, const char *format,
				 esc_walk_writer *write) {
	struct esc_file *file = walk->file;
	int rc = esc_walk_arrive(walk, ESC_REGULAR, write);
	if (rc != -EINVAL)
		return rc;
	file->is_pending = !esc_search_opens(walk->search);
	ESC_BUF(subject); /* each directory of values has renderings of its own */
	esc_buf_printf(&subject, "%s/", format);
	esc_buf_add(&subject, walk->keys);
	rc = file->is_pending
		     ? 0
		     : esc_partial_eval_complain(esc_walk_revision(walk), file->held_content,
						 esc_buf_str(&subject), walk->err);
	esc_err_clear(walk->err);
	return rc;
}
