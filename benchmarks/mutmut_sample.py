"""Reads `mutmut results --all true`, and prints a seeded sample of the mutants' names."""

import random
import sys


def main() -> None:
    size, seed = map(int, sys.argv[1:])
    names = sorted(name for line in sys.stdin if (name := line.strip().partition(": ")[0]).startswith("conf"))
    print(*random.Random(seed).sample(names, min(size, len(names))), sep="\n")


if __name__ == "__main__":
    main()
