#include "core/service/eval/pinned.h"

#include "core/lang/edit/rotator_state.h"

/* A networked store's definitions are cached, so that they can be evaluated while it is away. */
int esc_revision_text(struct esc_revision revision, struct esc_arena *arena, struct esc_str *ret,
		      struct esc_err *err) {
	struct esc_repository *repo = revision.service->repo;
	if (!repo->is_shared)
		return repo->ops->definition(repo, revision.record, revision.number, arena, ret,
					     err);
	ESC_HELD(held);
	int rc = esc_revision_definition(revision, ESC_BLOCKING, &held, err);
	if (rc != 0)
		return rc;
	*ret = esc_arena_copy(arena, *(const struct esc_str *)held->content);
	return arena->exhausted ? esc_fail_memory(err) : 0;
}

static int read_earlier(const void *latest, uint32_t age, struct esc_arena *arena,
			struct esc_str *ret) {
	struct esc_revision revision = *(const struct esc_revision *)latest;
	revision.number -= age;
	return esc_revision_text(revision, arena, ret, &(struct esc_err){ 0 });
}

int esc_pinned_take_states(struct esc_revision revision, struct esc_str text,
			   const struct esc_cipher *cipher, const struct esc_str *next,
			   struct esc_arena *arena, const struct esc_document **document,
			   struct esc_err *err) {
	ESC_ARENA(scratch);
	struct esc_revision latest = revision;
	latest.number = revision.record->latest + (next != NULL);
	struct esc_later_revisions later = {
		.latest = { .name = esc_str_of(revision.record->name.text),
			    .stored = next ? *next : ESC_STR(""),
			    .cipher = cipher },
		.between = latest.number - revision.number - 1,
		.read = read_earlier,
		.context = &latest,
	};
	int rc = next ? 0 : esc_revision_text(latest, &scratch, &later.latest.stored, err);
	return rc != 0 ? rc : esc_take_live_states(arena, &later, text, document, err);
}

static bool is_broken(struct esc_revision revision, const struct esc_str *next) {
	ESC_ARENA(arena);
	struct esc_err ignored = { 0 };
	struct esc_str text;
	const struct esc_cipher *cipher;
	if (esc_revision_text(revision, &arena, &text, &ignored) != 0)
		return false;
	const struct esc_document *document =
		esc_document_parse(&arena, esc_str_of(revision.record->name.text), text);
	return document && document->rotation_site_count && !document->diagnostics.errors &&
	       ESC_REPO_CALL(revision.service, cipher, revision.record, &arena, &cipher,
			     &ignored) == 0 &&
	       esc_pinned_take_states(revision, text, cipher, next, &arena, &document, &ignored) ==
		       0 &&
	       document->diagnostics.errors;
}

void esc_pinned_warn_of_tags(struct esc_service *service, const struct esc_record *record,
			     const struct esc_str *next, struct esc_buf *warnings) {
	for (size_t i = 0; warnings && i < record->tag_count; i++) {
		const struct esc_tag *tag = &record->tags[i];
		if ((next || tag->revision != record->latest) &&
		    is_broken(esc_revision_of(service, record, tag->revision), next))
			esc_buf_printf(
				warnings,
				"warning: %s@%.*s no longer opens, because its rotator is gone "
				"or was rotated with other inputs; move the tag to a later "
				"revision\n",
				record->name.text, (int)tag->name.len, tag->name.ptr);
	}
}
