"""Reads `mutmut results --all true`, and prints a seeded sample of the mutants' names."""

import random
import sys

SEED = 0


def main() -> None:
    names = sorted(name for line in sys.stdin if (name := line.strip().partition(": ")[0]).startswith("conf"))
    print(*random.Random(SEED).sample(names, min(int(sys.argv[1]), len(names))), sep="\n")


if __name__ == "__main__":
    main()
