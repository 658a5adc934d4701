escfs-edit(1)

# NAME

escfs-edit - create and change environments from the command line

# SYNOPSIS

*escfs env init* _REF_ [*-f* _FILE_]++
*escfs env edit* _REF_ [*--editor* _COMMAND_] [*--show-secrets*] [*-f* _FILE_]
\[*--replace-state*] [*--allow-foreign-owner*]++
*escfs env set* _REF_ [_PATH_ [_VALUE_]] [_PATH_ _VALUE_]... [_flags_]++
*escfs env rm* _REF_ [_PATH_]... [*-y*]++
*escfs env import* _REF_ _FILE_ [_flags_]++
*escfs env encrypt* _REF_ [*-f* _FILE_] [*--allow-empty*]

# DESCRIPTION

A save checks the definition and its imports, encrypts each _fn::secret_, and
makes one revision. Once it has returned, it survives a crash or a loss of
power. Any _FILE_ may be *-* for standard input.

A _PATH_, such as _db.hosts[0]_ or _labels["a.b"]_, starts under _values_,
except that _imports_ is the list of imports. A path spelt as in a mount,
_db/password_, is refused; _["db/password"]_ is the key with a slash in it.
Unless there is a key _values_, *set* refuses _values.db_ too; _["values"].db_
makes that key.

*set*, *rm* and *import* keep the encoding and every other line of the
definition, comments included. There are two exceptions, which YAML forces: a
neighbour in brackets or braces may gain or lose a comma, and a _|_ that ends a
file with no final newline becomes _|-_. The result is read back, and refused if
anything else changed. When several run at once, all of them land.

# COMMANDS

## env init

Creates an environment, and its org and project if need be. Revision 1 is empty,
and _FILE_ becomes revision 2. If _FILE_ has errors, nothing is created.
*env new* is the same.

## env edit

Opens the definition in *--editor*, *$VISUAL*, *$EDITOR* or *vi*. The command is
split at spaces, with double quotes to group, and no shell reads it. A bare
*code* gains *-w*. *--show-secrets* decrypts the secrets for the editor.

Unchanged text makes no revision, and an emptied file aborts. After errors,
ENTER returns to the editor and ^D gives up. If someone else saved meanwhile,
the edit is refused. Whenever changed text is not saved, its file is kept and
the error says where.

The file has mode 0600, in a private directory on a tmpfs. An editor may keep
copies of its own: *vim* and *nvim* are told not to.

With *-f*, it saves _FILE_ instead, whatever was saved meanwhile. An empty file
is refused; save _values: {}_ to remove every value.

In a whole definition, plain text where the latest revision has a secret, its own,
an imported one or a reference to one, is stored as a secret, with a warning. So is
the text around references, unless both it and its key look plain. Where the old
value is not known, as with a provider's output or an import that no longer opens,
the new one is judged by its look. *env set --plaintext* makes a value plain.

A save that would empty a secret is refused; use *env set --secret --allow-empty*.
*escfs-language*(5) lists the other mistakes that a save refuses.

## env set

Sets each _PATH_, making what is missing on the way. New keys go last, and an
index equal to a list's length appends. _VALUE_ is YAML, in which _${x}_ is a
reference. A number that would not read back as typed, such as _1.10_ or _007_,
is stored as a string. A fraction that only gains an exponent, such as _0.00001_,
stays a number. Put *--* before a value that starts with a dash.

A value is stored as a secret if it replaces one, inherited or not, or if it looks
like one (see *WHAT BECOMES A SECRET*). The secret is then the text as typed, with
_$_ and _#_ as text. A secret takes one _PATH_ and one _VALUE_, so that a password
with spaces cannot turn into keys. Under a key such as _password_, _[abc]_ and
_abc: def_ are text too; write a mapping in braces.

*--secret*
	Encrypts exactly the bytes given. With no _VALUE_, it prompts without echo,
	or reads standard input and drops the newline after a single line of text.
	Prefer these: other users can see a command's arguments.

*--secret-file* _PATH_=_FILE_
	Sets a secret to the exact bytes of a file. Repeat it to set several, with
	any plain values, in one revision.

*--plaintext*
	Stores the value in clear. While an environment with imports does not open,
	a new key needs this flag or *--secret*.

*--allow-empty*
	Lets a secret be empty, or a lone newline. Without it that is refused, since
	it is what a failed command or an unset variable gives.

*--string*
	Takes the value as text. _${x}_ is still a reference, and _$$_ is _$_.

*-f*, *--file* _FILE_
	Takes the exact bytes of a file as the value, _$_ and the final newline
	included. A binary file is a secret, unless *--plaintext* is given.

*--yaml*
	Reads the file of *-f* as YAML. It cannot be empty.

## env rm

Removes each _PATH_. Indexes mean the list as it was before the command. An
emptied parent stays as _{}_ or _[]_. A missing key is a warning, and if all are
missing there is no revision.

With no _PATH_, deletes the environment with its revisions and tags, once you
have typed its name or given *-y* (*--yes*). Its audit log stays. Environments
that import it fail from then on.

## env import

Merges a .env, JSON or YAML file into the environment, creating it if need be.
Mappings merge key by key; anything else is replaced. The file is UTF-8, or UTF-16
with a byte order mark. Of repeated keys, the last counts.

A value stays plain only if it looks plain (see *WHAT BECOMES A SECRET*) and
replaces no secret. Standard error lists which keys are secret and which are plain.

*--secret-keys* _GLOB_++
*--plain-keys* _GLOB_
	Decide for the keys that match, and all below them. _GLOB_ is matched against
	a key, and against its path in the file, such as _db.host_. Both may be
	repeated. The deepest match counts, and *--secret-keys* wins a tie.

*--plaintext*
	Makes no secrets but those of *--secret-keys*, and warns of what looks like one.

*--allow-empty*
	Lets an empty value replace a secret.

*--no-expand*
	Keeps _${NAME}_ in a .env file as text.

*--path* _PATH_
	Where the values go. The default is _environmentVariables_ for a .env file,
	and otherwise the top level.

*--format* dotenv|json|yaml
	Overrides what the file's name, or else its text, suggests.

*--dry-run*
	Prints the definition with its new secrets hidden, and saves nothing.

A .env file has lines of _NAME_=_VALUE_ or _NAME_: _VALUE_, with an optional
_export_. All values are strings. An unquoted value ends with its line or at a #
after a blank, and loses the blanks at its ends. A value in single quotes, double
quotes or backquotes may span lines. In double quotes, a backslash escapes _n_,
_r_, _t_, _$_, a double quote, a backquote and itself. Single quotes are read as a
shell reads them or, if that fails, with a backslash escaping a quote and itself.
A warning names each key whose value may have been changed by an escape or cut at
a #.

Outside single quotes, _${NAME}_ of another name in the file becomes a reference.
If a secret refers to another name, as in _PASSWORD=${A}_, that name becomes a
secret too. So does a name that gives the password of a URL. A reference is refused
if its name is set both before and after it. Any other _$NAME_ stays text, with a
warning.

In JSON and YAML, _$_ is text. YAML's aliases and _<<_ merges are expanded, up to
16 MiB, and a key such as _80_ becomes a string. A number that JSON would not allow,
such as _007_, is imported as a string, with a warning. Custom tags, further
documents and _fn::_ keys are refused. A secret is one wherever an alias repeats it.

## env encrypt

Reads a secret as *set --secret* does, and prints it encrypted, as a value to
paste after a key. Only this environment can decrypt it, so create that first,
with *env init*. Nothing is saved.

## Rotators

A rotator keeps its stored state through *edit*, *set* and *rm*, whatever the new
text says, unless *--replace-state* is given. See *escfs-rotation*(7).

## Another user's environment

A user could make a name first, to be handed the secrets meant for it. So if the
environment has a foreign owner, *import* and *apply* are refused without
*--allow-foreign-owner*. So is a *set* or *edit* that adds a secret, or an import that
the environment's owner cannot open.

An owner is foreign unless it is you, root or the owner of the store or of a trusted
project that holds the environment. A project is trusted if it belongs to one of the
first three or to its org's owner, or if root gave it to its owner with *escfs env access*
_ORG_/_PROJECT_/ *--owner* _USER_. What you create in any other project takes the org's
default ACL, and not the project's.

# WHAT BECOMES A SECRET

*set* and *import* judge each value by its keys and its text.

Secret
	A key with a word such as _password_, _pw_, _secret_, _token_, _api_key_ or
	_credentials_, and what lies below one. A key such as _SMTPPASS_ or _REDIS_AUTH_,
	unless its value is a switch such as _true_ or _none_. The _value_ beside a _name_
	that is such a key. Text that holds a private key, a URL with a password, a
	setting such as _Pwd=..._ or _--password ..._, or a token with a known prefix or
	of random characters.

Plain
	Booleans, numbers, a few plain words, host names and addresses.

Anything else, such as a URL, a path or a sentence
	Plain for *set*, where you typed it, and secret for *import*. Under a key such
	as _STRIPE_KEY_, secret for both.

A key that only describes a secret, such as _tokenTTL_, _secretName_ or
_PASSWORD_FILE_, does not count if its value is a word, a path or a URL, and
_sortKey_ does not count at all. A secret with references in it is stored as an _fn::join_ of
secrets and references. All this is an estimate: use *--secret* when you know.

# EXAMPLES

```
escfs env import myorg/app/prod .env
escfs env set myorg/app/prod db.host db1 db.port 5432
escfs env set myorg/app/prod db.password --secret
escfs env set myorg/app/prod tls.keystore --secret -f app.p12
escfs env set myorg/app/prod 'imports[0]' lib/base
escfs env rm myorg/app/prod db.port
echo "  token: $(escfs env encrypt myorg/app/prod)" >> prod.yaml
```

# SEE ALSO

*escfs*(1), *escfs-language*(5), *escfs-rotation*(7), *escfs-security*(7)
