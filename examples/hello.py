def main(params):
    name = params.get("name", "world")
    print("greeting", name)
    return {"greeting": f"Hello, {name}!"}
