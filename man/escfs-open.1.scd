escfs-open(1)

# NAME

escfs-open - print and compare the values of environments

# SYNOPSIS

*escfs open* _REF_ [_PATH_] [*-f* _format_] [*--name* _NAME_]++
*escfs env get* _REF_ [_PATH_] [*--value* _format_ | *--definition*]++
*escfs env diff* _REF_ [_REF2_ | *@*_version_] [*-f* _format_ | *--definition*]

# DESCRIPTION

*open* prints the values of an environment, secrets included. Read one value, load the
environment's variables into your shell, or hand them to Kubernetes:

```
escfs open myorg/app/prod db.password -f string
eval "$(escfs open myorg/app/dev -f shell)"
escfs open myorg/app/prod@stable -f k8s-secret | kubectl apply -f -
```

*env get* and *env diff* are for inspection, and hide secrets. See where a value is
defined, and what has changed since the tag _stable_:

```
escfs env get myorg/app/prod db.password
escfs env diff myorg/app/prod@stable
```

_REF_ names an environment; see *escfs*(1). A _PATH_ names a value in it, such as
_db.hosts[0]_ or _labels["a.b"]_. To give the values to a program, see *escfs-run*(1).

# COMMANDS

## open

Evaluates the environment, and prints all of its values or the one at _PATH_. If _PATH_
does not exist, the error suggests the nearest key. *env open* is the same command.

*-f*, *--format* _format_
	One of the formats under FORMATS. The default is *json*.

*--name* _NAME_
	With *k8s-secret*, the name of the Secret. The default is _PROJECT_-_ENV_ in lower
	case, with a hyphen for each run of characters other than letters and digits. The
	default is the same at every version.

*-l*, *--lifetime* _DURATION_
	A duration such as _1h30m_, as in *esc*. On an escfs store its only effect is to set
	_${context.pulumi.openDuration}_.

## env get

Shows three things as Markdown: the value at _PATH_, its definition as it was written,
and where it is defined. It does not show the values that this one overrides. No
provider is called, so a provider's results appear as _[unknown]_.

A _PATH_ may lead into a function call, and a _PATH_ that starts with _imports_ addresses
the list of imports. A _PATH_ that does not exist is an error.

*--value* _format_
	Prints only the value, in one of the formats of *open*. The paths of _files_ appear
	as _[unknown]_.

*--definition*
	Prints only the definition. This needs just *r* on the environment, whereas values
	need *rx*; see *escfs-access*(1).

*--show-secrets*
	Shows secrets in place of _[secret]_ and ciphertext. Decrypting a definition needs
	*rwx*.

## env diff

Compares the values and the definition of _REF_ with those of a second environment or
version, by default the latest revision. Equal parts print nothing. The exit status is 0
whether or not there are differences.

On both sides, an import that is not pinned is read as it is today.

*-f*, *--format* _format_
	Prints one plain unified diff of the values. *detailed* leaves out source positions
	unless secrets are shown.

*--definition*
	Prints one plain unified diff of the definitions.

*--path* _PATH_
	Compares only what is at that path. At least one side must have it.

*--show-secrets*
	As for *env get*.

Without *--show-secrets*, a secret appears in one of three ways:

[[ _[secret]_
:< It has not changed. Encrypting a secret again is no change, and moving it to an import changes no value.
|  _[secret, changed]_
:  It differs from what was in its place.
|  _[secret, changed or re-encrypted]_
:  escfs cannot tell, as with a secret inside a call when you may not decrypt the definition.

# FORMATS

[[ *Format*
:< *Output*
|  *json*
:  JSON, with keys in byte order and numbers as their text
|  *yaml*
:  YAML in block style
|  *string*
:  the text that _fn::toString_ gives, and a newline
|  *detailed*
:  JSON with each value's secret flag and the position of its definition
|  *shell*
:  export KEY="value", for *eval* or *.* in a POSIX shell
|  *dotenv*
:  KEY="value", for python-dotenv, Node's dotenv, direnv and Compose; never for a shell
|  *docker*
:  KEY=value, for *docker --env-file*
|  *systemd*
:  KEY="value", for _EnvironmentFile=_
|  *flat-json*
:  one object of strings, for Terraform's _external_ data source
|  *k8s-secret*
:  the manifest of a Kubernetes Secret; for *open* only

## Variables

*shell*, *dotenv*, *docker* and *systemd* print the members of _environmentVariables_ and
then those of _files_, leaving out arrays and objects. With a _PATH_, they print the
scalars of the object at that path.

Each member of _files_ is written to a private directory, which *escfs-run*(1) describes,
and its variable holds the file's path. After *open*, that directory stays until you
remove it or the machine restarts.

A mount offers the same text in _.esc/env.sh_, _env.dotenv_, _env.docker_ and
_env.systemd_. There, a variable from _files_ holds the value's path in the mount, under
the same tag, or _/dev/null_ for a null.

These formats and *k8s-secret* refuse a variable such as LD_PRELOAD or PATH if it comes
from another user's import; see *escfs-run*(1).

## Terraform

*flat-json* has one member for each scalar at or below _PATH_, which must be an object or
an array. Keys and indexes are joined by dots, as in _db.hosts.0_. Nulls are left out.

## Kubernetes

*k8s-secret* holds _environmentVariables_ and the contents of _files_, and fails if there
are none. With a _PATH_ it holds that value instead, under the keys that *flat-json* would
use. Values may be any bytes.

# LIMITS OF THE FORMATS

A format delivers each value to its readers unchanged, and never makes them execute
anything. Where it cannot do that, the command fails and names the key. Opening one of a
mount's _.esc/env.\*_ files then fails with EIO, and _.esc/errors_ names the key.

[[ *Format*
:< *Refuses*
|  *json*, *detailed*, *flat-json*
:  Bytes that are not UTF-8. Encode the value with _fn::toBase64_, or use *yaml* or *string*.
|  *flat-json*
:  Two values that would get the same key.
|  *k8s-secret*
:  More than 1 MiB of values in all. A key that is longer than 253 characters, has anything but letters, digits, \_, . and -, is a lone dot, or starts with two dots.
|  *shell*
:  A name that is not an identifier. A variable whose value a shell evaluates: prompts such as PS1, and counters such as OPTIND unless set to a number.
|  *dotenv*
:  A name with anything but letters, digits, \_, . and -. A value with _${NAME}_ or _${NAME:-text}_, which python-dotenv expands in any quotes. A value that no quoting delivers to every parser, such as one with ', " and #, or with ' and _$NAME_.
|  *docker*
:  The names that *dotenv* refuses. A value with a newline or a final carriage return. A line over 64 KiB.
|  *systemd*
:  A name that is not an identifier. A value with a byte order mark or a Unicode noncharacter. A variable over 128 KiB.

None of the four formats for variables takes a NUL byte, and of them only *shell* takes a
value that is not UTF-8. To pass a value that they refuse, put it under _files_.

A shell still treats its own variables in its own way. For example, bash will not set UID.

*dotenv* uses only the escapes \\n and \\r. It puts a value with _$NAME_, a double quote or
a backslash in single quotes where that works, and leaves some such values unquoted. A
value in single quotes may span lines, and direnv 2.32 then refuses the file.

# SEE ALSO

*escfs*(1), *escfs-run*(1), *escfs-apply*(1), *escfs-language*(5), *escfs-recipes*(7),
*escfs-security*(7)
