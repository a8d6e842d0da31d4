"""The wheel is whole: unpacked far from the checkout, it translates, checks and makes a class."""

import os
import subprocess
import sys
import zipfile

import pytest

from attention_course import paths
from autograder.catalog import LESSONS

SCRIPT = """
import pathlib, numpy, autograder
from attention_course import paths, views, workspace
from attention_course.numpy_model.translator import Translator

site = pathlib.Path("site").resolve()
assert paths.ROOT.is_relative_to(site) and pathlib.Path(autograder.__file__).is_relative_to(site)
workspace.prepare(pathlib.Path("work"))
autograder.check("combine", lambda weights, annotations: weights @ annotations)
translation = Translator.load().translate("Are you free tomorrow?")
views.show_translations(translation).save("alignment.html")
print(translation.text)
"""


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, paths.ROOT]
    subprocess.run(build, check=True, capture_output=True)  # the source archive, then its wheel
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder


def python(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def test_a_learner_has_all_they_need(elsewhere):
    assert "domani" in python(elsewhere, "-c", SCRIPT)
    assert len(list(elsewhere.glob("work/*/*.ipynb"))) == len(LESSONS)
    assert "<script" in (elsewhere / "alignment.html").read_text(encoding="utf-8")


def test_an_instructor_can_make_a_class(elsewhere):
    python(elsewhere, "-m", "autograder", "init", "class")
    assert len(list(elsewhere.glob("class/release/*/*.ipynb"))) == len(LESSONS)
