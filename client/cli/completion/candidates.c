/* What the word under the cursor could become. A failure only means fewer candidates. */
#include "client/cli/completion/complete.h"

#include <grp.h>
#include <pwd.h>

#include "client/cli/common/client.h"
#include "core/base/utf8.h"
#include "core/model/user.h"

#define IGNORED (&(struct esc_err){ 0 })

void esc_candidates_done(struct esc_candidates *candidates) {
	esc_buf_done(&candidates->lines);
	esc_map_done(&candidates->seen);
}

void esc_candidates_offer(struct esc_candidates *candidates, struct esc_str word,
			  const char *description) {
	struct esc_str typed = candidates->typed;
	if (word.len < typed.len || !esc_str_eq(esc_str_slice(word, 0, typed.len), typed) ||
	    esc_utf8_plain_length(word) == SIZE_MAX || esc_map_get(&candidates->seen, word) ||
	    esc_map_put(&candidates->seen, esc_arena_copy(&candidates->cli->arena, word),
			candidates) < 0)
		return;
	esc_buf_add(&candidates->lines, candidates->kept);
	esc_buf_add(&candidates->lines, word);
	esc_buf_printf(&candidates->lines, "\t%s\n", description);
}

static void offer_joined(struct esc_candidates *candidates, const char *head, const char *tail) {
	ESC_BUF(word);
	esc_buf_printf(&word, "%s%s", head, tail);
	if (!word.failed)
		esc_candidates_offer(candidates, esc_buf_str(&word), "");
}

static bool mentions(struct esc_str placeholder, const char *text) {
	return esc_str_find(placeholder, esc_str_of(text)) < placeholder.len;
}

static void offer_name(struct esc_candidates *candidates, const struct esc_name *name,
		       struct esc_str placeholder, const char *default_org) {
	struct esc_name org = esc_name_ancestor(name, ESC_ORG),
			project = esc_name_ancestor(name, ESC_PROJECT);
	const char *end = mentions(placeholder, "REF@") ? "@" : "";
	if (esc_str_is(placeholder, "ORG")) {
		offer_joined(candidates, org.text, "");
	} else if (esc_str_is(placeholder, "PROJECT")) {
		offer_joined(candidates, esc_name_from(&project, ESC_PROJECT), "");
	} else {
		offer_joined(candidates, name->text, end);
		if (candidates->typed.len && strcmp(org.text, default_org) == 0)
			offer_joined(candidates, esc_name_from(name, ESC_PROJECT), end);
	}
	if (mentions(placeholder, "ORG/")) {
		offer_joined(candidates, org.text, "/");
		offer_joined(candidates, project.text, "/");
	}
}

static void offer_names(struct esc_candidates *candidates, struct esc_str placeholder) {
	ESC_CLIENT(client);
	struct esc_env_list names;
	if (esc_client_peek(&client, candidates->cli, IGNORED) != 0 ||
	    ESC_CALL(client.conn, esc_list_op, NULL, &names, .arena = &candidates->cli->arena) != 0)
		return;
	for (size_t i = 0; i < names.count; i++)
		offer_name(candidates, &names.items[i], placeholder, client.conn->default_org);
}

/* An empty reference means the first operand. */
static bool describe(struct esc_cli *cli, const char *reference, struct esc_record *ret) {
	ESC_CLIENT(client);
	struct esc_ref ref;
	if (!reference[0] && cli->operand_count)
		reference = cli->operands[0];
	return esc_client_peek(&client, cli, IGNORED) == 0 &&
	       esc_reference_read(&client, reference, &(struct esc_name){ 0 }, &ref, IGNORED) ==
		       0 &&
	       esc_client_describe(&client, &ref.name, ESC_READ, &cli->arena, ret, IGNORED) == 0;
}

static void offer_tags(struct esc_candidates *candidates) {
	struct esc_arena *arena = &candidates->cli->arena;
	struct esc_str name, version;
	struct esc_record record;
	esc_str_cut(candidates->typed, '@', &name, &version);
	name = esc_arena_copy(arena, name);
	if (!describe(candidates->cli, name.ptr, &record) || record.name.level != ESC_ENV)
		return;
	const char *head = esc_arena_printf(arena, "%s@", name.ptr).ptr;
	offer_joined(candidates, head, ESC_LATEST);
	for (size_t i = 0; i < record.tag_count; i++)
		offer_joined(candidates, head, esc_arena_copy(arena, record.tags[i].name).ptr);
}

static void offer_labels(struct esc_candidates *candidates) {
	struct esc_record record;
	if (!describe(candidates->cli, "", &record))
		return;
	for (size_t i = 0; i < record.label_count; i++)
		esc_candidates_offer(candidates, record.labels[i].name, "");
}

static void offer_users(struct esc_candidates *candidates) {
	for (const struct passwd *user; (user = getpwent());)
		offer_joined(candidates, user->pw_name, "");
	endpwent();
}

static void offer_groups(struct esc_candidates *candidates) {
	for (const struct group *group; (group = getgrent());)
		offer_joined(candidates, group->gr_name, "");
	endgrent();
}

/* Words in lower case stand for themselves. */
static void offer_literals(struct esc_candidates *candidates, struct esc_str choices) {
	for (struct esc_str choice; choices.len;) {
		esc_str_cut(choices, '|', &choice, &choices);
		if (choice.len && choice.ptr[0] >= 'a' && choice.ptr[0] <= 'z')
			esc_candidates_offer(candidates, choice, "");
	}
}

void esc_candidates_expand(struct esc_candidates *candidates, struct esc_str placeholder) {
	const struct esc_command *command = candidates->cli->command;
	bool is_reference = mentions(placeholder, "REF");
	if (esc_str_is(placeholder, "DIR"))
		candidates->kind = "directories";
	else if (esc_str_is(placeholder, "FILE") || mentions(placeholder, "CMD") ||
		 mentions(placeholder, "COMMAND") || mentions(placeholder, "ARG"))
		candidates->kind = "files";
	else if (esc_str_starts(placeholder, "@") ||
		 (is_reference && mentions(candidates->typed, "@")))
		offer_tags(candidates);
	else if (is_reference || esc_str_is(placeholder, "IMPORTER") ||
		 esc_str_is(placeholder, "ORG") || esc_str_is(placeholder, "PROJECT"))
		offer_names(candidates, placeholder);
	else if (esc_str_is(placeholder, "NAME") && command &&
		 esc_str_starts(esc_str_of(command->words), "env tag"))
		offer_labels(candidates);
	else if (esc_str_is(placeholder, "USER"))
		offer_users(candidates);
	else if (esc_str_is(placeholder, "GROUP"))
		offer_groups(candidates);
	else
		offer_literals(candidates, placeholder);
}
