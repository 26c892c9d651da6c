import stat

from chainmark.home import secret_key


def test_each_home_has_one_key_that_only_its_owner_reads(tmp_path_factory):
    home, other = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("home")
    key = secret_key(home)
    assert len(key) >= 50
    assert secret_key(home) == key != secret_key(other)
    assert stat.S_IMODE((home / "secret_key").stat().st_mode) == 0o600
