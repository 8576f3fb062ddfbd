import os

from sqlalchemy import create_engine, literal, select

engine = create_engine(os.environ["DATABASE_URL"].replace("postgresql", "postgresql+psycopg", 1))


def main(params):
    name = params.get("name", "world")
    with engine.connect() as connection:
        return {"greeting": connection.scalar(select(literal("Hello, ") + name))}
