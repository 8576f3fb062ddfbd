from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Person(BaseModel):
    name: str


@app.post("/")
def greet(person: Person):
    return {"greeting": f"Hello, {person.name}"}
