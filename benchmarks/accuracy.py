"""Compares what is read from the real projects of corpus.py with the facts in expected/.

It prints each fact that is not exact, then the table of docs/reference/reading.md.
The exit status is 1 if a fact is wrong. One that is reported as unknown is counted, but is not wrong.
"""

import hashlib
import sys
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal

from corpus import real_projects

import conformance

EXPECTED = Path(__file__).parent / "expected"
Grade = Literal["exact", "unknown", "wrong"]
GRADES: tuple[Grade, ...] = ("exact", "unknown", "wrong")
Comparison = tuple[str, str, Grade]  # the measure, what was compared, and how well it was read


def graded(equal: bool) -> Grade:
    return "exact" if equal else "wrong"


def worst(grades: Iterable[Grade]) -> Grade:
    return max(grades, key=GRADES.index, default="exact")


def fingerprint(text: str | None) -> str | None:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:16] if text else None


def primitives(project: Path) -> dict[str, list[conformance.Primitive]]:
    servers = conformance.inspect(project, config=False).servers
    return {
        kind: [primitive for server in servers for primitive in getattr(server, kind.replace("-", "_"))]
        for kind in ("tools", "resources", "resource-templates", "prompts")
    }


def grade_description(tool: conformance.Primitive, served: dict[str, Any]) -> Grade:
    if "description" in tool.unknown:
        return "unknown"
    return graded(fingerprint(tool.description) == served.get("description"))


def grade_arguments(tool: conformance.Primitive, served: dict[str, Any]) -> Grade:
    if tool.arguments is None:
        return "unknown"
    required, undescribed = served.get("required", []), served.get("undescribed", [])
    grades = [graded({each.name for each in tool.arguments} == {*required, *served.get("optional", [])})]
    for each in tool.arguments:
        agrees = {
            "required": each.required == (each.name in required),
            "description": bool(each.description) == (each.name not in undescribed),
        }
        grades += ["unknown" if field in each.unknown else graded(equal) for field, equal in agrees.items()]
    return worst(grades)


def compare_listing(project: Path, listing: dict[str, Any]) -> Iterator[Comparison]:
    read = primitives(project)
    names = {tool.name for tool in read["tools"] if tool.name}
    for name in sorted(names - {*listing["tools"], *listing.get("conditional-tools", [])}):
        yield "Python tool names", f"{name} (invented)", "wrong"
    for name, served in listing["tools"].items():
        yield "Python tool names", name, graded(name in names)
        # Sources may declare a name twice, on two sides of a condition: each declaration must agree.
        if tools := [tool for tool in read["tools"] if tool.name == name]:
            yield "Python argument lists", name, worst(grade_arguments(tool, served) for tool in tools)
            yield "Python tool descriptions", name, worst(grade_description(tool, served) for tool in tools)
    for kind in ("resources", "resource-templates", "prompts"):
        found = {each.name if kind == "prompts" else each.uri for each in read[kind]}
        for key in listing.get(kind, []):
            yield "Python resources, templates and prompts", key, graded(key in found)


def disagreements(project: Path, labels: dict[str, Any]) -> list[str]:
    try:
        findings = conformance.check(project, config=False, baseline=False).findings
    except conformance.UsageError as error:
        return [str(error)] if labels.get("server", True) else []
    failed = defaultdict(set)
    for finding in findings:
        if finding.status == "fail":
            failed[finding.rule].add(finding.subject)
    read = primitives(project)
    facts = {
        "tools": {tool.name for tool in read["tools"]},
        "templates": {template.uri for template in read["resource-templates"]},
        "not-snake-case": failed["tool-name-snake-case"],
        "broken-files": failed["source-parses"],
        "undescribed-arguments": {
            f"{tool.name}.{argument.name}"
            for tool in read["tools"]
            for argument in tool.arguments or ()
            if not argument.description and "description" not in argument.unknown
        },
    }
    flags = {"server": True, "adapter-loads-data": bool(failed["adapter-data-access"])}
    return [key for key, found in facts.items() if found != set(labels.get(key, []))] + [
        key for key, found in flags.items() if found != labels.get(key, found)
    ]


def compare_labels(project: Path, labels: dict[str, Any]) -> Iterator[Comparison]:
    differing = disagreements(project, labels)
    yield "Java projects", ", ".join(differing), graded(not differing)


def main() -> int:
    projects = real_projects()
    counts: dict[str, Counter[Grade]] = defaultdict(Counter)
    for file, compare in (("python-listings.toml", compare_listing), ("java-labels.toml", compare_labels)):
        for name, expected in tomllib.loads((EXPECTED / file).read_text("utf-8")).items():
            for measure, subject, grade in compare(projects[name], expected):
                counts[measure][grade] += 1
                if grade != "exact":
                    print(f"{grade}: {measure}: {name}: {subject}")
    print("\n| Measure | Compared | Exact | Unknown | Wrong |\n|---|---|---|---|---|")
    for measure, count in counts.items():
        print("|", " | ".join(map(str, [measure, count.total(), *(count[grade] for grade in GRADES)])), "|")
    return int(any(count["wrong"] for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
