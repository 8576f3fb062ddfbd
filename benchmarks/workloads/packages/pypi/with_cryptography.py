from cryptography.fernet import Fernet

fernet = Fernet(b"A" * 43 + b"=")


def main(params):
    name = params.get("name", "world")
    token = fernet.encrypt(f"Hello, {name}".encode())
    return {"greeting": fernet.decrypt(token).decode(), "id": token.decode()[12:]}
