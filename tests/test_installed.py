"""The package as users install it, run from outside the checkout."""

import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import fairseq
import pytest
from toy import ROOT, translations

OFFLINE = "--quiet", "--no-deps", "--no-build-isolation", "--no-index"


def call(*args, **options):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    result = subprocess.run(
        [*map(str, args)], capture_output=True, encoding="utf-8", env=clean, **options
    )
    assert result.returncode == 0, result.stderr[-3000:]
    return result


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in ("rtv_fairseq", "requirements"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "MANIFEST.in", "README.md", ".gitattributes"):
        shutil.copy(ROOT / name, folder)
    git = "git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        call(*git, *step)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_package_works(origin, repository, data, checkpoints, tmp_path):
    pip, package = (sys.executable, "-m", "pip"), f"git+{repository.as_uri()}"
    if origin == "wheel":
        call(*pip, "wheel", *OFFLINE, "--wheel-dir", tmp_path, repository)
        (package,) = tmp_path.glob("*.whl")

    # A new environment that borrows this one's libraries, but not its editable install.
    venv.create(env := tmp_path / "env", symlinks=True)
    (packages,) = env.glob("lib/python3.??/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = env / "bin" / "python"
    call(python, "-m", "pip", "install", *OFFLINE, "--ignore-installed", package, cwd=tmp_path)
    # fairseq looks for --user-dir beside itself.
    (packages / "fairseq").mkdir()
    for part in Path(fairseq.__file__).parent.iterdir():
        (packages / "fairseq" / part.name).symlink_to(part)

    (tmp_path / "terms.tsv").write_text("Zx gate\n")
    result = call(
        env / "bin" / "rtv",
        "translate",
        "--rtv-file",
        "terms.tsv",
        input="門を見た。\n",
        cwd=tmp_path,
    )
    assert "Zx gate" in result.stdout
    assert (packages / "rtv_fairseq" / "report" / "page.html").exists()

    plugin = "--user-dir", "rtv_fairseq", "--task", "restricted_translation"
    flags = "--path", checkpoints["recoversat"]
    result = call(python, "-m", "fairseq_cli.generate", data, *plugin, *flags, cwd=tmp_path)
    assert len(translations(result)) == 11
