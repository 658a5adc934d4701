escfs-open(1)

# NAME

escfs-open - read, run with, compare and apply environments

# SYNOPSIS

*escfs open* _REF_ [_PATH_] [*-f* _format_] [*--name* _NAME_]++
*escfs run* [*-i*] [*--watch*] _REF_ *--* _COMMAND_ [_ARG_...]++
*escfs run* [*-i*] [*--watch*] *--env* _REF_... *--* _COMMAND_ [_ARG_...]++
*escfs eval* _FILE_ [*--dir* _DIR_] [*--check*] [*-f* _format_]++
*escfs apply* _DIR_ _ORG_ [*--dry-run*] [*--tag* _NAME_]++
*escfs env get* _REF_ [_PATH_] [*--value* _format_ | *--definition*]++
*escfs env diff* _REF_ [_REF2_ | *@*_version_] [*-f* _format_ | *--definition*]

# DESCRIPTION

*escfs*(1) describes _REF_. A _PATH_ is written as _db.hosts[0]_ or
_labels["a.b"]_. *open* and *run* are also *env open* and *env run*. Like *esc*,
they take *-l* (*--lifetime*) with a duration such as _1h30m_. On a store of escfs,
it only sets _${context.pulumi.openDuration}_.

# OPEN

Prints the values, secrets included. A path that is not there is an error, which
offers the nearest key. The formats of *-f* (*--format*):

[[ *json*
:[ the default: keys in byte order, numbers as their text
|  *yaml*
:  block style
|  *string*
:  as _fn::toString_, with a final newline
|  *detailed*
:  JSON with each value's secret flag and the place that defines it
|  *flat-json*
:  one object of strings, for Terraform's _external_ data source
|  *k8s-secret*
:  the manifest of a Kubernetes Secret; *open* only
|  *shell*
:  export KEY="value", for *eval* or *.* in a POSIX shell
|  *dotenv*
:  KEY="value", for python-dotenv, Node's dotenv, direnv and Compose; never for a shell
|  *docker*
:  KEY=value, for *docker --env-file*
|  *systemd*
:  KEY="value", for _EnvironmentFile=_

JSON cannot carry bytes that are not UTF-8, so *json*, *detailed* and *flat-json*
fail and name the key. Encode such a value with _fn::toBase64_, or use *yaml* or
*string*.

## Variables

*shell*, *dotenv*, *docker* and *systemd* hold the members of _environmentVariables_
and then of _files_, except arrays and objects. With a _PATH_ they hold the scalars
of that object.

Each of _files_ is written to a private directory (see FILES), and its variable
holds the path. That directory stays until you remove it or the machine
restarts.

A mount has the same text in _.esc/env.sh_, _env.dotenv_, _env.docker_ and
_env.systemd_. There a variable of _files_ holds the value's path in the mount,
under the same tag, or _/dev/null_ for a null.

A format gives its readers each value unchanged and executes nothing, or fails
and names the key. In a mount the open fails with EIO, and the key is in
_.esc/errors_. A value that is refused can go under _files_. No format takes a
NUL byte, and only *shell* takes a value that is not UTF-8. They also refuse:

*shell*
	A name that is no identifier, or whose value a shell evaluates: prompts such
	as PS1, and counters such as OPTIND unless set to a number. A shell still
	treats its own variables in its own way: bash will not set UID.

*dotenv*
	A name with anything but letters, digits, \_, . and -. A value with
	_${NAME}_ or _${NAME:-text}_, which python-dotenv expands in any quotes. A
	value that no quoting gives to every parser, such as one with ', " and #, or
	with ' and _$NAME_.

*docker*
	Names as in *dotenv*. A value with a newline or a final carriage return. A
	line over 64 KiB.

*systemd*
	A name that is no identifier. A value with a byte order mark or a Unicode
	noncharacter. A variable over 128 KiB.

*dotenv* uses only the escapes \\n and \\r. A value with _$NAME_, a double quote or
a backslash is in single quotes where that works; some have no quotes. Single
quotes may span lines, and direnv 2.32 then refuses the file.

## Variables from imports

Some variables make a program run other code. They are refused when they come from
an import that belongs to neither root nor the owner of _REF_, since that import's
owner could then run code as you. The error names the variable and the import.

[[ loaders
:[ LD\_\*, DYLD\_\*, GLIBC_TUNABLES, GCONV_PATH, OPENSSL_CONF and the like
|  search paths
:  PATH, HOME, TMPDIR, XDG_CONFIG_HOME and the like
|  shells
:  BASH\_\*, ENV, IFS, SHELL, SHELLOPTS, ZDOTDIR, prompts
|  interpreters
:  PYTHONPATH, NODE_OPTIONS, PERL5OPT, RUBYOPT, JAVA_TOOL_OPTIONS and those of other languages
|  commands of tools
:  EDITOR, PAGER, GIT_SSH_COMMAND, GIT_CONFIG\*, npm_config\_\* and the like

ENV is refused even as _production_, since an interactive *sh* would then run
_./production_. npm's _color_, _fund_, _loglevel_, _progress_, _unicode_ and
_update_notifier_ settings are allowed.

This holds for _environmentVariables_ and _files_, in *run*, *export*, these four
formats, *k8s-secret*, a mount's _.esc/env.\*_ and the API's sessions. It also
holds for an object that _REF_ takes from such an import by a reference, or
computes from its values with _fn::fromJSON_ or a provider.

To accept a variable, write its name in _REF_ itself, in the same section. Its value
may refer to the import's, as _${imports["lib/base"].environmentVariables.PATH}_
does.

A program's own configuration, such as KUBECONFIG, is not refused, though it can
name commands too. Against Pulumi Cloud, which has no owners, nothing is refused.

## Terraform and Kubernetes

*flat-json* has a member for each scalar at or below _PATH_, which must be an
object or an array. Keys and indexes are joined by dots, as in _db.hosts.0_, and
nulls are left out. It refuses two values with one key.

*k8s-secret* holds _environmentVariables_ and the contents of _files_, and fails
if there are none. With a _PATH_ it holds that value, with the keys of
*flat-json*. Values may be any bytes, up to 1 MiB in all. A key has up to 253
letters, digits, \_, . and -, is not a lone dot, and does not start with two.

*--name* _NAME_
	The Secret's name. The default is _PROJECT_-_ENV_ in lower case, with a
	hyphen for each run of other characters than letters and digits. It is the
	same at every version.

# RUN

Runs _COMMAND_, found on your own PATH, with the environment's variables and
_files_ added to yours. The exit status is the command's, or 128 plus the signal
that killed it. If escfs itself fails, it is 1 or 2.

With several *--env*, each environment is merged over those before it, as imports
are.

HUP, INT, QUIT, TERM, USR1, USR2, ALRM, WINCH and PWR are forwarded. If escfs is
killed, so is the command. The files are removed when the command ends, even
after SIGKILL. As pid 1, escfs reaps orphans.

## Arguments

*${*_PATH_*}* in an _ARG_ becomes that value, and *$$* becomes *$*. Other users
can see a process's arguments, so pass secrets as variables or files.

Where there is no such value, text that is meant for a shell stays as it is: the
name of a variable that is set, as in _${HOME}_, or a form such as _${1}_ or
_${X:-y}_. Anything else is an error. An argument with a malformed *${* is
passed whole.

## Secrets in the output

Each secret string of the environment is replaced by _[secret]_ on standard
output and standard error, also across lines and writes. So is each line of one
that has 16 bytes or more. Secrets of one or two bytes are not recognized.

A secret is also hidden when it is JSON-escaped, wholly or partly URL-encoded, or in
base64, even inside longer base64 with lines of 60, 64 or 76 digits. That holds for
secrets of up to 64 KiB, until their encoded forms come to 4 MiB. Other encodings,
and two at once, are not recognized.

Output is passed on at once, but for an ending that could still become a secret.
After half a second of quiet that shows too, if it is at most three bytes and a
quarter of the secret. A longer one waits for more output, or for the end.

The command writes to pipes. *-i* (*--interactive*) leaves it the terminal, and
hides nothing.

## Watching

With *--watch*, the command is restarted when its variables, its _files_ or its
arguments change, and only then. When the command ends by itself or from a
forwarded signal, so does escfs, with its status.

The command has a process group of its own, and the whole group ends before the
next command starts or escfs exits. The command is sent TERM first. The rest of
the group gets it when the command has ended, or after two seconds or half the
grace, whichever is soonest. What is left after the grace is sent KILL. The group
is given the terminal when it reads from it, or at once with *-i*.

The secrets of every set of values that the command has had stay hidden, and a
value that it has is hidden from when it turns secret. An outage leaves the command
running. A revocation stops it, and so does a token that has expired or been
removed; see
*escfs-watch*(1). *--lifetime* is refused.

*--grace* _DURATION_
	The time between TERM and KILL; by default 10s.

*--signal* _NAME_
	Does not restart. Each of _files_ that changed is replaced in one step at
	the same path, and the command is then sent this signal. It keeps the
	variables and arguments that it started with; a warning says if they changed.

*--ttl* _DURATION_, *--stale* _DURATION_
	As the mount's options, and by default 60s and off.

# EVAL

Evaluates a file without a store, and prints as *open* does. _FILE_ may be *-*.
The import _P_/_N_ is _DIR_/_P_/_N_.yaml, _P_/_N_@_tag_ is
_DIR_/_P_/_N_@_tag_.yaml, and a bare _N_ is _DIR_/_N_.yaml or else
_DIR_/default/_N_.yaml. _DIR_ is by default the directory of _FILE_. A tag that
has no file of its own stands for the plain file, as after *apply --tag*.

There is no key, so a file that holds ciphertext needs *--check*, which shows
such values as _[unknown]_, shows other secrets as _[secret]_, and writes no
_files_.

# APPLY

Saves each _DIR_/_P_/_N_.yaml that has changed as _ORG_/_P_/_N_, imports first,
all or none. It creates what is missing, deletes nothing, and prints a line for
each environment.

Names that start with a dot are ignored. So are, with a warning,
_N_@_tag_.yaml and whatever is not at _P_/_N_.yaml. _P_/_N_.yml is an error. So is
an empty file for an environment that has content; write _values: {}_ to remove every value.

*--dry-run*
	Checks everything, saves nothing, and shows a diff of each definition.

*--tag* _NAME_
	Points the tag at each environment's latest revision. Files of the same
	folder may import it.

*--allow-plaintext*
	Accepts secrets that are not encrypted. Without it, seal them with *escfs
	env encrypt*, or start from *escfs env get --definition*.

*--allow-foreign-owner*
	Accepts an environment that has a foreign owner; see *escfs-edit*(1).

# ENV GET

Shows, as Markdown, the value at _PATH_, its definition as it was written, and
where it is defined, but not what it overrides. No provider runs: their results are _[unknown]_. A _PATH_
may enter a call, and one that starts with _imports_ addresses that list. One that
leads to nothing is an error.

*--value* _format_
	Only the value, in a format of *open*. The paths of _files_ are _[unknown]_.

*--definition*
	Only the definition. This takes just *r* on the environment; values take *rx*.

*--show-secrets*
	Shows secrets in place of _[secret]_ and ciphertext. For a definition this
	takes *rwx*.

# ENV DIFF

Compares the values and the definitions of _REF_ with those of the second
reference, by default the latest revision. Parts that are equal print nothing,
and the exit status is 0 either way. Imports that are not pinned are read as
they are today, on both sides.

A secret is _[secret]_, or _[secret, changed]_ if it differs from what was in
its place. Encrypting it again is no change, and moving it to an import changes
no value. Where that cannot be told, as for a secret inside a call when you may
not decrypt the definition, it is _[secret, changed or re-encrypted]_.

*-f*, *--format* _format_
	One plain unified diff of the values. *detailed* has no places unless
	secrets are shown.

*--definition*
	One plain unified diff of the definitions.

*--path* _PATH_
	Only what is at that path, which one side at least must have.

*--show-secrets*
	As for *env get*.

# FILES

_files_ are written with mode 0600 to a new directory _escfs-XXXXXX_, in the
first of $XDG_RUNTIME_DIR, /dev/shm, /run, $TMPDIR and /tmp that is a tmpfs or a
ramfs and that no other user controls. With none, the command fails. A tmpfs can
be swapped out, so encrypt any swap.

Each is named _file-N_, with the extension of its key, as in _file-1.json_.

# EXAMPLES

```
eval "$(escfs open myorg/app/dev -f shell)"
escfs run myorg/app/prod@stable -- ./server --port '${http.port}'
escfs env diff myorg/app/prod@stable
escfs open myorg/app/prod@stable -f k8s-secret | kubectl apply -f -
```

Check a folder without a key, then release it:

```
escfs eval envs/app/prod.yaml --dir envs --check
escfs apply envs myorg --dry-run
escfs apply envs myorg --tag stable
```

# SEE ALSO

*escfs*(1), *escfs-language*(5), *escfs-security*(7)
