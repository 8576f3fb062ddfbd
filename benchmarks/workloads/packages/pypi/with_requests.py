import os

import requests

session = requests.Session()


def main(params):
    name = params.get("name", "world")
    word = session.get(os.environ["SERVICE_URL"], timeout=10).text
    return {"greeting": f"{word}, {name}"}
