import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(("scheme", "is_clean"), [("https", True), ("http", False)])
def test_djangos_checks_for_deployment_pass_on_a_new_site_with_tls(tmp_path, scheme, is_clean):
    site = {"CHAINMARK_HOME": str(tmp_path), "CHAINMARK_URL": f"{scheme}://example.org/chainmark"}
    # Playwright's tests set it for this process.
    others = {name: value for name, value in os.environ.items() if "ALLOW_ASYNC" not in name}
    checked = subprocess.run(
        [sys.executable, "-m", "chainmark", "check", "--deploy", "--fail-level", "WARNING"],
        env=others | site | {"DATABASE_URL": ""},
        capture_output=True,
        text=True,
    )
    assert (checked.returncode == 0) is is_clean, checked.stderr
    assert ("SECURE_SSL_REDIRECT" in checked.stderr) is not is_clean
