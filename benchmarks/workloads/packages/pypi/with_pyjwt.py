import jwt

KEY = "a key for the survey, of 32 bytes or more"


def main(params):
    name = params.get("name", "world")
    token = jwt.encode({"greeting": f"Hello, {name}"}, KEY, algorithm="HS256")
    return jwt.decode(token, KEY, algorithms=["HS256"])
