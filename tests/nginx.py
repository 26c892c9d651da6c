"""A real nginx on docs/nginx.conf, with only its ports, name and certificate changed."""

import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.processes import PATIENCE_SECONDS, eventually

# Browsers take it for this machine, and Chainmark only if CHAINMARK_URL names it.
NAME = "team.localhost"
PREFIX = "/chainmark"
SHIPPED = Path(__file__).parents[1] / "docs" / "nginx.conf"
# What the system's own nginx.conf would be, with every file in the test's folder.
AROUND_IT = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; scgi_temp_path unused; uwsgi_temp_path unused;
    include site.conf;
}
"""


@contextmanager
def nginx(folder, *, https_port, http_port, upstream_port):
    for program in ("nginx", "openssl"):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    making = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2 "
        f"-subj /CN={NAME} -keyout privkey.pem -out fullchain.pem"
    )
    subprocess.run(making.split(), cwd=folder, check=True, capture_output=True)

    site = SHIPPED.read_text()
    for theirs, ours in {
        "listen 443": f"listen 127.0.0.1:{https_port}",
        "listen 80": f"listen 127.0.0.1:{http_port}",
        "http://127.0.0.1:8000": f"http://127.0.0.1:{upstream_port}",
        "/etc/ssl/example.org": str(folder),
        "example.org": NAME,
    }.items():
        assert theirs in site
        site = site.replace(theirs, ours)
    (folder / "site.conf").write_text(site)
    (folder / "nginx.conf").write_text(AROUND_IT)

    def is_listening():
        assert server.poll() is None, "nginx has ended."
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", https_port)) == 0

    server = subprocess.Popen(["nginx", "-p", folder, "-c", folder / "nginx.conf"])
    try:
        eventually(is_listening)
        yield
    finally:
        server.terminate()
        server.wait(PATIENCE_SECONDS)
