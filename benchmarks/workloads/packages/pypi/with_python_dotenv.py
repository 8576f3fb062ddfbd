import os

from dotenv import load_dotenv

load_dotenv()


def main(params):
    name = params.get("name", "world")
    return {"greeting": f"{os.environ['WORD']}, {name}"}
