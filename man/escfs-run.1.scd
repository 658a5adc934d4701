escfs-run(1)

# NAME

escfs-run - run a program with an environment's variables and files

# SYNOPSIS

*escfs run* [*-i*] [*--watch*] _REF_ *--* _COMMAND_ [_ARG_...]++
*escfs run* [*-i*] [*--watch*] *--env* _REF_... *--* _COMMAND_ [_ARG_...]

# DESCRIPTION

*run* starts _COMMAND_ with the environment's _environmentVariables_ added to your own,
and hides secrets in the command's output. It needs no mount.

```
escfs run myorg/app/prod@stable -- ./server --port '${http.port}'
```

With *--watch*, the command is restarted whenever its values change:

```
escfs run --watch myorg/app/prod@stable -- ./worker
```

Each member of _files_ is written to a private file, and a variable of the same name
holds the file's path. The files are removed when the command ends, even after SIGKILL.

_COMMAND_ is looked up on your own PATH. _REF_ names an environment; see *escfs*(1).
*env run* is the same command.

# OPTIONS

*--env* _REF_
	Names the environment, and may be repeated. Each environment is merged over those
	before it, as imports are.

*-i*, *--interactive*
	Lets the command write to the terminal, and hides no secrets. Without *-i* the
	command writes to pipes.

*-l*, *--lifetime* _DURATION_
	As in *escfs-open*(1). It is refused with *--watch*.

*--watch*
	Restarts the command when its variables, its _files_ or its arguments change, and
	only then.

These options go with *--watch*:

*--grace* _DURATION_
	The time between TERM and KILL when the command is stopped. The default is 10s.

*--signal* _NAME_
	Sends this signal instead of restarting. First, each changed member of _files_ is
	replaced atomically at the same path. The command keeps the variables and arguments
	that it started with, and escfs warns if those have changed.

*--ttl* _DURATION_
	How long a provider's result is reused; see *escfs-mount*(1). The default is 60s.

*--stale* _DURATION_
	How much longer that result is used while the provider is unreachable. This is off
	by default.

# VALUES IN ARGUMENTS

In an _ARG_, *${*_PATH_*}* becomes the value at that path, and *$$* becomes *$*. Other
users can see a process's arguments, so pass secrets as variables or files.

If the environment has no such value, text that is meant for a shell is left alone. That
covers the name of a variable that is set, as in _${HOME}_, and forms such as _${1}_ and
_${X:-y}_. Anything else is an error. An argument with a malformed *${* is passed
unchanged.

# SECRETS IN THE OUTPUT

On standard output and standard error, each secret string of the environment is replaced
by _[secret]_, even if it spans lines or writes.

[[ *Form of the secret*
:< *Hidden*
|  as it is
:  yes, unless it has only one or two bytes
|  one line of it
:  if the line has 16 bytes or more
|  JSON-escaped
:  yes
|  URL-encoded
:  yes, whether wholly or partly
|  base64
:  yes, also inside longer base64 with lines of 60, 64 or 76 digits
|  another encoding, or two at once
:  no

Encoded forms are recognized for secrets of up to 64 KiB, until those forms add up to
4 MiB.

Output is passed on at once, except for an ending that could be the start of a secret.
After half a second without output, that ending is shown too if it is at most three bytes
and at most a quarter of the secret. A longer one waits for more output, or for the
command to end.

With *--watch*, the secrets of every set of values that the command has had stay hidden.
If a value that the command has becomes a secret, it is hidden from then on.

# SIGNALS AND RESTARTS

escfs forwards HUP, INT, QUIT, TERM, USR1, USR2, ALRM, WINCH and PWR to the command. If
escfs is killed, so is the command. When escfs is pid 1, it reaps orphans.

With *--watch*, the command runs in a process group of its own. The group is given the
terminal when it reads from it, or at once with *-i*. The whole group ends before the next
command starts or escfs exits, in these steps:

. The command is sent TERM.
. The rest of the group is sent TERM when the command has ended, after two seconds, or after half of *--grace*, whichever comes first.
. Whatever is left after *--grace* is sent KILL.

If the command ends by itself or from a forwarded signal, escfs exits with its status.

An outage leaves the command running. Losing access stops it, and so does a token that
has expired or been removed. *escfs-watch*(1) lists the cases.

# VARIABLES FROM IMPORTS

Some variables make a program run other code. escfs refuses such a variable if it comes
from an import whose owner is neither root nor the owner of _REF_, because the import's
owner could then run code as you. The error names the variable and the import.

To accept the variable, write its name in _REF_ itself, in the same section. Its value may
refer to the import's, as in _${imports["lib/base"].environmentVariables.PATH}_.

[[ *Kind*
:< *Refused variables*
|  loaders
:  LD\_\*, DYLD\_\*, GLIBC_TUNABLES, GCONV_PATH, OPENSSL_CONF and the like
|  search paths
:  PATH, HOME, TMPDIR, XDG_CONFIG_HOME and the like
|  shells
:  BASH\_\*, ENV, IFS, SHELL, SHELLOPTS, ZDOTDIR, prompts
|  interpreters
:  PYTHONPATH, NODE_OPTIONS, PERL5OPT, RUBYOPT, JAVA_TOOL_OPTIONS and those of other languages
|  commands of tools
:  EDITOR, PAGER, GIT_SSH_COMMAND, GIT_CONFIG\*, npm_config\_\* and the like

The rule covers _environmentVariables_ and _files_. It also covers an object that _REF_
takes from such an import by a reference, or computes from the import's values with
_fn::fromJSON_ or a provider. It applies to *run*, *export*, the formats *shell*, *dotenv*,
*docker*, *systemd* and *k8s-secret*, a mount's _.esc/env.\*_ files, and the API's sessions.

- ENV is refused even with the value _production_, because an interactive *sh* would then
  run _./production_.
- npm's _color_, _fund_, _loglevel_, _progress_, _unicode_ and _update_notifier_ settings
  are allowed.
- A program's own configuration, such as KUBECONFIG, is allowed, although it can name
  commands too.
- Pulumi Cloud has no owners, so nothing is refused when it is the store.

# EXIT STATUS

The command's status, or 128 plus the number of the signal that killed it. If escfs itself
fails, the status is 1 or 2.

# FILES

The members of _files_ are written with mode 0600 to a new directory, _escfs-XXXXXX_. Each
is named _file-N_ with the extension of its key, as in _file-1.json_.

The directory is made in the first of $XDG_RUNTIME_DIR, /dev/shm, /run, $TMPDIR and /tmp
that is a tmpfs or a ramfs and that no other user controls. If there is none, escfs fails.
A tmpfs can be swapped out, so encrypt any swap.

# SEE ALSO

*escfs*(1), *escfs-open*(1), *escfs-watch*(1), *escfs-language*(5), *escfs-security*(7)
