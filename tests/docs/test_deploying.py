from tests.releases.surface import variables


def test_every_setting_has_a_row(pytestconfig):
    lines = (pytestconfig.rootpath / "docs" / "deploying.md").read_text().splitlines()
    first_cells = " ".join(line.split("|")[1] for line in lines if line.startswith("|"))
    assert variables()
    assert [name for name in variables() if f"`{name}`" not in first_cells] == []
