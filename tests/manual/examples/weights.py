import hashlib

from tests.support.lab import TARGET_FILE
from tests.support.weights import weights_file


def prepare(reader):
    reader.sign_in()
    reader.write("mine/weights.safetensors", weights_file())
    reader.names["target"] = TARGET_FILE
    reader.instead("weights=12", 'weights=lab.call("GET", "weights")["items"][0]["id"]')


def check(reader):
    run = reader.names["lab"].call("GET", f"runs/{reader.names['run'].id}")
    sha256 = hashlib.sha256((reader.folder / "mine/weights.safetensors").read_bytes()).hexdigest()
    assert {"name": "weights.safetensors", "sha256": sha256} in run["files"]
