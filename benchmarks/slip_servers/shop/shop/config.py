import os
from pathlib import Path

NAME = "shop"
HOME = Path(__file__).parent
PAGE_SIZE = int(os.getenv("PAGE_SIZE", "20"))
