from flask import Flask, request

app = Flask(__name__)


@app.post("/")
def greet():
    return {"greeting": f"Hello, {request.json['name']}"}
