import os

import redis

client = redis.Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)
client.ping()


def main(params):
    name = params.get("name", "world")
    client.set("redis-py", f"Hello, {name}")
    return {"greeting": client.get("redis-py")}
