import os

import boto3

s3 = boto3.client("s3", endpoint_url=os.environ["SERVICE_URL"])


def main(params):
    name = params.get("name", "world")
    word = s3.get_object(Bucket="words", Key="word")["Body"].read().decode()
    return {"greeting": f"{word}, {name}"}
