"""Each other tool in a virtual environment of its own, which is kept for the next run."""

import sys
from pathlib import Path

from benchmarks.servers import run


def installed(parent: Path, package: str, version: str, *others: str) -> Path:
    environment = parent / f"{package}-{version}"
    wanted = [f"{package}=={version}", *others]
    # Written last, so that an install that was cut short is taken up again.
    receipt = environment / "installed"
    if not (receipt.exists() and receipt.read_text().split() == wanted):
        print(f"Installing {package} {version} in {environment}", file=sys.stderr)
        parent.mkdir(parents=True, exist_ok=True)
        run([sys.executable, "-m", "venv", environment], None, parent)
        # Without -I, pip would count what PYTHONPATH holds as installed.
        run([environment / "bin" / "python", "-Im", "pip", "install", *wanted], None, parent)
        receipt.write_text(" ".join(wanted))
    return environment
