from io import BytesIO

from PIL import Image


def main(params):
    name = params.get("name", "world")
    file = BytesIO()
    Image.new("RGB", (64, 64), "red").resize((16, 16)).save(file, "PNG")
    return {"greeting": Image.open(file).width == 16 and f"Hello, {name}"}
