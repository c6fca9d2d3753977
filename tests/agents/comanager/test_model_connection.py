from agents.comanager.model_connection import Connection
from mesh.identity import Identity
from mesh.roster import Roster
from shared.config.settings import Settings
from shared.protocol.manager import ConfigureModel, ProviderChange


def test_a_stored_key_does_not_follow_a_new_address_in_the_environment(tmp_path):
    def connection(port):
        return Connection(
            tmp_path / "keys.json", Settings(openai_base_url=f"http://127.0.0.1:{port}")
        )

    me = Identity("me")
    change = ProviderChange(boxed_key=Roster({"me": me.public_key}).box("me", "sk-0123456789"))
    connection(1).configure(ConfigureModel(providers={"openai": change}), me)
    known = [connection(port).view().providers["openai"].api_key_configured for port in (1, 2)]
    assert known == [True, False]
