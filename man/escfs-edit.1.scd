escfs-edit(1)

# NAME

escfs-edit - create and change environments from the command line

# SYNOPSIS

*escfs env init* _REF_ [*-f* _FILE_]++
*escfs env edit* _REF_ [*--editor* _COMMAND_] [*--show-secrets*] [*-f* _FILE_]++
*escfs env set* _REF_ _PATH_ [_VALUE_] [_PATH_ _VALUE_]... [_flags_]++
*escfs env rm* _REF_ [_PATH_]... [*-y*]++
*escfs env import* _REF_ _FILE_ [_flags_]++
*escfs env encrypt* _REF_ [*-f* _FILE_]

# DESCRIPTION

A save checks the definition and its imports, encrypts each _fn::secret_, and
makes one revision. Once it has returned, it survives a crash or a loss of
power. Any _FILE_ may be *-* for standard input.

A _PATH_, such as _db.hosts[0]_ or _labels["a.b"]_, starts under _values_,
except that _imports_ is the list of imports.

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

## env set

Sets each _PATH_, making what is missing on the way. New keys go last, and an
index equal to a list's length appends. _VALUE_ is YAML, in which _${x}_ is a
reference. Put *--* before a value that starts with a dash.

*--string*
	Takes the value as text. _${x}_ is still a reference, and _$$_ is _$_.

*--secret*
	Encrypts exactly the bytes given. With no _VALUE_, it prompts without echo,
	or reads standard input and drops the newline after a single line of text.
	Prefer these: other users can see a command's arguments.

*--plaintext*
	Stores the value in clear. Without it, a secret, inherited or not, stays a
	secret, as with *--secret*, and a random-looking string is refused if its
	key contains _pass_, _pwd_, _secret_ or _token_. While an environment with
	imports does not open, a new key needs this flag or *--secret*.

*-f*, *--file* _FILE_
	Takes the value from a file, final newline included. Only a secret may be
	binary.

## env rm

Removes each _PATH_. Indexes mean the list as it was before the command. An
emptied parent stays as _{}_ or _[]_. A missing key is a warning, and if all are
missing there is no revision.

With no _PATH_, deletes the environment with its revisions and tags, once you
have typed its name or given *-y* (*--yes*). Its audit log stays. Environments
that import it fail from then on.

## env import

Merges a .env, JSON or YAML file into the environment, creating it if need be.
Mappings merge key by key; anything else is replaced. Values read back exactly,
with _$_ as text. The file is UTF-8, or UTF-16 with a byte order mark. Of
repeated keys, the last counts.

Every string that is not empty becomes a secret. So does any scalar that replaces
a secret, or lies under a key with _pass_, _pwd_, _secret_ or _token_ in it.

*--plaintext*
	Makes no secrets.

*--path* _PATH_
	Where the values go. The default is _environmentVariables_ for a .env file,
	and otherwise the top level.

*--format* dotenv|json|yaml
	Overrides what the file's name, or else its text, suggests.

*--dry-run*
	Prints the definition with its new secrets hidden, and saves nothing.

A .env file has lines of _NAME_=_VALUE_, with an optional _export_. All values
are strings, and no variable is expanded.
An unquoted value ends with its line or at a # after a blank, and loses the
blanks at its ends. A value in single quotes, double quotes or backquotes may
span lines. In double quotes, a backslash escapes _n_, _r_, _t_, _$_, a double
quote, a backquote and itself.

A YAML number that JSON would not allow, such as _007_, is imported as a string,
with a warning. Aliases, custom tags, further documents and _fn::_ keys are refused.

## env encrypt

Reads a secret as *set --secret* does, and prints it encrypted, as a value to
paste after a key. Only this environment can decrypt it, so create that first,
with *env init*. Nothing is saved.

## Rotators

A rotator keeps its stored state through *edit*, *set* and *rm*, whatever the new
text says, unless *--replace-state* is given. See *escfs-rotation*(7).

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
