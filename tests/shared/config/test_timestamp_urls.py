import pytest

from mesh.errors import MeshError
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.secrets import is_secret
from shared.config.settings import TIMESTAMP_URLS

ONE, TWO = "http://127.0.0.1:1/a", "http://127.0.0.1:2/b"


@pytest.mark.parametrize(
    ("shell", "file", "text", "urls"),
    [
        (None, "mesh.toml", "", TIMESTAMP_URLS),
        ("", "mesh.toml", f'timestamp_urls = "{ONE}"', ()),
        (" Off", "mesh.toml", "", ()),
        (f"{ONE}, {TWO},", "mesh.toml", 'timestamp_urls = ""', (ONE, TWO)),
        (f'["{ONE}"]', "mesh.toml", "", (ONE,)),
        (None, "mesh.toml", 'timestamp_urls = ""', ()),
        (None, "mesh.toml", "timestamp_urls = []", ()),
        (None, "mesh.toml", f'timestamp_urls = ["{TWO}", "{ONE}"]', (TWO, ONE)),
        (None, ".env.local", "MESH_TIMESTAMP_URLS=", ()),
    ],
)
def test_empty_switches_stamping_off_wherever_it_is(tmp_path, monkeypatch, shell, file, text, urls):
    monkeypatch.delenv("MESH_TIMESTAMP_URLS")
    if shell is not None:
        monkeypatch.setenv("MESH_TIMESTAMP_URLS", shell)
    (tmp_path / file).write_text(text)
    assert load_settings(Home.find(tmp_path)).mesh_timestamp_urls == urls


def test_an_address_is_checked_and_its_password_kept_secret(tmp_path, monkeypatch):
    urls = f"{ONE},http://me:hunter2-hunter2@127.0.0.1:3"
    monkeypatch.setenv("MESH_TIMESTAMP_URLS", urls)
    assert "hunter2" not in load_settings(Home.find(tmp_path)).redactor()(urls)
    assert is_secret("mesh_timestamp_urls", urls)
    assert not is_secret("mesh_timestamp_urls", [ONE, TWO])
    monkeypatch.setenv("MESH_TIMESTAMP_URLS", "127.0.0.1")
    with pytest.raises(MeshError, match=r"MESH_TIMESTAMP_URLS.* must be an http"):
        load_settings(Home.find(tmp_path))
