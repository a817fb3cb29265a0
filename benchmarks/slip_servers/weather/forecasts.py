import os

import httpx

BASE = os.environ.get("WEATHER_URL", "https://weather.example").rstrip("/")


async def fetch(path: str) -> dict:
    async with httpx.AsyncClient(timeout=10) as client:
        return (await client.get(f"{BASE}/{path}")).json()
