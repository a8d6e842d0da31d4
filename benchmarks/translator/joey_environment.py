"""JoeyNMT's own virtual environment, with the same PyTorch as ours."""

import subprocess
import venv
from importlib.metadata import version
from pathlib import Path

import click

JOEYNMT = "joeynmt==2.3.0"
SHARED = ("torch", "numpy", "sacrebleu")
# Its own list pins an old protobuf and brings linters, so this is only what it imports.
IMPORTED = ("tensorboard", "subword-nmt", "matplotlib", "pyyaml", "packaging", "tqdm")
# It calls SetVocabulary, which later SentencePiece releases lack.
HELD_BACK = ("sentencepiece==0.2.0", "importlib_metadata<8", "setuptools<80")


def joey_python(folder: Path) -> Path:
    """The interpreter. The environment is made again only if a version has changed."""
    wanted = [f"{name}=={version(name).partition('+')[0]}" for name in SHARED]
    wanted += [*IMPORTED, *HELD_BACK]
    python, stamp = folder / "bin" / "python", folder / "installed.txt"
    listing = "\n".join([JOEYNMT, *wanted])
    if stamp.is_file() and stamp.read_text() == listing:
        return python
    click.echo(f"Installing {JOEYNMT} in {folder}.", err=True)
    venv.create(folder, with_pip=True, symlinks=True)
    for arguments in (wanted, ["--no-deps", JOEYNMT]):
        pip = [str(python), "-m", "pip", "install", "--quiet", "--no-warn-conflicts"]
        if subprocess.run([*pip, *arguments]).returncode:
            raise click.ClickException(f"pip could not install {' '.join(arguments)}.")
    stamp.write_text(listing)
    return python
