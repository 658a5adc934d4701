escfs-edit(1)

# NAME

escfs-edit - create and change environments from the command line

# SYNOPSIS

*escfs env init* _REF_ [*-f* _FILE_]++
*escfs env edit* _REF_ [*-f* _FILE_] [_flags_]++
*escfs env set* _REF_ [_PATH_ [_VALUE_]] [_PATH_ _VALUE_]... [_flags_]++
*escfs env rm* _REF_ [_PATH_]... [*-y*]++
*escfs env import* _REF_ _FILE_ [_flags_]++
*escfs env encrypt* _REF_ [*-f* _FILE_] [*--allow-empty*]++
*escfs env provider* _login_ *static*|*oidc* _REF_ _operand_... [_flags_]

# DESCRIPTION

Create an environment, set two values, and type a password at a prompt:

```
escfs env init myorg/app/prod
escfs env set myorg/app/prod db.host db1 db.port 5432
escfs env set myorg/app/prod db.password --secret
```

Load a .env file, store a binary file as a secret, add an import, and remove a value:

```
escfs env import myorg/app/prod .env
escfs env set myorg/app/prod tls.keystore --secret -f app.p12
escfs env set myorg/app/prod 'imports[0]' lib/base
escfs env rm myorg/app/prod db.port
```

For larger changes, *env edit* opens the whole definition in your editor.

Each save checks the definition and its imports, encrypts every _fn::secret_, and makes one
revision. Once the command has returned, the revision survives a crash or a loss of power.

_REF_ names an environment; see *escfs*(1). A _PATH_, such as _db.hosts[0]_ or
_labels["a.b"]_, starts under _values_, except that _imports_ is the list of imports. Any
_FILE_ may be *-* for standard input.

# COMMANDS

## env init

Creates an environment, and its org and project if they are missing. *env new* is the same
command.

*-f*, *--file* _FILE_
	Saves _FILE_ as revision 2; revision 1 is always empty. If _FILE_ has errors,
	nothing is created.

## env edit

Opens the definition in an editor, and saves it when the editor exits. Unchanged text makes
no revision, and an emptied file cancels the edit. If the text has errors, press ENTER to
return to the editor or ^D to give up.

If someone else has saved in the meantime, your edit is refused. Whenever changed text is
not saved, its file is kept and the error says where.

The file has mode 0600, in a private directory on a tmpfs. An editor may keep copies of its
own; escfs tells *vim* and *nvim* not to.

*--editor* _COMMAND_
	The editor. The default is *$VISUAL*, *$EDITOR* or *vi*. No shell reads the command: it
	is split at spaces, and double quotes group words. A bare *code* gets *-w* added.

*--show-secrets*
	Decrypts the secrets for the editor.

*-f*, *--file* _FILE_
	Saves _FILE_ as the definition without an editor, even if someone else has saved in
	the meantime. An empty file is refused; save _values: {}_ to remove every value.

## env set

Sets each _PATH_ to its _VALUE_, and creates any missing parents. New keys go last, and an
index equal to a list's length appends to the list. _VALUE_ is YAML, in which _${x}_ is a
reference. Put *--* before a value that starts with a dash.

A value is stored as a secret if it looks like one, or if it replaces a secret, whether the
environment's own or an inherited one. See WHAT BECOMES A SECRET.

*--secret*
	Encrypts exactly the bytes given. With no _VALUE_, it prompts without echo or reads
	standard input, and drops the newline after a single line of text. Prefer those two
	ways, because other users can see a command's arguments.

*--secret-file* _PATH_=_FILE_
	Sets a secret to the exact bytes of a file. Repeat it to set several secrets, along
	with any plain values, in one revision.

*--plaintext*
	Stores the value unencrypted.

*--string*
	Takes the value as text and not as YAML. _${x}_ is still a reference, and _$$_ is _$_.

*-f*, *--file* _FILE_
	Takes the exact bytes of a file as the value, including any _$_ and the final newline.
	A binary file becomes a secret unless you give *--plaintext*.

*--yaml*
	Reads the file of *-f* as YAML. The file may not be empty.

*--allow-empty*
	Lets a secret be empty or a lone newline. That is otherwise refused, because it is
	what a failed command or an unset variable produces.

## env rm

Removes each _PATH_. Indexes refer to the list as it was before the command, and an emptied
parent stays as _{}_ or _[]_. A missing key causes a warning. If all the keys are missing, no
revision is made.

With no _PATH_, *env rm* deletes the whole environment with its revisions and tags, after you
confirm by typing its name. Its audit log stays. Environments that import it fail from then
on.

*-y*, *--yes*
	Deletes without asking.

## env import

Merges a .env, JSON or YAML file into the environment, which it creates if need be. Mappings
merge key by key, and any other value is replaced. See FILES TO IMPORT for the syntax.

A value stays plain only if it looks plain and replaces no secret. Standard error lists
which keys became secrets and which did not.

*--dry-run*
	Prints the resulting definition with its new secrets hidden, and saves nothing.

*--path* _PATH_
	Where the values go. The default is _environmentVariables_ for a .env file, and the top
	level for JSON and YAML.

*--format* dotenv|json|yaml
	The file's format. By default it is guessed from the file's name, or else its text.

*--secret-keys* _GLOB_++
*--plain-keys* _GLOB_
	Make the matching keys, and everything below them, secret or plain. _GLOB_ is matched
	against each key and against its path in the file, such as _db.host_. Both flags may be
	repeated. The deepest match decides, and *--secret-keys* wins a tie.

*--plaintext*
	Makes no secrets except those of *--secret-keys*, and warns of values that look like one.

*--allow-empty*
	Lets an empty value replace a secret.

*--no-expand*
	Keeps _${NAME}_ in a .env file as text.

## env encrypt

Prints a secret in encrypted form, to paste after a key in a definition that you keep in a
file. It reads the secret as *env set --secret* does, and saves nothing.

```
echo "  token: $(escfs env encrypt myorg/app/prod)" >> prod.yaml
```

Only the named environment can decrypt the result, so create that environment first with
*env init*.

## env provider

Adds a cloud login to the definition; *escfs-providers*(7) describes the logins. The login
replaces whatever is at its path, and every other line is kept.

*env provider aws-login static* _REF_ _KEYID_ _SECRET_
	Takes *--session-token*.

*env provider aws-login oidc* _REF_ _ROLEARN_ _SESSIONNAME_
	Takes *--duration* and any number of *--policy-arn*.

*env provider azure-login static* _REF_ _TENANT_ _SUBSCRIPTION_ _CLIENT_ _SECRET_++
*env provider azure-login oidc* _REF_ _TENANT_ _SUBSCRIPTION_ _CLIENT_
	_TENANT_, _SUBSCRIPTION_ and _CLIENT_ are ids.

*env provider gcp-login static* _REF_ _PROJECTNUMBER_ _TOKEN_
	Takes *--service-account* and *--token-lifetime*.

*env provider gcp-login oidc* _REF_ _PROJECTNUMBER_
	Needs *--workload-pool-id*, *--provider-id* and *--service-account*. Takes *--region* and
	*--token-lifetime*.

They share these flags:

*--path* _PATH_
	Where the login goes. The default is _aws.login_, _azure.login_ or _gcp.login_.

*--create*
	Creates the environment if it is missing.

*--subject-attribute* _ATTRIBUTE_
	For the *oidc* commands, and may be repeated; see *escfs-oidc*(7).

Operands are plain text, so _${x}_ is not a reference here. _SECRET_, _TOKEN_ and the session
token are encrypted. Other users can see a command's arguments, so give *-* for each of
those, and escfs prompts or reads standard input. When it reads two, put the secret on the
first line and the session token on the second.

# SHARED OPTIONS

*--replace-state*
	For *edit*, *set* and *rm*: takes the state of each rotator from the new text. Without
	this flag a rotator keeps its stored state, whatever the text says. See
	*escfs-rotation*(7).

*--allow-foreign-owner*
	For *edit*, *set*, *import*, *provider* and *apply*: accepts an environment that has a
	foreign owner, as described next.

# ANOTHER USER'S ENVIRONMENT

Another user could create an environment's name before you do, in order to be handed the
secrets that are meant for it. So if an environment has a foreign owner, these need
*--allow-foreign-owner*:

- any *import* or *apply*;
- a *set* or *edit* that adds a secret;
- a *set* or *edit* that adds an import which the environment's owner cannot open.

An owner is foreign unless it is you, root, the store's owner, or the owner of a trusted
project that holds the environment. A project is trusted if it belongs to you, root, the
store's owner or its org's owner. It is also trusted if root gave it to its owner with
*escfs env access* _ORG_/_PROJECT_/ *--owner* _USER_.

What you create in an untrusted project takes the org's default ACL, and not the project's.

# WHAT BECOMES A SECRET

*set* and *import* guess from each value's keys and text whether it is a secret. The guess
can be wrong, so give *--secret* or *--plaintext* when you know.

[[ *Value*
:< *Stored as*
|  under a key with a word such as _password_, _pw_, _secret_, _token_, _api_key_ or _credentials_, at any depth
:  secret
|  under a key such as _SMTPPASS_ or _REDIS_AUTH_
:  secret, unless it is a switch such as _true_ or _none_
|  the _value_ beside a _name_ that is such a key
:  secret
|  text that holds a private key, a URL with a password, or a setting such as _Pwd=..._ or _--password ..._
:  secret
|  text that holds a token with a known prefix or of random characters
:  secret
|  a boolean, a number, a few plain words, a host name or an address
:  plain
|  anything else, such as a URL, a path or a sentence
:  plain for *set*, where you typed it, and secret for *import*; secret for both under a key such as _STRIPE_KEY_

A key that only describes a secret, such as _tokenTTL_, _secretName_ or _PASSWORD_FILE_, does
not count if its value is a word, a path or a URL. _sortKey_ never counts. A secret that
contains references is stored as an _fn::join_ of secrets and references.

## With env set

- A secret is the text as you typed it, so _$_ and _#_ have no special meaning. Under a key
  such as _password_, _[abc]_ and _abc: def_ are text too; write a mapping in braces.
- A command that sets a secret takes only one _PATH_ and one _VALUE_, so that a password with
  spaces cannot turn into keys.
- While an environment with imports fails to open, a new key needs *--secret* or
  *--plaintext*.

## In a whole definition

If you save plain text where the latest revision has a secret, the text is stored as a
secret, with a warning. The old secret may be the environment's own, an imported one, or a
reference to one. The text around references is treated in the same way, unless both the
text and its key look plain. To make a value plain, use *env set --plaintext*.

Sometimes the old value is not known, as with a provider's output or an import that no longer
opens. The new value is then judged by how it looks.

A save that would empty a secret is refused; use *env set --secret --allow-empty*.
*escfs-language*(5) lists the other mistakes that a save refuses.

# FILES TO IMPORT

A file is UTF-8, or UTF-16 with a byte order mark. If a key is repeated, the last one counts.

## .env

Each line is _NAME_=_VALUE_ or _NAME_: _VALUE_, and may start with _export_. All values are
strings. A value in single quotes, double quotes or backquotes may span lines.

[[ *Value*
:< *How it is read*
|  unquoted
:  It ends with its line, or at a # after a blank. Blanks at its ends are dropped.
|  in double quotes
:  A backslash escapes _n_, _r_, _t_, _$_, a double quote, a backquote and itself.
|  in single quotes
:  As a shell reads it. If that fails, a backslash escapes a quote and itself.

A warning names each key whose value may have been changed by an escape or cut at a #.

Outside single quotes, _${NAME}_ becomes a reference if the file also sets _NAME_. The
reference is refused if _NAME_ is set both before and after it. Any other _$NAME_ stays text,
with a warning.

If a secret refers to another name, as in _PASSWORD=${A}_, that name becomes a secret too. So
does a name that supplies the password of a URL.

## JSON and YAML

[[ *Input*
:< *Result*
|  _$_
:  is text
|  aliases and _<<_ merges
:  are expanded, up to 16 MiB; a secret stays secret wherever an alias repeats it
|  a key such as _80_
:  becomes a string
|  a number that JSON would not allow, such as _007_
:  becomes a string, with a warning
|  custom tags, further documents, _fn::_ keys
:  are refused

# SPECIAL CASES

[[ *Case*
:< *Result*
|  the path _db/password_, spelt as in a mount
:  Refused. Write _db.password_, or _["db/password"]_ for a key that contains a slash.
|  setting _values.db_
:  Refused, unless there is a key named _values_. Write _["values"].db_ to create that key.
|  setting a number that would not read back as typed, such as _1.10_ or _007_
:  Stored as a string. A fraction that only gains an exponent, such as _0.00001_, stays a number.
|  several *set*, *rm* or *import* commands at once
:  All of them take effect.

*set*, *rm* and *import* keep the definition's encoding and all its other lines, including
comments. They read the result back, and refuse it if anything else changed. YAML forces two
exceptions: a neighbouring item in brackets or braces may gain or lose a comma, and a _|_
block that ends a file with no final newline becomes _|-_.

# SEE ALSO

*escfs*(1), *escfs-apply*(1), *escfs-version*(1), *escfs-language*(5), *escfs-providers*(7),
*escfs-rotation*(7), *escfs-security*(7)
