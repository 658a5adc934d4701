"""As much of the definition language as a mock of Pulumi Cloud needs, with that service's quirks.

It has imports, `${a.b}`, `fn::secret`, and the made-up `fn::open::echo` and `fn::rotate::echo`,
which give their argument. It shares no code with escfs.
"""

import base64
import hashlib
import json
import re
import struct
import zlib

import yaml

JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
ENVELOPE_HEADER = b"escx" + struct.pack(">I", 1)


class Invalid(Exception):
    def __init__(self, summary, where=None):
        self.diagnostic = {"summary": summary, **({"range": where} if where else {})}


class Number(str):
    """Keeps its spelling."""


def to_json(data):
    if isinstance(data, dict):
        return "{%s}" % ",".join(f"{json.dumps(k)}:{to_json(v)}" for k, v in data.items())
    if isinstance(data, list):
        return "[%s]" % ",".join(map(to_json, data))
    return data if isinstance(data, Number) else json.dumps(data)


def scramble(key, data):
    return bytes(a ^ b for a, b in zip(data, hashlib.shake_128(key).digest(len(data))))


def encrypt(key, text):
    envelope = ENVELOPE_HEADER + scramble(key, key + text.encode())
    return base64.b64encode(envelope + struct.pack(">I", zlib.crc32(envelope))).decode()


def decrypt(key, text):
    plain = scramble(key, base64.b64decode(text)[len(ENVELOPE_HEADER) : -4])
    if not plain.startswith(key):
        raise Invalid("decrypting: invalid ciphertext")
    return plain[len(key) :].decode()


def compose(text):
    try:
        return yaml.compose(text, yaml.SafeLoader)
    except yaml.YAMLError:
        raise Invalid("yaml: did not find expected node content") from None


def members(node):
    return {k.value: v for k, v in node.value} if isinstance(node, yaml.MappingNode) else {}


def secrets_in(node):
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from secrets_in(item)
    for key, value in members(node).items():
        yield from [value] if key == "fn::secret" else secrets_in(value)


def rewrite_secrets(text, rewrite):
    for node in reversed(list(secrets_in(compose(text)))):
        last = members(node).get("ciphertext") if not getattr(node, "flow_style", True) else node
        end = len(text[: last.end_mark.index].rstrip())
        if (new := rewrite(node)) is not None:
            text = text[: node.start_mark.index] + new + text[end:]
    return text


def seal(key, text):
    """Like the service, this takes a secret as it is spelt: `$$` stays two characters."""

    def rewrite(node):
        if isinstance(node, yaml.ScalarNode):
            return "{ciphertext: %s}" % encrypt(key, node.value)

    return rewrite_secrets(text, rewrite)


def unseal(key, text):
    return rewrite_secrets(text, lambda n: json.dumps(decrypt(key, members(n)["ciphertext"].value)))


def imports_of(text):
    """(PROJECT/ENV, version) of each."""
    listed = members(compose(text)).get("imports")
    for item in listed.value if listed else []:
        name, _, version = next(iter(members(item)), item.value).partition("@")
        yield name if "/" in name else f"default/{name}", version or "latest"


def merge(base, top):
    """Of two Values. What is overridden travels in the trace, secrets and all."""
    if base is None:
        return top
    merged = {**top, "trace": {**top["trace"], "base": base}}
    if isinstance(base.get("value"), dict) and isinstance(top.get("value"), dict):
        merged["value"] = merge_members(base["value"], top["value"])
    return merged


def merge_members(base, top):
    return {**base, **{key: merge(base.get(key), value) for key, value in top.items()}}


class Evaluation:
    """`key` is None if secrets stay unknown. `load(name, version)` gives an import's properties."""

    def __init__(self, name, text, key, load, runs_providers):
        self.name, self.key, self.runs_providers = name, key, runs_providers
        self.properties = {}
        for imported in imports_of(text):
            self.properties = merge_members(self.properties, load(*imported))
        for label, node in members(members(compose(text)).get("values")).items():
            self.properties[label] = merge(self.properties.get(label), self.value(node))

    def range(self, node):
        begin, end = (
            {"line": mark.line + 1, "column": mark.column + 1, "byte": mark.index}
            for mark in (node.start_mark, node.end_mark)
        )
        return {"environment": self.name, "begin": begin, "end": end}

    def value(self, node):
        return {**self.content(node), "trace": {"def": self.range(node)}}

    def content(self, node):
        if isinstance(node, yaml.SequenceNode):
            return {"value": [self.value(item) for item in node.value]}
        if isinstance(node, yaml.ScalarNode):
            return self.scalar(node)
        for label, argument in members(node).items():
            if label.startswith("fn::"):
                return self.call(label, argument)
        return {"value": {label: self.value(item) for label, item in members(node).items()}}

    def scalar(self, node):
        kind = node.tag.rpartition(":")[2]
        if kind == "null":
            return {}
        if kind == "bool":
            return {"value": node.value == "true"}
        if not node.style and JSON_NUMBER.fullmatch(node.value):
            return {"value": Number(node.value)}
        if not (reference := re.fullmatch(r"\$\{(.*)\}", node.value)):
            return {"value": node.value.replace("$$", "$")}
        found = {"value": self.properties}
        for step in reference[1].split("."):
            if step not in found.get("value", ()):
                raise Invalid(f'unknown property "{step}"', self.range(node))
            found = found["value"][step]
        return found

    def call(self, function, argument):
        if function == "fn::secret" and isinstance(argument, yaml.ScalarNode):
            return {"value": argument.value.replace("$$", "$"), "secret": True}
        if function == "fn::secret" and self.key:
            text = decrypt(self.key, members(argument)["ciphertext"].value)
            return {"value": text, "secret": True}
        if function == "fn::secret":
            return {"secret": True, "unknown": True}
        if not re.match(r"fn::(open|rotate)::", function):
            raise Invalid(f'unknown function "{function}"', self.range(argument))
        if not self.runs_providers:
            return {"unknown": True}
        if not function.endswith("::echo"):
            raise Invalid(f"{function} could not log in", self.range(argument))
        return self.content(argument)
