import os

import httpx

client = httpx.Client(base_url=os.environ["SERVICE_URL"])


def main(params):
    name = params.get("name", "world")
    word = client.get("/word").text
    return {"greeting": f"{word}, {name}"}
