"""As draws.py, for TypeScript and JavaScript servers drawn at random from npm's packages."""

import sys

from corpus import packed
from draws import DRAWS, main

if __name__ == "__main__":
    sys.exit(main(DRAWS.with_name("typescript-draws.toml"), packed))
