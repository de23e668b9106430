"""The key and the file of a learning platform, as the library that the lab uses reads them."""

from pylti1p3.tool_config import ToolConfJsonFile


def prepare(reader):
    def read(path):
        (beside_the_key := reader.folder / "lti.json").write_bytes(path.read_bytes())
        (key,) = ToolConfJsonFile(str(beside_the_key)).get_jwks()["keys"]
        assert key["kty"] == "RSA"

    reader.reads("deployment_ids", read)
