escfs-language(5)

# NAME

escfs-language - how to write an environment's definition

# DESCRIPTION

A *definition* is a YAML mapping in the language of Pulumi ESC. This one imports a
database's settings, adds a secret, and builds a URL from both:

```
description: The checkout service in production
imports:
  - infra/db@stable
values:
  db:
    password:
      fn::secret: correct horse
  environmentVariables:
    DATABASE_URL: postgres://app:${db.password}@${db.host}/shop
```

Save a definition with the commands of *escfs-edit*(1), or try one without saving it
with *escfs eval*; see *escfs-apply*(1).

A definition has three sections, all optional:

*description*
	A string without references. It is not part of the result.

*imports*
	A list of environments to build on.

*values*
	A mapping from names to values, references and function calls. The names
	*imports*, *context* and *environments* are reserved.

A definition evaluates to an object. An error anywhere in the definition or its
imports fails the whole environment. A warning does not.

# VALUES

A value is null, a boolean, a number, a string, an array or an object. A string is a
sequence of bytes, and may contain NUL. An object's keys are strings, and their order
has no meaning.

Only *true* and *false* are booleans; *yes* and *off* are strings. Quote a version
or a code that looks like a number. Unquoted numbers are normalized, so *1.10* would
read back as *1.1* and *0123* as *83*, and a save refuses to add them.

Two top-level values have a meaning for *escfs run* and other consumers:

*environmentVariables*
	Each scalar member becomes an environment variable. Null gives an empty variable.

*files*
	Each scalar member becomes a file. The variable with the member's name holds the
	file's path.

Consumers skip a member that is an object or an array, so a save warns when it adds one.

# IMPORTS

Each entry of *imports* is _project_*/*_name_, with an optional *@*_tag_ or
*@*_revision_. The imports are merged in order, and *values* is merged over them all:

- Two objects merge key by key.
- In any other case, the later value replaces the earlier one. Arrays are never
  combined, and null does not delete a key.
- Once an object has replaced a value that is not an object, it does not merge with
  any object before that value.

To load an import without merging it, write _project_*/*_name_*: {merge: false}*.

# REFERENCES

In a string, *${*_path_*}* refers to another value. A path is made of names, indexes
and quoted keys, as in *${db.hosts[0]["a.b"]}*. Write *$$* for a literal *$*. Inside
YAML's *[...]* or *{...}*, put quotes around a string that has a reference.

If the string is exactly one reference, the result is the value itself, of any type.
Otherwise each reference is converted to text, as by *fn::toString*.

A reference sees the environment in which it is written, merged over that
environment's imports. It never sees the values of an importer. References may point
forwards, but may not form a cycle.

Three names are built in:

*${imports["*_project_*/*_name_*"]}*
	The result of a direct import. Use this to extend an inherited value.

*${environments.*_project_*.*_name_*}*
	The result of any environment, without merging it.

*${context}*
	Has *currentEnvironment.name* and *rootEnvironment.name*. In a store it also has
	*pulumi.organization.login*, *pulumi.openDuration* and *pulumi.user.login*.
	Through a mount, that user is the one who mounted.

# FUNCTIONS

A function call is a mapping whose only key is the function's name. Arguments are not
converted, so passing a number in place of a string is an error.

## Secrets and providers

*fn::secret:* _string_
	Marks the string as a secret. The string cannot contain references. A save
	replaces it with *{ciphertext: ...}*, and changes nothing else in the text.

	Any value that is computed from a secret is also secret, except a provider's
	result.

*fn::open::*_provider_*:* _inputs_++
*fn::open:* {provider: _name_, inputs: _inputs_}
	Calls a provider and gives its result; see *escfs-providers*(7). Checking a
	definition calls no provider, and shows the result as *[unknown]*.

*fn::rotate::*_rotator_*:* {inputs: _inputs_, state: _state_}++
*fn::rotate:* {provider: _name_, inputs: _inputs_, state: _state_}
	Gives a credential that can be rotated; see *escfs-rotation*(7). A rotation
	writes the new *state* into the definition, with its secrets encrypted.

## Strings and arrays

*fn::join:* [_delimiter_, _strings_]
	Joins an array of strings.

*fn::split:* [_delimiter_, _string_]
	Splits a string into an array. An empty delimiter splits it into characters.

*fn::concat:* [_array_, ...]
	Joins arrays into one array.

*fn::toString:* _value_
	Converts a value to text. Null gives the empty string, an array gives *"a","b"*,
	and an object gives *"key"="value"*.

## Encodings

*fn::toBase64:* _string_++
*fn::fromBase64:* _string_
	Encodes or decodes base64, with the standard alphabet and padding.

*fn::toJSON:* _value_++
*fn::fromJSON:* _string_
	Writes or parses JSON. Keys are written in byte order, and numbers keep their
	spelling.

*fn::toYAML:* _value_
	Writes block-style YAML with an indent of 2, and keys in byte order.

*fn::urlEncode:* _string_
	Percent-encodes every byte except letters, digits and *-.\_~*. Use this for a
	password inside a URL.

## Constraints

*fn::final:* _value_
	Gives the value, and stops importers from overriding it. An importer that tries
	gets a warning, and the value stays.

*fn::validate:* {schema: _schema_, value: _value_}
	Gives the value if it matches the schema, and is an error otherwise.

# SCHEMAS

The schema of *fn::validate* is *true*, *false*, or an object with these JSON Schema
keywords. Other keywords are ignored.

[[ *For*
:< *Keywords*
|  Any value
:  *type* (one of *string*, *number*, *boolean*, *array*, *object*, *"null"*), *const*, *enum*, *anyOf*, *oneOf*, *$defs*, and *$ref* (only *#/$defs/*_name_)
|  Numbers
:  *minimum*, *maximum*, *exclusiveMinimum*, *exclusiveMaximum*, *multipleOf*. The arithmetic is decimal and exact.
|  Strings
:  *minLength* and *maxLength*, in bytes; *pattern*, in RE2's syntax
|  Arrays
:  *prefixItems*, *items*, *minItems*, *maxItems*, *uniqueItems*
|  Objects
:  *properties*, *additionalProperties*, *required*, *dependentRequired*, *minProperties*, *maxProperties*

# DIAGNOSTICS

An error or a warning gives the position, and shows the source line:

```
prod.yaml:7:8: error: unknown key "hots" in "db"; did you mean "host"?
      url: ${db.hots}
           ^
```

The source line is cut off where a secret may start. For a problem in an import that
you may not read, only the position and the kind of problem are shown. At most 100
errors and 100 warnings are listed.

# WHAT A SAVE REFUSES

Some valid YAML does not mean what it appears to mean. A save refuses to add such
text, whether it comes from a command, a mount or the API:

[[ *Refused*
:< *Details*
|  A number that would not read back as typed
:  Examples are _1.10_, _01234_, _1234e56_ and _0x1F_. Quote the text, or write the number that it stands for. _1.0_ gets only a warning. So does a fraction that keeps every digit but gains an exponent, such as _0.00001_.
|  A misplaced top-level key
:  A key that is close to a section's name, such as _value_; a key that belongs under *values*, such as _environmentVariables_; or any unknown key, if there are neither values nor imports.
|  A second *values*
:  In the same YAML document or a later one.
|  A custom tag, or an anchor on a scalar
:  YAML drops both, so _!secret_ would make no secret.
|  An unquoted secret followed by _#rest_
:  YAML takes the rest for a comment. A comment with a space after its # is accepted.
|  A mistyped _fn::secret_
:  A wrong colon or space makes no secret.
|  PEM text whose lines YAML would join
:  Use a block scalar, which starts with |.

The check does not apply to:

- text that the latest revision already has, under the same keys;
- the exact text of one of the last 100 revisions, which is how a REST client rolls back;
- revisions that are already stored;
- *eval*, *env clone*, *env version rollback*, *restore* and *migrate*.

# YAML DETAILS

- The text is UTF-8, or UTF-16 with a byte order mark.
- Aliases, duplicate keys, *.inf* and *.nan* are errors.
- *<<* is an ordinary key, not a merge.
- In double quotes, a surrogate pair of JSON escapes is one character.
- Unknown top-level keys, and YAML documents after the first, are ignored with a
  warning, unless the save refuses them as above.

# LIMITS

[[ *What*
:] *Limit*
|  The size of a definition
:  16 MiB
|  Nesting of YAML or JSON
:  256 levels
|  Nesting of a result
:  512 levels
|  Imports within imports
:  256 levels
|  The memory of one evaluation
:  512 MiB
|  A result, with its references written out
:  512 MiB
|  The arguments of all calls in one evaluation
:  1024 MiB
|  A provider's reply
:  16 MiB, and 30 s
|  Schemas within schemas, including through $ref
:  1024 levels
|  All schema checks in one evaluation
:  50 million steps

The size of a value counts its keys and text, plus 8 bytes for each node. A chain of
references may have any length.

# SEE ALSO

*escfs*(1), *escfs-edit*(1), *escfs-tutorial*(7), *escfs-providers*(7),
*escfs-differences*(7)
