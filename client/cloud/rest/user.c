#include "client/cloud/rest/user.h"

#include "client/cloud/rest/talk.h"

int esc_rest_user(const struct esc_link *link, struct esc_arena *arena, struct esc_rest_user *ret,
		  struct esc_err *err) {
	ESC_TALK(talk, link, .err = err);
	struct esc_rest_answer answer;
	int rc = esc_talk_ask(
		&talk, &(struct esc_question){ .path = "/api/user", .wants_json = true }, &answer);
	if (rc != 0)
		return rc;
	*ret = (struct esc_rest_user){ esc_rest_line(arena, answer.json, "githubLogin").ptr,
				       { .headers = esc_arena_copy(arena, answer.reply.headers) } };
	if (arena->exhausted)
		return esc_fail_memory(err);
	return ret->login[0] ? 0 : esc_talk_garbled(&talk, "login");
}

int esc_rest_default_org(const struct esc_link *link, struct esc_arena *arena, const char **org,
			 struct esc_err *err) {
	ESC_TALK(talk, link, .err = err);
	const struct esc_value *reply;
	int rc = esc_talk_get(&talk, "/api/user/organizations/default", &reply);
	if (rc == -ENOENT || rc == -EACCES) {
		esc_err_clear(err);
		return 0;
	}
	for (size_t i = 0; rc == 0 && reply->kind == ESC_OBJECT && i < reply->count; i++) {
		const struct esc_member *member = &reply->members[i];
		if (esc_str_is_nocase(member->key, "githubLogin") &&
		    member->value->kind == ESC_STRING &&
		    esc_name_append(&(struct esc_name){ 0 }, member->value->text, NULL) == 0)
			*org = esc_arena_copy(arena, member->value->text).ptr;
	}
	return arena->exhausted ? esc_fail_memory(err) : rc;
}
