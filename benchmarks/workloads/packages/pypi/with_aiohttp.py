import os

import aiohttp


async def main(params):
    name = params.get("name", "world")
    async with aiohttp.ClientSession() as session, session.get(os.environ["SERVICE_URL"]) as response:
        return {"greeting": f"{await response.text()}, {name}"}
