"""Definitions to evaluate. Each workload is a folder with env.yaml and its imports."""

import random
import string
from pathlib import Path
from typing import Iterable, Iterator

Files = Iterator[tuple[str, str]]


def noise(source: random.Random, length: int) -> str:
    return "".join(source.choices(string.ascii_lowercase, k=length))


def definition(imports: Iterable[str], lines: Iterable[str]) -> str:
    listed = "".join(f"  - {name}\n" for name in imports)
    body = "".join(f"  {line}\n" for line in lines)
    return (f"imports:\n{listed}" if listed else "") + f"values:\n{body}"


def typical(source: random.Random) -> Files:
    """A service with five backends: about 100 values, some interpolated, a few secret."""
    backends = ["postgres", "redis", "kafka", "smtp", "s3"]
    variables = ["environmentVariables:"]
    for name in backends:
        fields = [f'  setting{n}: "{noise(source, 10)}"' for n in range(11)]
        fields += [
            f'  host: "{noise(source, 8)}.example.com"',
            f"  port: {source.randrange(1024, 10000)}",
            f'  address: "${{{name}.host}}:${{{name}.port}}"',
            "  token:",
            f'    fn::secret: "{noise(source, 24)}"',
        ]
        yield f"backend/{name}", definition([], [f"{name}:", *fields])
        variables += [f'  {name}_{n}: "${{{name}.setting{n}}}"' for n in range(3)]
        variables += [
            f'  {name}_url: "tcp://${{{name}.token}}@${{{name}.address}}"',
            f"  {name}_json:",
            f'    fn::toJSON: "${{{name}}}"',
        ]
    yield "env", definition([f"backend/{name}" for name in backends], variables)


def wide(source: random.Random, groups: int) -> Files:
    """One environment, in groups of 100 values, of which a fifth refer to others."""

    def reference() -> str:
        return f"${{g{source.randrange(groups):04}.k{source.randrange(80):02}}}"

    def lines() -> Iterator[str]:
        for group in range(groups):
            leaves = [f' "{noise(source, 16)}"' for _ in range(59)]
            leaves += [f" {source.randrange(100000)}" for _ in range(15)]
            leaves += [source.choice([" true", " false"]) for _ in range(5)]
            leaves += [f'\n      fn::secret: "{noise(source, 24)}"']
            leaves += [f' "{reference()}"' for _ in range(10)]
            leaves += [f' "https://{noise(source, 8)}/{reference()}"' for _ in range(10)]
            yield f"g{group:04}:"
            yield from (f"  k{index:02}:{leaf}" for index, leaf in enumerate(leaves))

    yield "env", definition([], lines())


def layers(source: random.Random, depth: int, width: int, keys: int) -> Files:
    """Each environment imports all of the layer below, and adds to one object that all share."""
    below: list[str] = []
    for level in range(depth):
        names = [f"n{level}x{place}" for place in range(width)]
        for name in names:
            own = [f'  k{key}: "{noise(source, 8)}"' for key in range(keys)]
            shared = ["common:", f"  level: {level}", f'  {name}: "${{{name}.k0}}"']
            yield f"layer/{name}", definition(below, [f"{name}:", *own, *shared])
        below = [f"layer/{name}" for name in names]
    yield "env", definition(below, ['top: "${common.level}:${n0x0.k0}"'])


def write_all(folder: Path) -> None:
    source = random.Random(1)
    workloads = {
        "typical": typical(source),
        "wide": wide(source, groups=100),
        "wide10": wide(source, groups=1000),
        "chain": layers(source, depth=100, width=1, keys=9),
        "diamond": layers(source, depth=20, width=2, keys=2),
    }
    for workload, files in workloads.items():
        for name, text in files:
            path = folder / workload / f"{name}.yaml"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
