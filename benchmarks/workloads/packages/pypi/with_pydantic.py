from pydantic import BaseModel


class Person(BaseModel):
    name: str


def main(params):
    name = params.get("name", "world")
    return {"greeting": f"Hello, {Person(name=name).name}"}
