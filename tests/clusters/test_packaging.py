"""Relweave as users install it. A wheel is built from the files, and git gives the last commit."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

pytestmark = pytest.mark.deploy
ROOT = Path(__file__).parents[2]


def output_of(*command):
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


def uv(*arguments):
    return output_of(sys.executable, "-m", "uv", "--quiet", *arguments)


def installed(requirement, folder):
    """Returns a new environment's Python. The versions are those that uv has in its cache."""
    versions = uv("pip", "freeze", "--python", sys.executable, "--exclude-editable")
    (folder / "versions.txt").write_text(versions)
    uv("venv", "--python", sys.executable, folder / "venv")
    uv("pip", "install", "--python", folder / "venv", "-c", folder / "versions.txt", requirement)
    return folder / "venv/bin/python"


def contents(wheel):
    with ZipFile(wheel) as archive:
        names = (name for name in archive.namelist() if ".dist-info/" not in name)
        return {name: archive.read(name) for name in names}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", "--out-dir", folder)  # By way of the source distribution.
    (path,) = folder.glob("*.whl")
    return path


def test_the_wheel_holds_the_four_packages_with_all_their_data_and_nothing_else(wheel):
    packages = ("model", "pipelines", "schemas", "transforms")
    files = output_of("git", "ls-files", "--cached", "--others", "--exclude-standard", *packages)
    assert {"model/shipped/general/card.json", "pipelines/example/news.txt"} < {*files.split()}
    assert sorted(contents(wheel)) == sorted(files.split())


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_install_runs_the_demo_from_an_empty_folder(origin, wheel, tmp_path):
    python = installed(wheel if origin == "wheel" else f"git+file://{ROOT}", tmp_path)
    (folder := tmp_path / "empty").mkdir()
    shown = subprocess.check_output([python, "-m", "pipelines.extract"], cwd=folder, text=True)
    assert "Some facts:" in shown
    assert list(folder.glob("output/instances/*.parquet"))
    subprocess.run([python, "-m", "pipelines.report", "output"], cwd=folder, check=True)
    assert "Halvard Marine" in (folder / "output/report.html").read_text("utf-8")


def test_an_installed_wheel_sends_dataflow_one_that_pip_can_install(wheel, submit, tmp_path):
    python = installed(f"{wheel}[gcp]", tmp_path)
    submit(tmp_path, "fail", python=python, cwd=tmp_path)
    (sent,) = tmp_path.glob("staging/*.whl")
    assert contents(sent) == contents(wheel)
    pip = (sys.executable, "-m", "pip", "--python", python, "install", "--no-index")
    output_of(*pip, "--force-reinstall", "--no-deps", sent)
    output_of(*pip, sent)
