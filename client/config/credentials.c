#include "client/config/credentials.h"

#include "client/os/files.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/lang/value/fields.h"
#include "core/lang/value/json.h"

#define FILE_NAME "credentials.json"
#define ACCOUNTS "accounts"
#define TOKENS "accessTokens"
#define TOKEN "accessToken"
#define REFRESH_TOKEN "refreshToken"
#define ENCRYPTED "$pulumiSecureStore"
#define DEFAULT_ORG "defaultOrg"
#define CURRENT "current"
#define REPLACED "replacedStore"

int esc_token_clean(struct esc_str *token, const char *origin, struct esc_err *err) {
	*token = esc_str_trim(*token);
	bool is_valid = token->len <= ESC_ENDPOINT_TOKEN_BYTES_MAX;
	for (size_t i = 0; is_valid && i < token->len; i++)
		is_valid = token->ptr[i] > ' ' && token->ptr[i] <= '~';
	return is_valid ? 0
			: esc_fail(err, -EINVAL,
				   "the token in %s must be one word of ASCII, of up to %d bytes",
				   origin, ESC_ENDPOINT_TOKEN_BYTES_MAX);
}

int esc_token_from_variable(struct esc_str *ret, struct esc_err *err) {
	const char *text = esc_variable(ESC_TOKEN_VARIABLE);
	*ret = esc_str_of(text ? text : "");
	return esc_token_clean(ret, ESC_TOKEN_VARIABLE, err);
}

static const char *own_file(struct esc_arena *arena, const char *folder) {
	return folder ? esc_arena_printf(arena, "%s/" FILE_NAME, folder).ptr : NULL;
}

/* NULL if there is no home. */
static const char *pulumi_file(struct esc_arena *arena, const char *name) {
	/* The variable moves pulumi's own files, and not the folder of `esc`. */
	const char *folder = strchr(name, '/') ? NULL : esc_variable("PULUMI_CREDENTIALS_PATH");
	const char *home = esc_variable("HOME");
	if (!folder)
		folder = esc_variable("PULUMI_HOME");
	if (folder)
		return esc_arena_printf(arena, "%s/%s", folder, name).ptr;
	return home ? esc_arena_printf(arena, "%s/.pulumi/%s", home, name).ptr : NULL;
}

/* A file that is missing or empty reads as an empty object. */
static int read_object(const char *path, struct esc_arena *arena, const struct esc_value **ret,
		       struct esc_err *err) {
	struct esc_str text = { 0 };
	*ret = &esc_empty_object;
	struct esc_err cause = { 0 };
	int rc = path ? esc_credential_read(path, ESC_MIB, arena, &text, &cause) : 0;
	if (rc < 0 && rc != -ENOENT && rc != -ENOTDIR)
		return esc_fail(err, rc, "cannot read %s: %s", ESC_QUOTE_TEXT(path), cause.msg);
	if (!path || !text.len)
		return 0;
	rc = esc_json_read(&(struct esc_value_builder){ .arena = arena }, text, ret, err);
	if (rc == 0 && (*ret)->kind != ESC_OBJECT)
		rc = esc_fail(err, -EINVAL, "it must hold a JSON object");
	if (rc == 0 && esc_field(*ret, ENCRYPTED))
		return esc_fail(
			err, -ENOKEY,
			"pulumi has encrypted %s, so escfs cannot use its account; run `escfs "
			"login URL` with a token of its own, or set " ESC_TOKEN_VARIABLE,
			ESC_QUOTE_TEXT(path));
	return rc < 0 ? esc_fail(err, rc, "cannot read %s", ESC_QUOTE_TEXT(path)) : 0;
}

/* A NULL address matches every service, but not Pulumi's backends that hold only state. */
static bool is_address(struct esc_str key, const char *address) {
	return address ? esc_str_is(esc_url_without_final_slashes(key), address)
		       : esc_url_has_scheme(key);
}

/* What a member of the file holds for the address, or NULL. */
static const struct esc_value *entry_of(const struct esc_value *file, const char *member,
					const char *address) {
	const struct esc_value *entries = esc_field(file, member);
	for (size_t i = 0; entries && entries->kind == ESC_OBJECT && i < entries->count; i++)
		if (is_address(entries->members[i].key, address))
			return entries->members[i].value;
	return NULL;
}

static int account_in(const char *path, const char *address, struct esc_arena *arena,
		      struct esc_login_account *ret, struct esc_err *err) {
	ESC_ARENA(scratch); /* for the tokens of other services */
	const struct esc_value *file;
	*ret = (struct esc_login_account){ .path = path };
	int rc = read_object(path, &scratch, &file, err);
	if (rc < 0)
		return rc;
	const struct esc_value *account = entry_of(file, ACCOUNTS, address);
	struct esc_str token = esc_field_text(account, TOKEN);
	const struct esc_value *older = entry_of(file, TOKENS, address);
	if (!token.len && older && older->kind == ESC_STRING)
		token = older->text;
	ret->tokens.access = esc_arena_copy(arena, token);
	ret->tokens.refresh = esc_arena_copy(arena, esc_field_text(account, REFRESH_TOKEN));
	if (arena->exhausted)
		return esc_fail_memory(err);
	return token.len ? esc_token_clean(&ret->tokens.access, ESC_QUOTE_TEXT(path), err) : 0;
}

int esc_account_read(const char *folder, const char *address, struct esc_arena *arena,
		     struct esc_login_account *ret, struct esc_err *err) {
	int rc = account_in(own_file(arena, folder), address, arena, ret, err);
	if (rc < 0 || esc_account_has_token(ret))
		return rc;
	rc = account_in(pulumi_file(arena, FILE_NAME), address, arena, ret, err);
	ret->is_pulumis = true;
	return rc;
}

static int text_in(const char *path, const char *member, struct esc_arena *arena, const char **ret,
		   struct esc_err *err) {
	ESC_ARENA(scratch);
	const struct esc_value *file;
	int rc = read_object(path, &scratch, &file, err);
	struct esc_str text = rc == 0 ? esc_field_text(file, member) : ESC_STR("");
	*ret = text.len ? esc_arena_copy(arena, text).ptr : NULL;
	return rc;
}

static const char *org_in(const char *path, const char *member, const char *address,
			  struct esc_arena *arena) {
	ESC_ARENA(scratch);
	const struct esc_value *file;
	if (read_object(path, &scratch, &file, &(struct esc_err){ 0 }) < 0)
		return NULL;
	struct esc_str org = esc_field_text(entry_of(file, member, address), DEFAULT_ORG);
	return org.len ? esc_arena_copy(arena, org).ptr : NULL;
}

const char *esc_credentials_default_org(const char *folder, const char *address,
					struct esc_arena *arena) {
	const char *org = org_in(own_file(arena, folder), ACCOUNTS, address, arena);
	return org ? org : org_in(pulumi_file(arena, "config.json"), "backends", address, arena);
}

int esc_credentials_current(bool of_pulumi, struct esc_arena *arena, const char **ret,
			    struct esc_err *err) {
	int rc = text_in(of_pulumi ? NULL : pulumi_file(arena, ".esc/" FILE_NAME), "name", arena,
			 ret, err);
	return rc < 0 || *ret ? rc
			      : text_in(pulumi_file(arena, FILE_NAME), CURRENT, arena, ret, err);
}

int esc_credentials_replaced(const char *folder, struct esc_arena *arena, const char **ret,
			     struct esc_err *err) {
	return text_in(own_file(arena, folder), REPLACED, arena, ret, err);
}

/* A copy of an object, or of an empty one, with a member set or, for NULL, removed. */
static const struct esc_value *with(struct esc_arena *arena, const struct esc_value *object,
				    struct esc_str key, const struct esc_value *value) {
	struct esc_member *members = NULL;
	size_t count = 0;
	for (size_t i = 0; object && object->kind == ESC_OBJECT && i < object->count; i++)
		if (!esc_str_eq(object->members[i].key, key))
			ESC_APPEND(arena, members, count, object->members[i]);
	if (value)
		ESC_APPEND(arena, members, count, (struct esc_member){ key, value });
	return count ? esc_make_object(&(struct esc_value_builder){ .arena = arena }, members,
				       count)
		     : &esc_empty_object;
}

/* The file without the address's entries. Returns `file` itself if it has none. */
static const struct esc_value *without(struct esc_arena *arena, const struct esc_value *file,
				       const char *address) {
	static const char *const members[] = { ACCOUNTS, TOKENS };
	for (size_t m = 0; m < ESC_COUNT(members); m++) {
		const struct esc_value *all = esc_field(file, members[m]), *left = all;
		for (size_t i = 0; all && all->kind == ESC_OBJECT && i < all->count; i++)
			if (is_address(all->members[i].key, address))
				left = with(arena, left, all->members[i].key, NULL);
		if (left != all)
			file = with(arena, file, esc_str_of(members[m]), left);
	}
	return is_address(esc_field_text(file, CURRENT), address)
		       ? with(arena, file, ESC_STR(CURRENT), NULL)
		       : file;
}

static int write_object(const char *path, const struct esc_value *file,
			const struct esc_arena *arena, struct esc_err *err) {
	ESC_BUF(text);
	esc_json_write(&text, file, 4);
	esc_buf_putc(&text, '\n');
	return text.failed || arena->exhausted
		       ? esc_fail_memory(err)
		       : esc_replace_file(path, esc_buf_str(&text), ESC_FILE_PRIVATE, err);
}

static const struct esc_value *string_of(struct esc_arena *arena, const char *text) {
	return text ? esc_plain_string(arena, esc_str_of(text)) : NULL;
}

static const struct esc_value *with_tokens(struct esc_arena *arena, const struct esc_value *account,
					   struct esc_token_pair tokens) {
	account = with(arena, account, ESC_STR(TOKEN),
		       tokens.access.len ? esc_plain_string(arena, tokens.access) : NULL);
	return with(arena, account, ESC_STR(REFRESH_TOKEN),
		    tokens.refresh.len ? esc_plain_string(arena, tokens.refresh) : NULL);
}

/* Replaces what a member of the file holds for the address, under the spelling that it has there.
 */
static const struct esc_value *with_entry(struct esc_arena *arena, const struct esc_value *file,
					  const char *member, const char *address,
					  const struct esc_value *value) {
	const struct esc_value *all = esc_field(file, member);
	for (size_t i = 0; all && all->kind == ESC_OBJECT && i < all->count; i++)
		if (is_address(all->members[i].key, address))
			return with(arena, file, esc_str_of(member),
				    with(arena, all, all->members[i].key, value));
	return file;
}

int esc_account_update(const struct esc_login_account *account, const char *address,
		       struct esc_err *err) {
	ESC_ARENA(arena);
	const struct esc_value *file;
	int rc = read_object(account->path, &arena, &file, err);
	if (rc < 0)
		return rc;
	file = with_entry(&arena, file, ACCOUNTS, address,
			  with_tokens(&arena, entry_of(file, ACCOUNTS, address), account->tokens));
	file = with_entry(&arena, file, TOKENS, address,
			  esc_plain_string(&arena, account->tokens.access));
	return write_object(account->path, file, &arena, err);
}

int esc_credentials_add(const char *folder, const struct esc_login *login, struct esc_err *err) {
	ESC_ARENA(arena);
	const char *path = own_file(&arena, folder);
	const struct esc_value *file;
	int rc = read_object(path, &arena, &file, err);
	if (rc < 0)
		return rc;
	/* Going from one service to another does not forget the store from before them. */
	if (!login->replaced || !entry_of(file, ACCOUNTS, login->replaced))
		file = with(&arena, file, ESC_STR(REPLACED), string_of(&arena, login->replaced));
	const struct esc_value *account = entry_of(file, ACCOUNTS, login->address);
	account = with(&arena, account, ESC_STR("username"), string_of(&arena, login->user));
	account = with_tokens(&arena, account, login->tokens);
	if (login->default_org)
		account = with(&arena, account, ESC_STR(DEFAULT_ORG),
			       string_of(&arena, login->default_org));
	file = without(&arena, file, login->address);
	const struct esc_value *accounts =
		with(&arena, esc_field(file, ACCOUNTS), esc_str_of(login->address), account);
	return write_object(path, with(&arena, file, ESC_STR(ACCOUNTS), accounts), &arena, err);
}

static int remove_from(const char *path, const char *address, struct esc_arena *arena,
		       struct esc_err *err) {
	const struct esc_value *file;
	int rc = read_object(path, arena, &file, err);
	const struct esc_value *left = rc == 0 ? without(arena, file, address) : NULL;
	if (rc < 0 || left == file)
		return rc;
	rc = write_object(path, left, arena, err);
	return rc < 0 ? rc : 1;
}

int esc_credentials_remove(const char *folder, const char *address, bool *ret_is_encrypted,
			   struct esc_err *err) {
	ESC_ARENA(arena);
	int own = remove_from(own_file(&arena, folder), address, &arena, err);
	int other =
		own < 0 ? own : remove_from(pulumi_file(&arena, FILE_NAME), address, &arena, err);
	*ret_is_encrypted = own >= 0 && other == -ENOKEY;
	if (*ret_is_encrypted) {
		esc_err_clear(err);
		return own;
	}
	return other < 0 ? other : own || other;
}
