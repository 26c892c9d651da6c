"""The wheels, in an environment that has this one's libraries and cannot see the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import version
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest

from tests import make
from tests.processes import Running, Visitor

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def installed(tmp_path_factory, pytestconfig):
    """The folder of the new environment's commands."""
    folder, root = tmp_path_factory.mktemp("installed"), pytestconfig.rootpath
    venv.create(folder)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    build = ["wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", folder]
    subprocess.run([*pip, *build, root, root / "client"], check=True)
    install = ["--python", folder / "bin/python", "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, *install, *folder.glob("*.whl")], check=True)
    # Python does not read the .pth files of a folder that is added so, and they name the checkout.
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "bin"


@pytest.fixture
def alone(tmp_path):
    unset = ["DATABASE_URL", "REDIS_URL", "CHAINMARK_URL", "PYTHONPATH"]
    return dict.fromkeys(unset, "") | {"CHAINMARK_HOME": str(tmp_path / "home")}


@pytest.mark.parametrize(
    ("words", "printed", "unloaded"),
    [
        ("--version", f"chainmark {version('chainmark')}", "django"),
        ("--help", "usage: chainmark COMMAND", "django"),
        *((f"{command} --help", "--project", "torch") for command in ("train", "evaluate")),
    ],
)
def test_it_answers_without_loading_more(installed, alone, tmp_path, words, printed, unloaded):
    done = subprocess.run(
        [installed / "chainmark", *words.split()],
        env=os.environ | alone | {"PYTHONPROFILEIMPORTTIME": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
    )
    assert printed in done.stdout
    loaded = re.findall(r"\|\s+(\w+)$", done.stderr, re.MULTILINE)
    assert "chainmark" in loaded
    assert unloaded not in loaded


def test_the_client_is_a_wheel_of_its_own_and_needs_none_of_the_site(installed, alone, tmp_path):
    site, client = (ZipFile(wheel).namelist() for wheel in sorted(installed.parent.glob("*.whl")))
    assert "chainmark_client/py.typed" in client
    assert all(name.startswith("chainmark_client") for name in client)
    assert not any("chainmark_client" in name for name in site)

    missing = ["chainmark", "datasets", "django", "numpy", "pyarrow", "torch"]
    script = (
        f"import sys; sys.modules.update(dict.fromkeys({missing})); "
        "import chainmark_client; print(chainmark_client.__file__)"
    )
    command = [installed / "python", "-c", script]
    found = subprocess.check_output(command, env=os.environ | alone, cwd=tmp_path, text=True)
    assert found.startswith(str(installed.parent))


@pytest.mark.model
def test_the_demo_serves_styled_pages_and_generates_chains(installed, alone, tmp_path, hub_model):
    hub_model("google/flan-t5-base")
    where = [installed / "python", "-c", "import jobs; print(jobs.__file__)"]
    found = subprocess.check_output(where, env=os.environ | alone, cwd=tmp_path, text=True)
    assert found.startswith(str(installed.parent))

    start, visitor = ["start", "--demo", "--no-browser", "--port=0"], Visitor()
    program = [installed / "chainmark"]
    with Running(*start, folder=tmp_path, environment=alone, program=program) as site:
        link = site.printed(r"works once:\n(\S+)\n")
        page = visitor.submit(link, make.account("admin"))
        assert "Everyday trivia" in page
        assets = re.findall(r'"(/static/[^"]+)"', page)
        assert "--accent" in "".join(visitor.get(urljoin(link, path)) for path in assets)
        chains = urljoin(link, "/p/demo/questions/chains/")
        site.wait_for(
            lambda: re.search(r'href="/p/demo/questions/chains/\d+/', visitor.get(chains))
        )
