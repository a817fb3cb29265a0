"""The interpreter may not know a value, but what it knows is what Node computes."""

import json
import random
from pathlib import Path

import pytest

from tests.languages.typescript import node
from tests.languages.typescript.interpreter.following import UNKNOWN, followed, shown

PROGRAMS = (Path(__file__).parent / "programs.txt").read_text().splitlines()
RUNNER = """
const results = [], plain = (_, it) => (it === undefined ? "<undefined>" : it);
(async () => {
  for (const [source, flags] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
    const seen = [];
    new Function("show", "flags", source)(it => seen.push(JSON.parse(JSON.stringify(it, plain))), flags);
    await new Promise(setImmediate);
    results.push(seen);
  }
  console.log(JSON.stringify(results));
})();
"""


def in_node(folder, runs):
    done = node.run(folder, "-e", RUNNER, stdin=json.dumps(runs))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.download
def test_written_programs_give_what_node_gives(tmp_path):
    expected = in_node(tmp_path, [(it, []) for it in PROGRAMS])
    results = {(it, name): shown(it, name=name) for it in PROGRAMS for name in ("main.js", "main.ts")}
    truths = dict(zip(PROGRAMS, expected, strict=True))
    assert {key: (it, truths[key[0]]) for key, it in results.items() if it != truths[key[0]]} == {}


def generated(seed):
    """A program whose paths depend on three flags that the interpreter does not know."""
    chance = random.Random(seed)

    def value():
        return chance.choice(
            ["a", "b", "o.p", "1", "2", "a + 1", "list.length", f"(flags[1] ? a : {seed % 7})"]
        )

    def test():
        flag = f"flags[{chance.randrange(3)}]"
        return chance.choice([flag, flag, f"!{flag}", f"{value()} < 2", f"{flag} && a === 1", f"{flag} || b"])

    def block(depth, jumps):
        return "{ " + " ".join(statement(depth, jumps) for _ in range(chance.randint(1, 2))) + " }"

    def statement(depth, jumps):
        simple = [f"{it} = {value()};" for it in ("a", "b", "o.p")] + [f"list.push({value()});"]
        if depth == 0:
            return chance.choice([*simple, *jumps])
        depth, looping = depth - 1, [*jumps, "break;", "continue;"]
        return chance.choice([
            lambda: chance.choice(simple),
            lambda: f"if ({test()}) {block(depth, jumps)}",
            lambda: f"if ({test()}) {block(depth, jumps)} else {block(depth, jumps)}",
            lambda: f"for (const x of [1, 2]) {block(depth, looping)}",
            lambda: f"for (let i = 0; i < flags[2] * 3; i++) {block(depth, looping)}",
            lambda: f"b = (() => {{ {block(depth, ['return a;', 'return 5;'])} return 6; }})();",
            lambda: f"try {block(depth, [*jumps, 'throw 1;'])} catch {block(depth, jumps)}",
            lambda: f"try {block(depth, jumps)} finally {block(depth, [])}",
            lambda: f"switch (flags[0]) {{ case 0: {block(depth, [*jumps, 'break;'])} "
            f"default: {block(depth, jumps)} }}",
        ])()  # fmt: skip

    return f"let a = 0, b = 1; const o = {{p: 2}}, list = []; {block(3, [])} show([a, b, o.p, list]);"


def allows(read, actual):
    if isinstance(read, frozenset):
        return UNKNOWN in read or str(actual) in read
    if not isinstance(read, list):
        return read in (UNKNOWN, actual)
    ends = {0}
    for element in read:
        options = element if isinstance(element, frozenset) else ()
        taken = {it + 1 for it in ends if it < len(actual) and allows(element, actual[it])}
        if "<absent>" in options:
            taken |= (
                set(range(min(ends, default=len(actual) + 1), len(actual) + 1))
                if UNKNOWN in options
                else ends
            )
        ends = taken
    return len(actual) in ends


@pytest.mark.download
def test_what_is_known_after_unknown_conditions_holds_on_every_path(tmp_path):
    programs = [generated(seed) for seed in range(400)]
    runs = [(it, [n & 1, n >> 1 & 1, n >> 2]) for it in programs for n in range(8)]
    read = {it: followed(it, name="main.js") for it in programs}
    assert all(len(it) == 1 and len(it[0]) == 1 for it in read.values())  # shown once, under no condition
    results = zip(runs, in_node(tmp_path, runs), strict=True)
    wrong = {
        source: (read[source], actual)
        for (source, _), [actual] in results
        if not allows(read[source][0][0], actual)
    }
    assert sorted(wrong.items(), key=lambda it: len(it[0]))[:3] == []
    assert sum(isinstance(it[0][0][0], int) for it in read.values()) > 150
